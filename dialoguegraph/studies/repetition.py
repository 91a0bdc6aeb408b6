"""Whether a speaker repeats itself, judged from the text alone so that the test is the same for every model.

DAGM (section 4.3) ends a chat when two successive replies of the bot have a cosine over 0.9 in its own encoder. Here
the cosine is between sets of character trigrams, which needs no model and no word boundaries.
"""

import math
import unicodedata
from collections.abc import Sequence

import regex

THRESHOLD = 0.9
_NOT_A_LETTER = regex.compile(r"[^\p{L}\p{M}\p{N}]+")


def similarity(first: str, second: str) -> float:
    """From 0 to 1. Letter case, width, spaces and punctuation do not count, unless a text holds nothing else."""
    ours, theirs = _trigrams(first), _trigrams(second)
    return len(ours & theirs) / math.sqrt(len(ours) * len(theirs))


def first_repeat(dialogue: Sequence[str], *, both_speakers: bool) -> int | None:
    """The index of the first utterance that repeats its speaker's last one. Unless both count, the opener's does."""
    for index in range(2, len(dialogue), 1 if both_speakers else 2):
        if similarity(dialogue[index - 2], dialogue[index]) > THRESHOLD:
            return index
    return None


def _trigrams(text: str) -> set[str]:
    plain = unicodedata.normalize("NFKC", text).casefold()
    padded = f"  {_NOT_A_LETTER.sub('', plain) or plain.strip()} "
    return {padded[start : start + 3] for start in range(len(padded) - 2)}
