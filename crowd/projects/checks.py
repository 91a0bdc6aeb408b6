"""What makes a project's settings valid."""

import zoneinfo
from dataclasses import fields

from babel import Locale, UnknownLocaleError
from babel.core import get_global, parse_locale
from babel.numbers import is_currency
from django.core.exceptions import ValidationError

from crowd.graph.text import check_text
from crowd.labelling.scheme import Act
from crowd.projects.models import Project
from dialoguegraph.errors import Refused

MAX_ACTS = 200
MAX_ACT_NAME = 100


def check_settings(project: Project) -> None:
    try:
        project.clean_fields()
    except ValidationError as error:
        field, (message, *_) = next(iter(error.message_dict.items()))
        raise Refused(f"{field.replace('_', ' ').capitalize()}: {message}", field=field) from None
    check_text(project.title, "title")
    check_text(project.instructions, "instructions")
    check_text("".join(project.word_list), "word_list")
    _check_language(project.language)
    if not is_currency(project.currency):
        raise Refused(f"“{project.currency}” is not a currency code such as JPY, USD or EUR.", field="currency")
    try:
        zoneinfo.ZoneInfo(project.time_zone)
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        raise Refused(f"“{project.time_zone}” is not a time zone such as Asia/Tokyo.", field="time_zone") from None
    if (project.opens_at is None) != (project.closes_at is None):
        raise Refused("Give both an opening and a closing time, or neither.", field="closes_at")
    if project.opens_at is not None and project.opens_at == project.closes_at:
        raise Refused("The closing time must differ from the opening time.", field="closes_at")
    _check_acts(project.own_acts)


def _check_language(code: str) -> None:
    """The script that replies are checked for, and the encoding of old files, are looked up by the usual code."""
    try:
        usual = Locale.parse(code, sep="-").language
    except (ValueError, UnknownLocaleError):
        usual = ""
    if usual not in get_global("likely_subtags"):
        raise Refused(f"“{code}” is not a language code such as en, ja or zh.", field="language")
    if usual != parse_locale(code, sep="-")[0]:
        raise Refused(f"Write the language “{code}” as {usual}.", field="language")


def _check_acts(acts: object) -> None:
    parts = {part.name for part in fields(Act)}
    if not isinstance(acts, list) or not all(isinstance(act, dict) and act.keys() <= parts for act in acts):
        raise Refused("Each act has a name, and may have a title, a definition and an example.", field="own_acts")
    if len(acts) > MAX_ACTS:
        raise Refused(f"A scheme can have at most {MAX_ACTS} acts.", field="own_acts")
    seen = set()
    for act in acts:
        for text in act.values():
            check_text(text, "own_acts")
        name = act.get("name", "")
        if not name or name != name.strip() or len(name) > MAX_ACT_NAME:
            raise Refused(f"An act needs a name of 1 to {MAX_ACT_NAME} characters, not “{name}”.", field="own_acts")
        if name in seen:
            raise Refused(f"The act “{name}” is listed twice.", field="own_acts")
        seen.add(name)
