import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from training.text.ngrams import NGrams


def test_similarities_equal_those_of_scikit_learn():
    sequences = [np.random.default_rng(seed).integers(0, 6, seed % 7 + 1).tolist() for seed in range(40)]
    ngrams = NGrams(3)
    ngrams.learn(sequences[:30], most=1000)
    ours = ngrams.vectors(sequences).toarray()
    texts = [" ".join(map(str, sequence)) for sequence in sequences]
    oracle = TfidfVectorizer(token_pattern=r"\d", ngram_range=(1, 3), min_df=2, binary=True).fit(texts[:30])
    theirs = oracle.transform(texts).toarray()
    assert not ours[0].any()
    np.testing.assert_allclose(ours[1:] @ ours[1:].T, theirs @ theirs.T, atol=1e-5)
