"""The admin's forms."""

from django import forms

from crowd.accounts.links import MAX_INVITATIONS
from crowd.accounts.models import Worker
from crowd.recruiting.models import Entrance
from crowd.recruiting.workers import CHANGEABLE
from crowd.web.forms import EditForm, LinesField

JUDGES = "These writers also label and review"


def count_field(label: str) -> forms.IntegerField:
    return forms.IntegerField(label=label, initial=3, min_value=1, max_value=MAX_INVITATIONS)


class InviteForm(forms.Form):
    role = forms.ChoiceField(label="Role", choices=[pair for pair in Entrance.Role.choices if pair[0] != "balanced"])
    count = count_field("How many people")
    judges = forms.BooleanField(label=JUDGES, required=False)


class OpenLinkForm(forms.ModelForm):
    class Meta:
        model = Entrance
        fields = ["role", "max_joins", "judges"]
        labels = {
            "max_joins": "Most people",
            "judges": JUDGES,
            "min_tasks": "Tasks needed for the completion code",
            "no_work_code": "Code for “no work was available”",
        }
        help_texts = {"no_work_code": "Optional. Offered to those who have done fewer tasks."}


class ProlificForm(OpenLinkForm):
    class Meta(OpenLinkForm.Meta):
        fields = ["role", "max_joins", "completion_code", "min_tasks", "no_work_code", "judges"]


class OneUseForm(OpenLinkForm):
    count = count_field("How many links")
    field_order = ["role", "count"]

    class Meta(OpenLinkForm.Meta):
        fields = ["role", "judges"]


class EntranceForm(forms.ModelForm):
    class Meta:
        model = Entrance
        fields = ["max_joins", "closed"]


class ResultFileForm(forms.Form):
    file = forms.FileField(label="Result file", help_text="CSV, TSV or XLSX, as the marketplace gave it to you.")
    column = forms.CharField(label="Column with the codes", initial="code", max_length=500)
    format = forms.ChoiceField(label="Report", choices={"page": "Show it here", "csv": "Download it as CSV"})


class WorkerForm(EditForm):
    class Meta:
        model = Worker
        fields = [name for name in CHANGEABLE if name != "blocked"]
        labels = {
            "outside_id": "Name or marketplace ID",
            "judges": "Labels and reviews",
            "rates": "Takes part in studies",
            "max_tasks": "Most tasks",
            "qualified": "Qualification test",
        }
        help_texts = {
            "outside_id": "For paying them. It is in no export of dialogues or labels.",
            "max_tasks": "Empty means the project's cap.",
        }
        widgets = {"qualified": forms.Select(choices=[(None, "Not taken"), (True, "Passed"), (False, "Failed")])}


class EraseForm(forms.Form):
    text = forms.ChoiceField(
        label="What happens to what they wrote?",
        widget=forms.RadioSelect,
        choices={
            "keep": "Keep it in the data, under their pseudonym.",
            "erase": "Overwrite it. The replies below it leave the exports too, and its places are offered again.",
        },
    )
    sure = forms.BooleanField(label="I understand that this cannot be undone")


class ConsentForm(forms.Form):
    text = LinesField(
        label="Consent text",
        rows=10,
        help_text="Say who you are, what is collected, how it will be published and how to withdraw. "
        "A change is a new version, which everyone must accept. Empty asks for no consent.",
    )


class QualificationForm(forms.Form):
    questions = LinesField(
        label="Questions",
        rows=10,
        help_text="Write a question on one line and each choice on a line below it, with * before the right one. "
        "Leave a blank line between questions. Empty means no test.",
    )
    pass_mark = forms.IntegerField(label="Right answers needed", required=False, help_text="Empty means all.")
