import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from training.engine.batches import Samples, epoch_batches


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 200), min_size=1), st.integers(16, 500), st.booleans())
def test_epoch_holds_each_sample_once_in_batches_near_the_budget(lengths, budget, padded):
    tokens = np.array(lengths)
    batches = epoch_batches(Samples(tokens, tokens, None, tokens if padded else None), budget, seed=0)
    assert sorted(np.concatenate(batches)) == list(range(len(tokens)))
    assert all(tokens[batch[:-1]].sum() < budget for batch in batches)


def test_padded_samples_are_batched_with_others_of_their_length():
    tokens = np.tile([5, 50], 100)
    batches = epoch_batches(Samples(tokens, tokens, None, shapes=tokens), 100, seed=0)
    assert all(len(set(tokens[batch])) == 1 for batch in batches)
