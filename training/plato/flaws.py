"""The faults that put a candidate last, whatever its score."""

from collections.abc import Callable, Sequence

import regex

from dialoguegraph.words import segmenter

CHARACTER_LANGUAGES = ("ja", "zh")


def trigram_finder(language: str) -> Callable[[str], list[tuple[str, ...]]]:
    """Finds a text's trigrams: of characters in Japanese and Chinese, and otherwise of words."""
    cut = regex.compile(r"\w").findall if language[:2].lower() in CHARACTER_LANGUAGES else segmenter(language)

    def trigrams(text: str) -> list[tuple[str, ...]]:
        units = cut(text)
        return list(zip(units, units[1:], units[2:], strict=False))

    return trigrams


def find_flaws(language: str, context: Sequence[str], candidates: Sequence[str], cut: Sequence[bool]) -> list[str]:
    trigrams = trigram_finder(language)
    said = {trigram for turn in context for trigram in trigrams(turn)}

    def flaw(text: str, is_cut: bool) -> str:
        own = trigrams(text)
        checks = {
            "is empty": not text,
            "hit the length limit": is_cut,
            "repeats itself": len(set(own)) < len(own),
            "repeats the dialogue": not said.isdisjoint(own),
        }
        return next((name for name, failed in checks.items() if failed), "")

    return list(map(flaw, candidates, cut))
