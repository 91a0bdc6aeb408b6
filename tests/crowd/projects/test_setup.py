import pytest

from crowd.projects.setup import change_project, create_project, spread_branching
from dialoguegraph.errors import Refused
from tests.factories import grow, label_all, make_project, make_workers, write

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    "setting",
    [
        {"slug": "no spaces"},
        {"language": "japanese!"},
        {"language": "jpn"},
        {"language": "root"},
        {"currency": "YEN"},
        {"time_zone": "../etc"},
        {"branching": []},
        {"branching": [3, 0]},
        {"raters": 0},
        {"max_utterances": -1},
        {"pay_write": 10**12},
        {"title": "a\x00"},
        {"own_acts": [{"name": "x"}, {"name": "x"}]},
        {"own_acts": ["x"]},
    ],
)
def test_bad_setting_is_refused_by_name(setting):
    with pytest.raises(Refused) as refusal:
        create_project(**{"slug": "chat", **setting})
    assert [refusal.value.field] == list(setting)


def test_slug_is_taken_once():
    create_project("chat")
    with pytest.raises(Refused, match="already a project"):
        create_project("chat")


def test_branching_is_one_number_or_one_per_turn():
    assert [spread_branching([2], None), spread_branching([2], 2), spread_branching([3, 1], None)] == [
        [2] * 8,
        [2, 2],
        [3, 1],
    ]
    with pytest.raises(Refused, match="each of the 3 turns"):
        spread_branching([3, 1], 3)


def test_shape_can_change_until_writing_begins():
    project = make_project(branching=[2, 2])
    change_project(project, branching=[3])
    grow(project)
    assert project.utterances.count() == 4
    with pytest.raises(Refused, match="once writing has begun"):
        change_project(project, branching=[2])


def test_budget_cannot_drop_below_what_is_used_and_reserved():
    project = make_project(branching=[2, 2, 2])
    write(*make_workers(project, "B"))
    with pytest.raises(Refused, match="at least 3 utterances"):
        change_project(project, max_utterances=2)
    change_project(project, max_utterances=3)
    grow(project)
    assert project.utterances.written().count() == 3


def test_act_in_use_cannot_leave_the_scheme():
    project = make_project(branching=[1])
    grow(project)
    label_all(project)
    with pytest.raises(Refused, match=r"must stay: CM\.S"):
        change_project(project, own_acts=[{"name": "question"}])
