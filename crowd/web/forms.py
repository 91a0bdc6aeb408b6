"""Between a page's form and the rule that it calls."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.http import HttpRequest, QueryDict

from dialoguegraph.errors import Refused


class LinesField(forms.CharField):
    """Several lines of text. Browsers send line breaks as CRLF, and they are stored as LF."""

    def __init__(self, *, label: str, rows: int = 4, help_text: str = "", max_length: int = 100_000) -> None:
        widget = forms.Textarea({"rows": rows})
        super().__init__(label=label, help_text=help_text, max_length=max_length, required=False, widget=widget)

    def to_python(self, value: object) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


class EditForm(forms.ModelForm):
    """Remembers what it showed, so that saving a page left open does not undo changes made in the meantime."""

    def __init__(self, data: QueryDict | None, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)
        for field in self.fields.values():
            field.show_hidden_initial = True

    def edits(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in self.changed_data}


def lines_of(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()]


def posted(request: HttpRequest, button: str | None = None) -> QueryDict | None:
    """What to bind a form to: the POST, if it came from this form's button on a page that has several."""
    return request.POST if request.method == "POST" and (button is None or button in request.POST) else None


@contextmanager
def refusals_on(form: forms.BaseForm) -> Iterator[None]:
    """Show a rule's refusal beside the field that it names, so that nothing typed is lost."""
    try:
        yield
    except Refused as refusal:
        form.add_error(refusal.field if refusal.field in form.fields else None, str(refusal))
