"""The templates that all pages share."""

import re

import pytest
from django import forms
from django.test import Client, RequestFactory
from django.urls import reverse
from django.views.defaults import bad_request, permission_denied, server_error
from playwright.sync_api import expect

from tests.factories import make_project, signed_in

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("name", "section"), [("overview", "Overview"), ("people", "People"), ("requirements", "People")]
)
def test_navigation_marks_the_one_section_that_a_page_is_in(client, name, section):
    page = signed_in(client).get(reverse(name, args=[make_project().slug])).text
    assert re.findall(r'aria-current="page"><svg.*?</svg>(\w+)', page) == [section]


def test_error_pages_say_what_happened(client):
    request = RequestFactory().get("/")
    responses = [
        bad_request(request, ValueError()),
        permission_denied(request, PermissionError()),
        Client(enforce_csrf_checks=True).post("/join/any"),
        client.get("/nowhere"),
        server_error(request),
    ]
    assert [(each.status_code, re.search("<h1>(.*)</h1>", each.text)[1]) for each in responses] == [
        (400, "This request could not be read"),
        (403, "This page is not open to you"),
        (403, "This form has expired"),
        (404, "There is no such page"),
        (500, "Something went wrong on the server"),
    ]


def test_fields_are_tied_to_their_labels_help_and_errors(page):
    class Form(forms.Form):
        name = forms.CharField(help_text="As in <your> passport.")
        agrees = forms.BooleanField(required=False)
        size = forms.ChoiceField(choices=[("s", "Small")], widget=forms.RadioSelect, required=False)

    page.set_content(str(Form({})))

    expect(page.get_by_label("Name")).to_have_accessible_description("As in <your> passport. This field is required.")
    expect(page.get_by_role("checkbox", name="Agrees")).to_be_visible()
    expect(page.get_by_role("group", name="Size").get_by_role("radio", name="Small")).to_be_visible()
