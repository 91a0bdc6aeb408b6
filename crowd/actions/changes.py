"""Changed fields in words, for the action log."""

from collections.abc import Mapping
from typing import Any

from crowd.pay.money import format_money
from crowd.projects.models import AMOUNTS

# Any other text was typed freely, and may say who someone is.
PLAIN_TEXTS = {"state", "currency", "language", "time_zone"}


def describe_changes(fields: Mapping[str, Any], currency: str = "") -> str:
    return ", ".join(name.replace("_", " ") + _new_value(name, fields[name], currency) for name in sorted(fields))


def _new_value(name: str, value: Any, currency: str) -> str:
    match value:
        case None:
            return " to none"
        case bool():
            return " to yes" if value else " to no"
        case int() if name in AMOUNTS:
            return f" to {format_money(value, currency)}"
        case int() | float():
            return f" to {value:,}"
    return f" to {value}" if name in PLAIN_TEXTS else ""
