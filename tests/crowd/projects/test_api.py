import pytest

from crowd.models import Admin, Project
from tests.factories import api_headers, make_project

pytestmark = pytest.mark.django_db


def test_a_project_is_created_and_takes_its_own_settings_back(api):
    created = api("post", "", {"slug": "talk", "currency": "EUR", "pay_write": 0.1, "depth": 2, "opens_at": None})
    assert (created["pay_write"], created["depth"], created["branching"]) == ("0.10", 2, [3])
    assert api("patch", "/talk", created) == created
    assert api("get", "") == [created]
    assert Project.objects.get().pay_write == 10


def test_depth_and_branching_change_apart_or_together(api):
    project = make_project("talk", branching=[2, 2])
    for change, branching in [
        ({"depth": 3}, [2, 2, 2]),
        ({"branching": [1]}, [1, 1, 1]),
        ({"branching": [3, 1]}, [3, 1]),
    ]:
        api("patch", "/talk", change)
        project.refresh_from_db()
        assert project.branching == branching


@pytest.mark.parametrize(
    "change",
    [
        *[{"max_spent": 5}, {"max_spend": -1}, {"pay_write": "NaN"}, {"state": "over"}, {"branching": []}],
        *[{"slug": "new"}, {"own_acts": [{"title": "x"}]}, {"title": "\ud800"}, {"max_tasks": 2**40}, {"depth": None}],
    ],
)
def test_a_bad_change_names_its_field(api, change):
    make_project("talk")
    assert api("patch", "/talk", change, status=400).keys() == change.keys()


def test_only_the_owner_creates_projects(client):
    headers = api_headers(Admin.objects.create(name="Mika"))
    assert client.post("/api/v1/projects", {"slug": "talk"}, "application/json", headers=headers).status_code == 403
    assert not Project.objects.exists()


def test_topics_are_added_by_hand_and_from_the_starters(api):
    make_project("talk", topics=0, language="fr")
    assert api("post", "/talk/topics", {"topics": [{"topic": "Thé", "opener": "Du lait ?"}] * 2}) == {"added": 1}
    assert list(api("post", "/talk/topics/starters", {}, status=400)) == ["language"]
    assert list(api("post", "/talk/topics/starters", {"language": "en", "topics": ["Thé"]}, status=400)) == ["topics"]
    assert api("post", "/talk/topics/starters", {"language": "ja", "topics": ["海"]}) == {"added": 1}
    assert [row["topic"] for row in api("get", "/talk/topics")] == ["Thé", "海"]
