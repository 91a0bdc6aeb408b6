from django import forms

from dialoguegraph.splits import SPLITS


class FilterForm(forms.Form):
    """What the downloads of the page are limited to."""

    split = forms.TypedChoiceField(
        choices=[("", "All splits"), *((split, split.capitalize()) for split in SPLITS)],
        required=False,
        empty_value=None,
    )
    topic = forms.CharField(
        required=False,
        empty_value=None,
        strip=False,
        widget=forms.TextInput({"list": "topics", "placeholder": "All topics", "autocomplete": "off"}),
    )
    seed = forms.IntegerField(label="Seed of topic pairs", min_value=0, required=False, initial=0)

    def clean_seed(self) -> int:
        return self.cleaned_data["seed"] or 0
