from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.utils import timezone

from crowd.accounts.links import find_link
from crowd.models import Link, Worker
from crowd.recruiting.entrances import admit, entrance_url, find_entrance, open_entrances
from crowd.recruiting.workers import renew_link, revoke_links
from dialoguegraph.errors import Refused
from tests.factories import make_project, make_workers, signed_in, write

pytestmark = pytest.mark.django_db


@pytest.fixture
def project():
    return make_project("talk", topics=3)


def make_url(project, kind, **fields):
    return entrance_url(open_entrances(project, kind, **fields)[0])


def join(url, browser=None):
    """Open the link and press Start. Returns the browser and the worker."""
    browser = browser or Client()
    browser.get(url)
    assert browser.post(url).status_code == 302
    return browser, find_link(browser.cookies["worker"].value).worker


def finish(browser, worker):
    return browser.get(f"/w/talk/{worker.pseudonym}/finish")


def filled(url, participant="p1", session="s1"):
    ids = {"PROLIFIC_PID": participant, "STUDY_ID": "study", "SESSION_ID": session}
    for name, value in ids.items():
        url = url.replace("{{%" + name + "%}}", value)
    return url


def test_fetching_a_link_creates_nobody_and_uses_nothing_up(client, project):
    urls = [filled(make_url(project, kind, completion_code="C")) for kind in ["open", "prolific", "one_use"]]
    assert ["Start" in client.get(url).text for url in urls] == [True] * 3
    assert not Worker.objects.exists()
    assert len({join(url)[1] for url in urls}) == 3


def test_an_open_link_balances_the_roles_up_to_its_cap(client, project):
    url = make_url(project, "open", max_joins=4)
    make_workers(project, "B")
    joined = [join(url) for _ in range(4)]
    assert [worker.role for _, worker in joined] == ["A", "B", "A", "B"]
    assert "not taking more people" in client.post(url).text
    browser, worker = joined[0]
    assert join(url, browser)[1] == worker


def test_writers_who_vanished_or_are_blocked_do_not_count_in_the_balance(project):
    gone, blocked, _ = make_workers(project, "A", 3)
    make_workers(project, "B", 2)
    Worker.objects.filter(pk=gone.pk).update(last_answer_at=timezone.now() - timedelta(days=2))
    Worker.objects.filter(pk=blocked.pk).update(blocked=True)
    assert join(make_url(project, "open"))[1].role == "A"


@pytest.mark.django_db(transaction=True)
def test_people_who_arrive_at_once_fill_the_cap_exactly_and_evenly(project):
    key = make_url(project, "open", max_joins=6).rpartition("/")[2]

    def arrive(number):
        try:
            # Everyone clicks twice.
            return admit(find_entrance(key), f"token-{number // 2}").pk
        except Refused:
            return None
        finally:
            connection.close()

    with ThreadPoolExecutor(20) as pool:
        admitted = list(pool.map(arrive, range(20)))
    assert admitted[::2] == admitted[1::2]
    assert Counter(project.workers.values_list("role", flat=True)) == {"A": 3, "B": 3}


def test_a_closed_link_turns_away_only_newcomers_and_an_altered_one_is_dead(client, api, project):
    [entrance] = api("post", "/talk/entrances", {"kind": "open", "role": "annotator"})
    browser, worker = join(entrance["url"])
    assert (worker.role, worker.judges) == ("annotator", True)
    assert api("patch", f"/talk/entrances/{entrance['id']}", {"closed": True}) == entrance | {
        "closed": True,
        "joins": 1,
    }
    assert client.post(entrance["url"]).status_code == 403
    assert client.post(entrance["url"][:-1]).status_code == 404
    assert join(entrance["url"], browser)[1] == worker
    revoke_links(worker)
    assert "withdrawn" in browser.post(entrance["url"]).text


@pytest.mark.parametrize("participant", ["{{%PROLIFIC_PID%}}", "", "=1+1", "a%00", "x" * 65])
def test_prolific_ids_that_were_not_filled_in_are_refused(client, project, participant):
    url = filled(make_url(project, "prolific", completion_code="DONE"), participant)
    assert "lacks your Prolific IDs" in client.post(url).text
    assert not Worker.objects.exists()


