from typing import Any

from django import forms

from crowd.chat.client import MOST_CHARACTERS
from crowd.projects.models import Project
from crowd.web.forms import LinesField, lines_of

MOST_LINES = 30


class ClassifyForm(forms.Form):
    dialogue = LinesField(
        label="Dialogue", rows=8, help_text="One utterance a line. Speakers alternate.", max_length=MOST_CHARACTERS
    )

    def __init__(self, project: Project, data: Any, wanted: str) -> None:
        """It has a choice for each kind of classifier that the project has: the `wanted` one, or the newest."""
        super().__init__(data, label_suffix="")
        self.fields["dialogue"].widget.attrs["lang"] = project.language
        for recipe, label in {"acts": "Act classifier", "topic": "Topic discriminator"}.items():
            models = project.trained_models.filter(recipe=recipe).order_by("-pk")
            if names := list(models.values_list("name", flat=True)):
                choices, initial = [(name, name) for name in names], wanted if wanted in names else names[0]
                self.fields[recipe] = forms.ChoiceField(label=label, choices=choices, initial=initial, required=False)

    def clean_dialogue(self) -> list[str]:
        lines = lines_of(self.cleaned_data["dialogue"])
        if len(lines) > MOST_LINES:
            raise forms.ValidationError(f"Give at most {MOST_LINES} lines. To tag a corpus, use the model's page.")
        return lines
