"""The automatic checks on a reply. They only flag: a person judges."""

import unicodedata
from functools import lru_cache

import regex
from babel.core import Locale, get_global, parse_locale

from crowd.projects.models import Project
from crowd.quality.models import Flag

# About twice what a fast typist keeps up. A Chinese or Japanese character takes two or three keys.
MAX_KEYS_A_SECOND = 20
KEYS_PER_WIDE_CHARACTER = 2.5
# A short reply, such as "Yes.", is rightly written again and again.
SHORT = 12
SHORT_REPEATS = 10

_WIDE = r"\p{Han}\p{Hiragana}\p{Katakana}"
_WIDE_CHARACTER = regex.compile(f"[{_WIDE}]")
_LETTER = regex.compile(r"\p{L}")
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_EMAIL = regex.compile(r"[A-Za-z0-9._%+-]{1,64}@[A-Za-z0-9-]{1,63}(?:\.[A-Za-z0-9-]{1,63})*\.[A-Za-z]{2,}")
# Ten to fifteen digits with the usual separators: more than a date or a span of years has, and no decimal number.
_PHONE = regex.compile(r"(?<![\d.])(?!\d+\.\d+(?!\.?\d))\+?(?:\(?\d\)?[ .\-‐−ー]?){9,14}\d(?![\d:])")
# The ISO 15924 codes that stand for several scripts.
_SCRIPTS = {"Jpan": _WIDE, "Hans": r"\p{Han}", "Hant": r"\p{Han}", "Kore": r"\p{Hangul}\p{Han}"}


def suspicions(project: Project, text: str, pasted: bool, seconds: float, written_before: int) -> dict[str, str]:
    """The reasons to flag a reply, each with its detail."""
    plain = _plain(text)
    keys = len(text) + (KEYS_PER_WIDE_CHARACTER - 1) * len(_WIDE_CHARACTER.findall(text))
    found: dict[str, str] = {}
    if pasted:
        found[Flag.Reason.PASTED] = ""
    elif keys >= SHORT and keys > seconds * MAX_KEYS_A_SECOND:
        found[Flag.Reason.FAST] = f"{len(text)} characters in {seconds:.1f} s"
    if written_before >= (1 if keys >= 2 * SHORT else SHORT_REPEATS):
        found[Flag.Reason.REPEATED] = ""
    if _in_other_script(plain, project.language):
        found[Flag.Reason.LANGUAGE] = ""
    if project.word_list and (word := _word_pattern(tuple(project.word_list)).search(plain)):
        found[Flag.Reason.WORD] = word[0]
    if _EMAIL.search(plain) or _PHONE.search(plain):
        found[Flag.Reason.CONTACT] = ""
    return found


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _in_other_script(text: str, language: str) -> bool:
    """Languages that share a script are not told apart, except Japanese and Chinese."""
    letters = len(_LETTER.findall(text))
    script, own_letter = _script_of(language)
    own = len(own_letter.findall(text))
    kana = len(_KANA.findall(text))
    if script == "Jpan" and own >= 10 and not kana:
        return True
    if script in ("Hans", "Hant") and kana >= 3 and kana > letters / 4:
        return True
    # Names in Latin letters are common in every script, so it takes more of them to count as another language.
    return (letters >= 4 and own < letters / 2) if script == "Latn" else (letters >= 10 and own < letters / 8)


@lru_cache
def _script_of(language: str) -> tuple[str, regex.Pattern[str]]:
    locale = Locale.parse(language, sep="-")
    script = locale.script or parse_locale(get_global("likely_subtags")[locale.language])[2] or "Latn"
    letters = _SCRIPTS.get(script, rf"\p{{{script}}}")
    return script, regex.compile(f"[{letters}]")


@lru_cache
def _word_pattern(words: tuple[str, ...]) -> regex.Pattern[str]:
    """Matches whole words, except in the scripts that are written without spaces."""
    inside_word = rf"[\w--[{_WIDE}ー]]"
    boundary = f"(?:(?<!{inside_word})|(?!{inside_word}))"
    return regex.compile(rf"(?V1){boundary}\L<words>{boundary}", words=[_plain(word) for word in words])
