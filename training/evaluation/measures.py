"""The figures of a set of replies (tables 5 and 7 of the DAGM paper)."""

from collections.abc import Sequence
from statistics import fmean

from sacrebleu.metrics import BLEU

from dialoguegraph.words import distinct
from training.evaluation.vectors import Words, WordVectors


def describe_replies(replies: Sequence[Words], contexts: Sequence[Words]) -> dict[str, float | None]:
    words = sum(map(len, replies))
    new = sum(word not in known for reply, known in zip(replies, map(set, contexts), strict=True) for word in reply)
    return {
        "distinct_1": distinct(replies, 1),
        "distinct_2": distinct(replies, 2),
        "out_of_context": new / words if words else None,
        "length": words / len(replies),
    }


def compare_replies(replies: Sequence[Words], truths: Sequence[Words], vectors: WordVectors) -> dict[str, float]:
    """Corpus BLEU, from 0 to 1, and the means of the embedding metrics."""
    ours, theirs = ([" ".join(words) for words in texts] for texts in (replies, truths))
    scorers = {f"bleu_{order}": BLEU(tokenize="none", max_ngram_order=order, force=True) for order in (1, 2)}
    pairs = list(map(vectors.compare, replies, truths))
    bleu = {name: scorer.corpus_score(ours, [theirs]).score / 100 for name, scorer in scorers.items()}
    return bleu | {name: fmean(pair[name] for pair in pairs) for name in pairs[0]}
