from datetime import timedelta

import pytest
from django.utils import timezone

from crowd.accounts.links import invite, new_link
from crowd.desk.access import COOKIE, worker_url
from crowd.desk.earnings import Adjustment, Statement
from crowd.models import Entry, Task, Worker
from crowd.projects.setup import change_project
from tests.factories import make_project, write

pytestmark = pytest.mark.django_db


@pytest.fixture
def invitation():
    return invite(make_project("cats"), "B")[0]


def join(client, invitation):
    return client.post(f"/join/{invitation.token}")


def adjust(worker, reason, amount, note):
    entry = Entry.objects.create(project=worker.project, worker=worker, reason=reason, amount=amount, note=note)
    worker.refresh_from_db()
    Worker.objects.filter(pk=worker.pk).update(earned=worker.earned + amount)
    entry.refresh_from_db()
    return entry.created_at.date()


def test_link_still_works_after_a_mail_scanner_fetched_it(client, invitation):
    for fetch in (client.head, client.get, client.get):
        assert COOKIE not in fetch(f"/join/{invitation.token}").cookies
    assert not Task.objects.exists()

    for _ in range(2):
        assert join(client, invitation).url == worker_url(invitation.worker)
    assert client.get(worker_url(invitation.worker)).context["setup"]["token"] == invitation.token


def test_cookie_is_hidden_from_scripts_and_sent_only_to_the_workers_own_pages(client, invitation, settings):
    settings.SESSION_COOKIE_SECURE = True
    cookie = join(client, invitation).cookies[COOKIE]
    assert [cookie[name] for name in ("path", "httponly", "samesite", "secure")] == [
        f"/w/cats/{invitation.worker.pseudonym}/",
        True,
        "Lax",
        True,
    ]


def test_pages_that_hold_the_token_are_never_stored_and_viewing_them_takes_no_task(client, invitation):
    join(client, invitation)
    for url in (f"/join/{invitation.token}", worker_url(invitation.worker)):
        assert "no-store" in client.get(url).headers["Cache-Control"]
    assert not Task.objects.exists()


@pytest.mark.parametrize("name", ["desk", "earnings"])
def test_pages_are_closed_to_strangers_other_workers_and_revoked_links(client, invitation, name):
    url = worker_url(invitation.worker, name)
    assert client.get(url).status_code == 403

    join(client, invite(invitation.worker.project, "B")[0])
    assert client.get(url).status_code == 403

    namesake = invite(make_project(), "B")[0]
    Worker.objects.filter(pk=namesake.worker.pk).update(pseudonym=invitation.worker.pseudonym)
    join(client, namesake)
    assert client.get(url).status_code == 403

    join(client, invitation)
    assert client.get(url).status_code == 200
    invitation.worker.links.update(revoked=True)
    assert client.get(url).status_code == 403


@pytest.mark.parametrize("token", ["wrong", "%00", "%E3%81%82"])
def test_unknown_link_says_so_and_signs_nobody_in(client, token):
    response = client.post(f"/join/{token}")
    assert (response.status_code, COOKIE in response.cookies) == (404, False)
    assert "This link does not work" in response.text


def test_blocked_worker_is_told_and_still_sees_their_earnings(client, invitation):
    write(invitation.worker)
    Worker.objects.filter(pk=invitation.worker.pk).update(blocked=True)
    page = client.post(f"/join/{invitation.token}", follow=True)
    assert "has ended your work" in page.text
    assert page.context["statement"].total == "¥4"


@pytest.mark.parametrize(
    ("setting", "step"), [({"consent_version": 1}, "consent"), ({"needs_qualification": True}, "qualification")]
)
def test_worker_is_sent_to_the_step_that_they_lack(client, invitation, setting, step):
    change_project(invitation.worker.project, **setting)
    join(client, invitation)
    assert client.get(worker_url(invitation.worker)).url == worker_url(invitation.worker, step)


@pytest.mark.parametrize(
    ("role", "judges", "kinds"),
    [("A", False, ["write"]), ("any", True, ["write", "label", "review"]), ("annotator", False, ["label", "review"])],
)
def test_desk_offers_the_kinds_of_work_that_the_worker_may_do(client, role, judges, kinds):
    token = invite(make_project(), role, judges=judges)[0].token
    assert client.post(f"/join/{token}", follow=True).context["setup"]["kinds"] == kinds


def test_earnings_list_bonuses_and_withheld_amounts_with_their_reasons(client, invitation):
    worker = invitation.worker
    write(worker)
    bonus_day = adjust(worker, "bonus", 100, "Fine <b>work</b>")
    withheld_day = adjust(worker, "withheld", -4, "Copied text")
    adjust(invite(worker.project, "B")[0].worker, "bonus", 7, "Someone else's")
    join(client, invitation)

    page = client.get(worker_url(worker, "earnings"))

    assert page.context["statement"] == Statement(
        total="¥100",
        tasks=1,
        for_tasks="¥4",
        adjustments=[
            Adjustment("withheld", withheld_day, "-¥4", "Copied text"),
            Adjustment("bonus", bonus_day, "¥100", "Fine <b>work</b>"),
        ],
    )
    assert "Fine &lt;b&gt;work&lt;/b&gt;" in page.text


def test_new_visit_shows_nothing_of_the_earlier_ones(client, invitation):
    worker = invitation.worker
    write(worker)
    adjust(worker, "bonus", 100, "From the first visit")
    visit = new_link(worker, earned_before=104)
    worker.links.update(created_at=timezone.now() + timedelta(seconds=1))
    join(client, visit)

    assert client.get(worker_url(worker, "earnings")).context["statement"] == Statement("¥0", 0, "¥0", [])
    assert client.get(worker_url(worker)).context["earned"] == "¥0"


@pytest.mark.parametrize(
    ("accepted", "language", "start"),
    [
        ("ja,en;q=0.8", "ja", "はじめる"),
        ("zh-CN", "zh-hans", "开始"),
        ("zh-TW", "zh-hans", "开始"),
        ("de", "en", "Start"),
    ],
)
def test_pages_follow_the_browsers_language(client, invitation, accepted, language, start):
    page = client.get(f"/join/{invitation.token}", headers={"Accept-Language": accepted}).text
    assert f'<html lang="{language}">' in page
    assert f">{start}</button>" in page
