"""Amounts are stored in the currency's minor unit, and typed and shown in its major unit."""

from decimal import MAX_PREC, Decimal, InvalidOperation, localcontext
from functools import lru_cache

from babel.numbers import format_currency, get_currency_precision

from dialoguegraph.errors import Refused

MAX_AMOUNT = 10**12


def to_minor(amount: str | int | Decimal, currency: str, *, field: str | None = None) -> int:
    try:
        major = Decimal(amount)
        in_range = 0 <= major <= MAX_AMOUNT
    except InvalidOperation:
        raise Refused(f"“{amount}” is not an amount. Write it like 4 or 0.25.", field=field) from None
    if not in_range:
        raise Refused(f"An amount must be between 0 and {MAX_AMOUNT:,}.", field=field)
    minor = major.scaleb(get_currency_precision(currency))
    if minor != int(minor):
        raise Refused(
            f"{amount} cannot be paid in {currency}, whose smallest unit is {to_major(1, currency)}.", field=field
        )
    return int(minor)


def to_major(minor: int, currency: str) -> Decimal:
    return Decimal(minor).scaleb(-get_currency_precision(currency))


@lru_cache(maxsize=4096)
def format_money(minor: int, currency: str) -> str:
    # The estimate for full trees of a deep project has more digits than decimals have by default.
    with localcontext(prec=MAX_PREC):
        return format_currency(to_major(minor, currency), currency, locale="en")
