from django import forms

from crowd.agreement.progress import TITLES
from crowd.labelling.models import Question

QUESTIONS = {
    Question.ACT.value: "Acts",
    Question.QUALITY.value: "Review: quality",
    Question.INTEREST.value: "Review: interest",
}


class OpenForm(forms.Form):
    kind = forms.ChoiceField(label="Work", choices=list(TITLES.items()))
    sample = forms.IntegerField(
        label="Dialogues", min_value=1, required=False, widget=forms.NumberInput({"placeholder": "All"})
    )


class RulingForm(forms.Form):
    """Without a label, the ruling is withdrawn."""

    task = forms.CharField(strip=False)
    label = forms.CharField(strip=False, required=False)
    gold = forms.BooleanField(required=False)


class GoldForm(forms.Form):
    file = forms.FileField(
        label="File of gold items",
        help_text="A table with the columns task (an utterance's id) and label: CSV, TSV, XLSX, JSON Lines or Parquet.",
    )
