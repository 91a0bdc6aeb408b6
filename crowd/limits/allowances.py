"""Limits on signing in and joining.

A classroom shares one address, so nothing that others do there may shut a person out: a link that is right always
works, and a newcomer is only asked to wait. Workers' tasks never come through here.
"""

import logging
from datetime import timedelta
from typing import Any, NamedTuple

from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.crypto import salted_hmac

from crowd.limits.clients import client_network

logger = logging.getLogger(__name__)


class Limit(NamedTuple):
    """`burst` uses at once, and after those one every `seconds`."""

    name: str
    burst: int
    seconds: int


WRONG_LINKS = Limit("wrong links", 20, 30)
NEWCOMERS = Limit("newcomers", 200, 1)

_SPEND = """
    INSERT INTO crowd_allowance AS held (key, whole_at) VALUES (%(key)s, statement_timestamp() + %(step)s)
    ON CONFLICT (key) DO UPDATE SET whole_at = greatest(held.whole_at, statement_timestamp()) + %(step)s
    WHERE held.whole_at + %(step)s <= statement_timestamp() + %(span)s
    RETURNING whole_at + %(step)s > statement_timestamp() + %(span)s AS was_last
"""
_FORGET = """
    DELETE FROM crowd_allowance
    WHERE key IN (SELECT key FROM crowd_allowance WHERE whole_at < statement_timestamp() FOR UPDATE SKIP LOCKED)
"""


def spend(limit: Limit, network: str | None, scope: object = "") -> bool:
    """Use the limit once, if any of it is left."""
    key = salted_hmac("allowance", f"{limit.name} {scope} {network}", algorithm="sha256").hexdigest()
    step = timedelta(seconds=limit.seconds)
    parameters: dict[str, Any] = {"key": key, "step": step, "span": step * limit.burst}
    with connection.cursor() as cursor:
        cursor.execute(_SPEND, parameters)
        if (spent := cursor.fetchone()) is None:
            return False
        cursor.execute(_FORGET)
    if spent[0]:
        logger.warning("The limit on %s is reached.", limit.name, extra={"network": network})
    return True


def answer_wrong_link(request: HttpRequest, usual: HttpResponse) -> HttpResponse:
    if spend(WRONG_LINKS, client_network(request)):
        return usual
    return ask_to_wait(render(request, "limits/wrong_links.html"), WRONG_LINKS)


def has_room_for_newcomer(request: HttpRequest, entrance_id: int) -> bool:
    """Where a proxy hides the addresses, a marketplace's whole crowd would count as one. Only the link's cap holds."""
    network = client_network(request)
    return network is None or spend(NEWCOMERS, network, entrance_id)


def ask_to_wait(response: HttpResponse, limit: Limit) -> HttpResponse:
    response.status_code = 429
    response["Retry-After"] = limit.seconds
    return response
