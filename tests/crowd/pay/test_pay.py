import csv
import io

import pytest
from django.db import IntegrityError, transaction
from django.db.models import F

from crowd.audit.rules import audit
from crowd.imports.kinds import import_file
from crowd.labelling.offers import open_judging
from crowd.pay.costs import Estimate, count_costs, estimate
from crowd.pay.ledger import balances, grant_bonus, withhold
from crowd.pay.money import format_money, to_minor
from crowd.pay.payouts import amounts, create_payout
from crowd.recruiting.models import Entrance, Visit
from crowd.web import recent
from crowd.work.tasks import answer_task, next_task
from dialoguegraph.errors import Refused
from tests.factories import api_headers, grow, make_project, make_workers, signed_in, write
from tests.threads import at_once

pytestmark = pytest.mark.django_db


@pytest.fixture
def project():
    return make_project("chat", topics=3, currency="USD", pay_write=75, max_spend=1000)


@pytest.fixture
def writer(project):
    (writer,) = make_workers(project, "B")
    write(writer)
    write(writer)
    return writer


def owed(worker):
    return balances(worker.project).get(pk=worker.pk).owed


def table(response):
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))


@pytest.mark.parametrize(
    ("typed", "currency", "minor", "shown"),
    [
        ("4", "JPY", 4, "¥4"),
        ("0.07", "USD", 7, "$0.07"),
        ("１.５", "EUR", 150, "€1.50"),
        ("1.005", "KWD", 1005, "KWD1.005"),
    ],
)
def test_amounts_are_exact_in_any_currency(typed, currency, minor, shown):
    assert (to_minor(typed, currency), format_money(minor, currency)) == (minor, shown)


@pytest.mark.parametrize("typed", ["0.5", "-1", "", "1,000", "NaN", "Infinity", "1e99", "four"])
def test_amount_that_cannot_be_paid_is_refused(typed):
    with pytest.raises(Refused):
        to_minor(typed, "JPY")


def test_payout_holds_each_earning_once(project, writer):
    grant_bonus(writer, 20, "Thanks")
    assert amounts(create_payout(project)) == [{"worker": writer.pseudonym, "amount": 170}]
    assert (create_payout(project), project.payouts.count()) == (None, 1)
    write(writer)
    assert amounts(create_payout(project)) == [{"worker": writer.pseudonym, "amount": 75}]
    assert (owed(writer), audit(project)) == (0, [])


@pytest.mark.django_db(transaction=True)
def test_admins_who_create_a_payout_at_once_share_no_earning(project, writer):
    payouts = at_once([lambda: amounts(create_payout(project))] * 5)
    assert [line["amount"] for payout in payouts for line in payout] == [150]


def test_ledger_cannot_be_rewritten(project, writer):
    create_payout(project)
    write(writer)
    unpaid, paid = project.entries.filter(payout=None), project.entries.exclude(payout=None)
    for change in [lambda: unpaid.update(amount=1), lambda: paid.update(payout=None), unpaid.delete]:
        with pytest.raises(IntegrityError), transaction.atomic():
            change()


def test_only_unpaid_earnings_can_be_withheld_and_only_with_a_reason(project, writer):
    create_payout(project)
    write(writer)
    for note, amount in [(" ", None), ("Spam", 76), ("Spam", 0), ("Spam", -5)]:
        with pytest.raises(Refused):
            withhold(writer, note, amount)
    assert (withhold(writer, "Spam").amount, owed(writer), create_payout(project)) == (-75, 0, None)
    assert (project.utterances.live().written().count(), audit(project)) == (3, [])


def test_bonus_cannot_exceed_the_spending_cap(project, writer):
    with pytest.raises(Refused, match="spending cap"):
        grant_bonus(writer, 851)
    grant_bonus(writer, 850)
    assert (next_task(writer, "write").reason, audit(project)) == ("closed", [])


def test_estimate_is_for_full_trees_or_the_budget():
    assert estimate(make_project(topics=2, branching=[3, 3])) == Estimate(2, 24, 0, 96, 78, 78)
    assert estimate(make_project(topics=2, branching=[3, 3], max_utterances=10)).writing == 40


def test_estimate_covers_imported_dialogues_and_a_large_projects_page_does_not_wait(client, tmp_path, monkeypatch):
    project = make_project("talk", topics=0)
    (table := tmp_path / "talk.csv").write_text("id,parent_id,text\n1,,Hi\n2,1,Hello\n3,1,Hey\n")
    import_file(project, "dialogues", table, None, True)
    assert estimate(project) == Estimate(0, 0, 3, 0, 9, 9)
    monkeypatch.setattr(recent, "SMALL_PROJECT", 2)
    assert "Labelling 3 utterances" not in signed_in(client).get("/p/talk/pay/").text
    assert "Labelling 3 utterances" in client.get("/p/talk/pay/", headers={"HX-Request": "true"}).text


