"""The owner's page of outside endpoints. Other admins may use them, but not say where requests and keys go."""

import re
from functools import wraps
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.text import Truncator
from django.views.decorators.http import require_POST

from crowd.accounts.models import Admin
from crowd.actions.log import Subject, record
from crowd.chat import outside
from crowd.chat.bots import OUTSIDE
from crowd.chat.keys import seal_key
from crowd.chat.models import Endpoint
from crowd.studies.needs import require_unneeded
from crowd.web.access import View, admin_page
from crowd.web.forms import LinesField, posted
from dialoguegraph.chat import Prompt

# A long, tidy answer would show raters at once which model gave it.
INSTRUCTIONS = "You are making small talk. Reply in one or two short sentences of plain text, in the other's language."
FIT_FOR_HTTP = re.compile(r"[!-~]*")


class EndpointForm(forms.ModelForm):
    field_order = ["name", "url", "model", "key"]
    key = forms.CharField(
        label="API key",
        help_text="Empty if it needs none. It is stored encrypted, and never shown again.",
        max_length=2000,
        required=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    instructions = LinesField(label="Instructions", rows=3, help_text="Sent as the system message.", max_length=10_000)

    class Meta:
        model = Endpoint
        fields = ["name", "url", "model", "instructions"]
        labels = {"url": "Address"}
        help_texts = {
            "name": "What it is called here. Letters, digits, - and _.",
            "url": "The base URL, such as https://api.example.org/v1. Over http, the key travels unencrypted.",
            "model": "The model's id at that address.",
        }

    def clean_url(self) -> str:
        url = self.cleaned_data["url"].rstrip("/").removesuffix("/chat/completions")
        if not is_base_url(url):
            raise forms.ValidationError("Give an http or https address with no password, query or spaces in it.")
        return url

    def clean_key(self) -> str:
        if not FIT_FOR_HTTP.fullmatch(self.cleaned_data["key"]):
            raise forms.ValidationError("A key has only ASCII letters, digits and signs. Copy it again.")
        return self.cleaned_data["key"]

    def clean(self) -> dict[str, Any] | None:
        """Adding an endpoint again changes only its key, so that a study can outlast a key."""
        same = {name: self.cleaned_data.get(name) for name in ("name", "url", "model")}
        if known := Endpoint.objects.filter(**same).first():
            self.instance, self.cleaned_data["instructions"] = known, known.instructions
        return super().clean()


def is_base_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_host = bool(parts.hostname) and parts.port != 0 and "@" not in parts.netloc
    except ValueError:
        return False
    return has_host and parts.scheme in ("http", "https") and bool(FIT_FOR_HTTP.fullmatch(url)) and not {*"?#"} & {*url}


def owner_page(view: View) -> View:
    @admin_page
    @wraps(view)
    def guarded(request: HttpRequest, admin: Admin, **kwargs: Any) -> HttpResponseBase:
        if not admin.is_owner:
            raise PermissionDenied
        return view(request, **kwargs)

    return guarded


@owner_page
def endpoints(request: HttpRequest) -> HttpResponse:
    form = EndpointForm(posted(request), initial={"instructions": INSTRUCTIONS})
    if form.is_valid():
        news = "has its new key" if form.instance.pk else "is now offered in every project's playground and studies"
        deed = "Changed the key of" if form.instance.pk else "Added"
        seal_key(form.instance, form.cleaned_data["key"])
        endpoint = form.save()
        record(None, Subject.ACCESS, f"{deed} the outside endpoint {endpoint.name} at {urlsplit(endpoint.url).netloc}.")
        messages.success(request, f"{endpoint.name} {news}.")
        return redirect("endpoints")
    listed = Endpoint.objects.order_by("name").values("pk", "name", "url", "model")
    return render(request, "chat/endpoints.html", {"form": form, "endpoints": listed})


@owner_page
@require_POST
def try_endpoint(request: HttpRequest, endpoint_id: int) -> HttpResponse:
    endpoint = get_object_or_404(Endpoint, pk=endpoint_id)
    (reply,) = outside.answer(endpoint, [Prompt(["Hello!"])])
    messages.success(request, f"To “Hello!”, {endpoint.name} answered: {Truncator(reply.text).chars(300)}")
    return redirect("endpoints")


@owner_page
@require_POST
def delete_endpoint(request: HttpRequest, endpoint_id: int) -> HttpResponse:
    endpoint = get_object_or_404(Endpoint, pk=endpoint_id)
    require_unneeded(OUTSIDE + endpoint.name)
    endpoint.delete()
    record(None, Subject.ACCESS, f"Deleted the outside endpoint {endpoint.name}.")
    messages.success(request, f"{endpoint.name} and its key were deleted.")
    return redirect("endpoints")
