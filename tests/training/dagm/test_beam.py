from itertools import product

import pytest
import torch

from training.dagm.beam import OPENING_TOKENS, Decoder, beam_search, best_of
from training.dagm.seq2seq import NO_ACT, Seq2Seq

END, WORDS = 0, (1, 2, 3)
SOURCES = [[5, 0, 1, 2], [6, 0, 3, 0, 1, 1, 2]]


@pytest.fixture
def network():
    torch.manual_seed(0)
    return Seq2Seq(vocabulary=4, acts=2, embedding=8, width=8, dropout=0).eval()


def search(network, sources, width, limits, guidance=0):
    return beam_search(
        Decoder(network, sources, guidance, guidance, [0, 1]), width, limits, END, lambda scores, opening: scores
    )


@torch.no_grad()
def test_beam_that_is_wide_enough_equals_exhaustive_search(network):
    for source, limit, found in zip(SOURCES, (3, 2), search(network, SOURCES, 50, [3, 2]), strict=True):
        replies = [list(reply) for length in range(limit + 1) for reply in product(WORDS, repeat=length)]
        scores = [-network([source], [[END, *reply, END]]).item() / (len(reply) + 1) for reply in replies]
        ranked = sorted(zip(scores, replies, strict=True), reverse=True)
        assert [hypothesis.tokens for hypothesis in found] == [reply for _, reply in ranked]
        assert [hypothesis.score for hypothesis in found] == pytest.approx([score for score, _ in ranked], abs=1e-5)


@pytest.mark.parametrize("guidance", [0, 0.5])
@torch.no_grad()
def test_narrow_beam_is_the_same_alone_and_in_a_batch_and_repeats_no_three_tokens(network, guidance):
    network.bias[END] = -5
    together = [[each.tokens for each in found] for found in search(network, SOURCES, 3, [12, 9], guidance)]
    alone = [search(network, [source], 3, [limit], guidance)[0] for source, limit in zip(SOURCES, (12, 9), strict=True)]
    assert together == [[each.tokens for each in found] for found in alone]
    trigrams = [list(zip(tokens, tokens[1:], tokens[2:], strict=False)) for found in together for tokens in found]
    assert [len(set(each)) for each in trigrams] == list(map(len, trigrams))
    assert (len(trigrams), max(map(len, trigrams))) == (6, 10)


@torch.no_grad()
def test_guidance_and_contrast_move_the_logits_away_from_the_other_readings(network):
    start, blank = torch.zeros(1, dtype=torch.long), network.source_of(NO_ACT)
    own, other = (Decoder(network, [source], 0).logits(start) for source in (SOURCES[0], blank))
    torch.testing.assert_close(Decoder(network, SOURCES[:1], 0.5).logits(start), own + 0.5 * (own - other))
    # Of two acts, the other one is the only rival.
    rival = Decoder(network, [[6, *SOURCES[0][1:]]]).logits(start)
    torch.testing.assert_close(Decoder(network, SOURCES[:1], 0, 2, [0, 1]).logits(start), own + 2 * (own - rival))


@torch.no_grad()
def test_contrast_ends_with_the_opening(network):
    decoders, same = [Decoder(network, SOURCES[:1], 0.5, contrast, [0, 1]) for contrast in (0, 2)], []
    first = torch.zeros(1, dtype=torch.long)
    for _ in range(OPENING_TOKENS + 2):
        same.append(torch.allclose(*(decoder.logits(first + 1) for decoder in decoders)))
        for decoder in decoders:
            decoder.keep(first, torch.tensor([[True]]), first)
    assert same == [False] * OPENING_TOKENS + [True] * 2


@pytest.mark.parametrize("columns", [4, 1000, 1003])
def test_best_of_equals_topk(columns):
    scores = torch.randn(40, columns, generator=torch.Generator().manual_seed(columns))
    scores[0, :5] += 10  # All of the best in one stretch.
    assert all(map(torch.equal, best_of(scores, 5), scores.topk(min(5, columns))))