def test_hourly_rate_and_cost_of_a_dialogue_follow_from_the_tasks():
    project = make_project(branching=[1, 2])
    grow(project)
    project.tasks.update(ended_at=F("started_at") + (F("expires_at") - F("started_at")) / 20)
    costs = count_costs(project)
    assert (costs.efforts[0].hourly_rate, costs.cost_per_dialogue, costs.seconds_per_dialogue) == (480, 6, 45)


def test_payout_downloads_twice_alike_as_a_table_and_for_prolific(client, project, writer):
    (other,) = make_workers(project, "B")
    write(other)
    project.workers.filter(pk=other.pk).update(outside_id="=cmd()")
    entrance = Entrance.objects.create(project=project, kind="prolific")
    Visit.objects.create(link=writer.links.get(), entrance=entrance, participant="5f0a")
    signed_in(client).post("/p/chat/pay/payouts")
    url = f"/p/chat/pay/payouts/{project.payouts.get().pk}"
    first = table(client.get(f"{url}.csv"))
    write(writer)
    assert table(client.get(f"{url}.csv")) == first
    assert [(row["outside_id"], row["amount"]) for row in first] == [("", "1.50"), ("'=cmd()", "0.75")]
    assert client.get(f"{url}.prolific").getvalue() == b"5f0a,1.50\n"


def test_workers_page_shows_what_is_owed_and_why_it_changed(client, project, writer):
    create_payout(project)
    url = f"/p/chat/pay/{writer.pseudonym}"
    signed_in(client).post(f"{url}/bonus", {"amount": "2", "note": "Night shift"})
    client.post(f"{url}/withhold", {"amount": "", "note": "No amount"})
    client.post(f"{url}/withhold", {"amount": "0.25", "note": "Too short"})
    page = client.get(f"/p/chat/people/workers/{writer.pseudonym}")
    assert "<dt>Owed</dt><dd>$1.75 " in page.text
    assert [(entry.note, entry.amount) for entry in page.context["adjustments"]] == [
        ("Too short", -25),
        ("Night shift", 200),
    ]


@pytest.mark.parametrize(("currency", "warned"), [("JPY", True), ("GBP", False)])
def test_there_is_no_bonus_file_that_prolific_would_pay_in_another_currency(client, currency, warned):
    project = make_project("talk", currency=currency)
    entrance = Entrance.objects.create(project=project, kind="prolific")
    Visit.objects.create(link=grow(project)[0].links.get(), entrance=entrance, participant="5f0a")
    file = f"payouts/{create_payout(project).pk}.prolific"
    pages = [signed_in(client).get(f"/p/talk/{page}").text for page in ["people/links", "pay/"]]
    assert ["pounds or dollars" in page for page in pages] == [warned, warned]
    assert (file in pages[1], client.get(f"/p/talk/pay/{file}").streaming) == (not warned, not warned)
    assert client.get(f"/api/v1/projects/talk/{file}", headers=api_headers()).status_code == (400 if warned else 200)


def test_payouts_are_dated_by_the_projects_clock(client):
    project = make_project("talk", time_zone="Asia/Tokyo")
    grow(project)
    create_payout(project)
    assert " JST</td>" in signed_in(client).get("/p/talk/pay/").text


def test_pay_can_be_scripted(api, project, writer):
    api("post", f"/chat/workers/{writer.pseudonym}/bonus", {"amount": 30})
    api("post", f"/chat/workers/{writer.pseudonym}/withhold", {"amount": 5, "note": "Too short"})
    assert api("post", "/chat/payouts")["amounts"] == [{"worker": writer.pseudonym, "amount": 175}]
    balance = {"worker": writer.pseudonym, "earned": 175, "paid_out": 175, "owed": 0}
    assert api("get", "/chat/pay")["balances"] == [balance]


def test_record_of_tasks_gives_flags_review_and_consent_under_pseudonyms(client):
    project = make_project("talk", branching=[1], reviewers=1)
    (writer,), (reviewer,) = make_workers(project, "B"), make_workers(project, "annotator")
    project.workers.update(outside_id="ann@example.org")
    writer.consent_version = 2
    write(writer, "Hm", pasted=True)
    open_judging(project, "review")
    answer_task(reviewer, next_task(reviewer, "review").task["id"], {"interest": 2})
    rows = table(signed_in(client).get("/p/talk/pay/tasks.csv"))
    assert [
        [row[name] for name in ["worker", "kind", "pay", "flags", "review", "consent_version"]] for row in rows
    ] == [
        [writer.pseudonym, "write", "4", "pasted", "passed", "2"],
        [reviewer.pseudonym, "review", "2", "", "", ""],
    ]
    assert "example.org" not in str(rows)


def test_estimate_of_very_deep_trees_can_be_shown(client):
    make_project("deep", branching=[10] * 40, pay_write=9)
    assert "¥99,999,999,999,999,999,999,999,999,999,999,999,999,990" in signed_in(client).get("/p/deep/pay/").text