def test_a_new_prolific_session_is_the_same_rater_and_sees_nothing_earlier(project):
    url = make_url(project, "prolific", completion_code="DONE", no_work_code="NONE", max_joins=1)
    _, worker = join(filled(url))
    write(worker)
    resumed = finish(*join(filled(url)))
    assert (resumed.context["earned"], Link.objects.count()) == ("¥4", 1)
    assert "https://app.prolific.com/submissions/complete?cc=DONE" in resumed.text

    browser, same = join(filled(url, session="s2"))
    assert (same, same.outside_id) == (worker, "p1")
    page = finish(browser, same)
    assert (page.context["earned"], page.context["completion"].code) == ("¥0", "NONE")
    assert "DONE" not in page.text
    assert Client().post(filled(url, participant="p2")).status_code == 403


def test_an_annotator_who_returns_through_a_writing_study_does_both_as_one_person(project):
    _, worker = join(filled(make_url(project, "prolific", completion_code="A", role="annotator")))
    _, same = join(filled(make_url(project, "prolific", completion_code="B"), session="s2"))
    assert (same, same.role, same.judges) == (worker, "B", True)


def test_a_prolific_study_needs_its_completion_code(client, project):
    typed = {"prolific": "", "prolific-role": "A", "prolific-max_joins": 5, "prolific-min_tasks": 1}
    assert "Give the completion code" in signed_in(client).post("/p/talk/people/links", typed).text
    page = client.post("/p/talk/people/links", typed | {"prolific-completion_code": "C1"}, follow=True)
    assert "PROLIFIC_PID={{%PROLIFIC_PID%}}&amp;STUDY_ID" in page.text


def test_a_one_use_link_admits_one_person_whose_code_outlasts_a_new_link(client, project):
    url = make_url(project, "one_use")
    browser, worker = join(url)
    assert "has been used" in client.post(url).text
    code = finish(browser, worker).context["completion"].code
    assert (
        finish(*join(renew_link(worker).url)).context["completion"].code
        == code
        == project.entrances.get().completion_code
    )


def test_only_unused_links_are_downloaded_and_revoked(client, project):
    signed_in(client).post("/p/talk/people/marketplace", {"make": "", "role": "balanced", "count": 3})
    used, *unused = map(entrance_url, project.entrances.order_by("pk"))
    join(used)
    lines = client.get("/p/talk/people/marketplace/links.csv").getvalue().decode("utf-8-sig").splitlines()
    assert lines == ['"url","role"', *(f'"{url}","balanced"' for url in unused)]
    client.post("/p/talk/people/marketplace", {"close": ""})
    assert Client().post(unused[0]).status_code == 403


def test_a_shift_jis_result_file_is_checked_row_by_row(client, api):
    project = make_project("talk", language="ja")
    used, unused = open_entrances(project, "one_use", 2)
    [elsewhere] = open_entrances(make_project(), "one_use")
    admit(elsewhere, "token")
    _, worker = join(entrance_url(used))
    write(worker)
    full_width = "".join(chr(ord(letter) + 0xFEE0) for letter in used.completion_code.lower())
    codes = [f"　{full_width}", unused.completion_code, used.completion_code, elsewhere.completion_code, "", "=1+1"]
    text = "作業者,完了コード\r\n" + "".join(f"髙橋,{code}\r\n" for code in codes)

    def check(**typed):
        upload = SimpleUploadedFile("結果.csv", text.encode("cp932"))
        return signed_in(client).post("/p/talk/people/marketplace", {"check": "", "file": upload, **typed})

    rows = check(column="完了コード", format="page").context["checked"]
    assert [(row["place"], row["status"], row["worker"], row["tasks"]) for row in rows] == [
        ("row 2", "valid", worker.pseudonym, 1),
        ("row 3", "unknown", None, None),
        ("row 4", "reused", worker.pseudonym, 1),
        *[(f"row {number}", "unknown", None, None) for number in (5, 6, 7)],
    ]
    assert [row["status"] for row in api("post", "/talk/code-check", {"codes": codes})] == [r["status"] for r in rows]
    assert b'"\'=1+1"' in check(column="完了コード", format="csv").getvalue()
    assert "完了コード" in check(column="code", format="page").context["file_form"].non_field_errors()[0]
