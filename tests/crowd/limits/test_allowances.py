from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F
from django.test import Client, RequestFactory

from crowd.accounts.admins import owner, sign_in_link
from crowd.accounts.links import invite
from crowd.limits import allowances
from crowd.limits.allowances import WRONG_LINKS, Limit, spend
from crowd.limits.clients import client_network
from crowd.models import Allowance
from crowd.recruiting.entrances import entrance_url, open_entrances
from tests.factories import make_project

CLASSROOM, HOME = "203.0.113.5", "203.0.113.6"


def browser_at(address):
    return Client(headers={"X-Forwarded-For": address})


def wait(seconds):
    Allowance.objects.update(whole_at=F("whole_at") - timedelta(seconds=seconds))


@pytest.mark.parametrize(
    ("scheme", "peer", "forwarded", "network"),
    [
        ("https", "127.0.0.1", f"10.9.9.9, {HOME}", HOME),
        ("https", "172.17.0.1", HOME, HOME),
        ("https", "::ffff:127.0.0.1", "2001:db8:1:2:3:4:5:6", "2001:db8:1:2::/64"),
        ("https", "127.0.0.1", "", None),
        ("https", "172.17.0.1", "unknown", None),
        ("https", "127.0.0.1", "127.0.0.1", None),
        ("https", "192.88.99.1", HOME, "192.88.99.1"),
        ("http", "192.168.1.7", HOME, "192.168.1.7"),
    ],
)
def test_only_a_proxys_own_entry_is_believed(settings, scheme, peer, forwarded, network):
    settings.PUBLIC_URL = f"{scheme}://talk.example"
    assert client_network(RequestFactory().get("/", REMOTE_ADDR=peer, HTTP_X_FORWARDED_FOR=forwarded)) == network


def test_wrong_links_are_limited_by_address_and_right_ones_always_work(db):
    project = make_project()
    (invitation,) = invite(project, "B")
    client, wrong = browser_at(CLASSROOM), ["/join/guess", "/enter/guess", "/sign-in/guess"]
    statuses = [client.post(wrong[number % 3]).status_code for number in range(WRONG_LINKS.burst + 3)]
    assert (429 in statuses[:-3], statuses[-3:]) == (False, [429] * 3)
    assert client.get(wrong[0]).headers["Retry-After"] == str(WRONG_LINKS.seconds)
    right = [invitation.url, entrance_url(open_entrances(project, "open")[0]), sign_in_link(owner())]
    assert [client.post(url).url[:3] for url in right] == ["/w/", "/w/", "/"]
    assert browser_at(HOME).get(wrong[0]).status_code == 404
    wait(WRONG_LINKS.seconds)
    assert [client.get(wrong[0]).status_code for _ in range(2)] == [404, 429]


def test_crowd_at_one_address_only_waits_and_whoever_has_joined_does_not(db, monkeypatch):
    monkeypatch.setattr(allowances, "NEWCOMERS", Limit("newcomers", 2, 3600))
    project = make_project()
    url = entrance_url(open_entrances(project, "open")[0])
    first, second, third = (browser_at(CLASSROOM) for _ in range(3))
    for each in (first, second, third):
        each.get(url)
    replies = [each.post(url) for each in (first, second, third, first, browser_at(HOME), Client(), Client(), Client())]
    assert [reply.status_code for reply in replies] == [302, 302, 429, 302, 302, 302, 302, 302]
    assert "Try again in a few seconds" in replies[2].text
    wait(3600)
    assert (third.post(url).status_code, project.workers.count()) == (302, 7)


def test_limit_is_exact_across_connections_and_forgets_addresses(transactional_db):
    limit = Limit("test", 7, 3600)

    def spend_some(_):
        try:
            return sum(spend(limit, HOME) for _ in range(5))
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        assert sum(pool.map(spend_some, range(6))) == 7
    old = Allowance.objects.get().key
    wait(8 * 3600)
    assert spend(limit, CLASSROOM)
    assert Allowance.objects.get().key != old
