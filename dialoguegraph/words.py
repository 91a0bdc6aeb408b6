"""Cutting text into words, and Distinct-n."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import regex

# MeCab fails on a very long run of text.
_RUN = regex.compile(r"[^\s\x00]{1,2000}")
_WORD = regex.compile(r"\w+(?:['’]\w+)*")
_LETTER = regex.compile(r"\w")


@dataclass(frozen=True)
class Segmenter:
    """Call it for a text's words, in lower case and without punctuation. Each thread needs its own."""

    method: str
    cut: Callable[[str], Iterable[str]]

    def __call__(self, text: str) -> list[str]:
        return list(self.cut(text.lower()))


def segmenter(language: str) -> Segmenter:
    """The segmenter for a language tag such as `ja` or `zh-Hans`."""
    match language.lower().replace("_", "-").split("-")[0]:
        case "ja":
            import fugashi
            import ipadic

            tagger = fugashi.GenericTagger(f"{ipadic.MECAB_ARGS} -Owakati")
            return Segmenter("MeCab with IPAdic", _by_runs(lambda run: tagger.parse(run).split()))
        case "zh":
            import rjieba

            return Segmenter("jieba", _by_runs(rjieba.cut))
    return Segmenter("spaces and punctuation", _WORD.findall)


def _by_runs(cut: Callable[[str], Iterable[str]]) -> Callable[[str], Iterable[str]]:
    return lambda text: (word for run in _RUN.findall(text) for word in cut(run) if _LETTER.search(word))


def distinct(sentences: Iterable[Sequence[str]], n: int) -> float | None:
    """Different n-grams over all n-grams, or None if there are none. No n-gram spans two sentences.

    After Li et al. (2016), "A Diversity-Promoting Objective Function for Neural Conversation Models". It falls as text
    is added, so compare only samples of one size.
    """
    grams = [gram for words in sentences for gram in zip(*(words[start:] for start in range(n)), strict=False)]
    return len(set(grams)) / len(grams) if grams else None
