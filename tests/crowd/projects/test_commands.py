import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from crowd.accounts.admins import find_api_admin, owner, redeem_sign_in
from crowd.accounts.links import find_link
from crowd.labelling.scheme import act_names
from crowd.models import Project

pytestmark = pytest.mark.django_db


def run(line):
    out = StringIO()
    call_command(*line.split(), stdout=out, stderr=StringIO())
    return out.getvalue()


def test_create_project_stores_its_options():
    options = (
        "--language ja --branching 3,2,1 --acts ask,tell --currency USD --pay-write 0.05 --max-spend 20 --starters"
    )
    assert json.loads(run(f"create_project talk {options} --json"))["max_spend"] == "20.00"
    project = Project.objects.get()
    assert (project.branching, project.pay_write, project.max_spend) == ([3, 2, 1], 5, 2_000)
    assert act_names(project) == ["ask", "tell"]
    assert project.topics.filter(name="旅行").exists()


def test_create_project_names_both_ways_to_fill_it():
    assert run("create_project talk") == (
        "Created the project talk. Next: import_topics talk FILE to collect dialogues, "
        "or import_dialogues talk FILE if you have some\n"
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--depth 4 --branching 3,2", "each of the 4 turns"),
        ("--pay-write 0.5", "smallest unit is 1"),
        ("--pay-write much", "not an amount"),
        ("--currency XYZ", "not a currency"),
        ("--raters 0", "Raters"),
        ("--acts a,,b", "needs a name"),
        ("--language fr --starters", "starter topics come in"),
    ],
)
def test_create_project_names_the_cause_and_creates_nothing(options, cause):
    with pytest.raises(CommandError, match=cause):
        run(f"create_project talk {options}")
    assert not Project.objects.exists()


def test_invite_prints_a_working_link_for_each_worker():
    run("create_project talk")
    invited = json.loads(run("invite talk --role A --count 2 --judges --json"))
    workers = [find_link(row["token"]).worker for row in invited]
    assert [(w.pseudonym, w.role, w.judges) for w in workers] == [(row["worker"], "A", True) for row in invited]
    assert [row["url"].endswith(f"/join/{row['token']}") for row in invited] == [True, True]


def test_api_token_and_admin_link_print_the_secret_alone():
    assert find_api_admin(run("api_token").removesuffix("\n")) == owner()
    assert redeem_sign_in(run("admin_link").removesuffix("\n").rpartition("/")[2]) == owner()
