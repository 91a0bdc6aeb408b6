import pytest
from django.test import Client

from crowd.accounts.admins import owner, sign_in_link
from crowd.models import Admin
from tests.factories import api_headers, make_project, signed_in

pytestmark = pytest.mark.django_db


def test_a_sign_in_link_survives_a_preview_and_then_works_once(client):
    link = sign_in_link(owner())
    client.get(link)
    assert client.get("/").url == "/sign-in"
    assert "No projects yet" in client.post(link, follow=True).text
    client.post("/sign-out")
    assert client.get("/").url == "/sign-in"
    again = client.post(link, follow=True).text
    assert "has been used or has expired" in again
    assert "admin_link" in again


def test_an_api_token_is_shown_once_and_works_until_it_is_revoked(client):
    token = signed_in(client).post("/account", {"token": ""}).context["new_token"]
    headers = {"Authorization": f"Bearer {token}"}
    assert client.get("/api/v1/projects", headers=headers).json() == []
    assert token not in client.get("/account").text
    client.post(f"/account/tokens/{owner().tokens.get().pk}/revoke")
    assert client.get("/api/v1/projects", headers=headers).status_code == 401


def test_an_admin_cannot_revoke_the_token_of_another(client):
    api_headers()
    signed_in(client, Admin.objects.create(name="Mika"))
    assert client.post(f"/account/tokens/{owner().tokens.get().pk}/revoke").status_code == 404
    assert owner().tokens.count() == 1


def test_a_further_admin_runs_one_project_until_removed(client):
    make_project("ours"), make_project("other")
    added = client.post("/api/v1/projects/ours/admins", {"name": "Mika"}, "application/json", headers=api_headers())
    listed = client.post(added.json()["url"], follow=True).context["projects"]
    assert [project.slug for project in listed] == ["ours"]
    assert client.get("/new").status_code == 403
    client.delete(f"/api/v1/projects/ours/admins/{added.json()['id']}", headers=api_headers())
    assert client.get("/p/ours/settings").url == "/sign-in"


def test_only_the_owner_gets_a_link_for_a_known_admin(client):
    ours, other = make_project("ours"), make_project("other")
    mika, noor = ours.admins.create(name="Mika"), other.admins.create(name="Noor")
    for name in [owner().name, "Noor"]:
        page = signed_in(client, mika).post("/p/ours/settings/admins", {"name": name}).context
        assert (page["link"], list(page["form"].errors)) == (None, ["name"])
    assert signed_in(client).post("/p/ours/settings/admins", {"name": "Noor"}).context["added"] == noor
    client.post(f"/p/ours/settings/admins/{noor.pk}/remove")
    assert list(noor.projects.all()) == [other]


def test_signing_out_elsewhere_ends_only_ones_own_other_sessions_and_links(db):
    here, there = signed_in(Client()), signed_in(Client())
    colleague, unused = signed_in(Client(), Admin.objects.create(name="Mika")), sign_in_link(owner())
    here.post("/account", {"elsewhere": ""})
    assert [each.get("/account").status_code for each in (here, there, colleague)] == [200, 302, 200]
    assert Client().post(unused).url == "/sign-in"
