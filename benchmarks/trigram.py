"""An interpolated trigram model with modified Kneser-Ney smoothing (Chen and Goodman 1998), as a yardstick."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence


class Order:
    """The counts of the n-grams of one length, with their three discounts."""

    def __init__(self, counts: Counter[tuple[int, ...]]) -> None:
        self.counts, times = counts, Counter(counts.values())
        n = [max(1, times[count]) for count in range(5)]
        y = n[1] / (n[1] + 2 * n[2])
        self.discounts = [0.0, *(min(k, max(0.1, k - (k + 1) * y * n[k + 1] / n[k])) for k in (1, 2, 3))]
        self.totals: dict[tuple[int, ...], int] = defaultdict(int)
        self.spared: dict[tuple[int, ...], float] = defaultdict(float)
        for gram, count in counts.items():
            self.totals[gram[:-1]] += count
            self.spared[gram[:-1]] += self.discounts[min(count, 3)]

    def probability(self, gram: tuple[int, ...], lower: float) -> float:
        if gram[:-1] not in self.totals:
            return lower
        count = self.counts[gram]
        return (count - self.discounts[min(count, 3)] + self.spared[gram[:-1]] * lower) / self.totals[gram[:-1]]


class Trigram:
    """Utterances begin with their marker, which is also the token that ends them."""

    def __init__(self, utterances: Iterable[Sequence[int]], vocabulary: int) -> None:
        threes = Counter(gram for utterance in utterances for gram in trigrams(utterance))
        twos = Counter(gram[1:] for gram in threes)
        self.orders = [Order(Counter(gram[1:] for gram in twos)), Order(twos), Order(threes)]
        self.vocabulary = vocabulary

    def probability(self, gram: tuple[int, ...]) -> float:
        chance = 1 / self.vocabulary
        for length, order in enumerate(self.orders, start=1):
            chance = order.probability(gram[-length:], chance)
        return chance

    def perplexity(self, utterances: Iterable[Sequence[int]]) -> float:
        logs = [math.log(self.probability(gram)) for utterance in utterances for gram in trigrams(utterance)]
        return math.exp(-sum(logs) / len(logs))


def trigrams(utterance: Sequence[int]) -> Iterable[tuple[int, ...]]:
    tokens = [utterance[0], *utterance, utterance[0]]
    return zip(tokens, tokens[1:], tokens[2:], strict=False)
