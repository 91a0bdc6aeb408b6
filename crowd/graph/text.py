"""What can be stored as text."""

import re

from django.utils.translation import gettext as _

from dialoguegraph.errors import Refused

# PostgreSQL cannot store NUL, and UTF-8 cannot encode half a surrogate pair.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    """For a model's text, which there is nobody to refuse."""
    return _UNSTORABLE.sub("\ufffd", text)


def check_text(value: object, field: str) -> str:
    if not isinstance(value, str):
        raise Refused(_("This must be text."), field=field)
    if _UNSTORABLE.search(value):
        raise Refused(_("The text holds a broken character: NUL or half of a surrogate pair."), field=field)
    return value


def count_of(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
