from typing import Any

from django import forms
from django.utils.html import format_html

from crowd.jobs.bases import NEW
from crowd.projects.models import Project
from dialoguegraph.recipes import PRESETS, RECIPES, explain_settings, resolve_settings

DEFAULTS = {"recipe": "acts", "preset": "cpu"}
# Keeps the recipes' setting names apart from the form's own fields.
SETTING = "set_"


def option(title: str, note: str) -> str:
    return format_html('<span><strong>{}</strong><br><span class="helptext">{}</span></span>', title, note)


class TrainingForm(forms.Form):
    """The recipe and preset decide which settings follow. One that is left empty keeps the preset's value."""

    recipe = forms.ChoiceField(
        choices=[(name, option(recipe.title, recipe.summary)) for name, recipe in RECIPES.items()],
        widget=forms.RadioSelect,
    )
    preset = forms.ChoiceField(
        choices=[(name, option(name, f"{note}.")) for name, note in PRESETS.items()], widget=forms.RadioSelect
    )

    def __init__(self, project: Project, data: dict[str, Any] | None, initial: dict[str, Any]) -> None:
        super().__init__(data, initial={**DEFAULTS, **initial})
        snapshots = [("", "A new snapshot, taken when the job starts")] + [
            (snapshot.name, f"{snapshot.name} ({snapshot.counts['utterances']:,} utterances)")
            for snapshot in project.snapshots.order_by("-pk")
        ]
        self.fields["snapshot"] = forms.ChoiceField(label="Data", choices=snapshots, required=False)
        recipe, preset = self.chosen("recipe", RECIPES), self.chosen("preset", PRESETS)
        if need := RECIPES[recipe].needs:
            names = project.trained_models.filter(recipe=need).order_by("-pk").values_list("name", flat=True)
            choices = [("", "The latest that suits, or a new one"), (NEW, "A new one"), *((n, n) for n in names)]
            self.fields["builds_on"] = forms.ChoiceField(label=RECIPES[need].title, choices=choices, required=False)
        for setting in explain_settings(resolve_settings(recipe, preset, {}, project.language)):
            # Never empty, or some browsers would style the field as if it had been typed in.
            widget: forms.Widget = forms.TextInput({"placeholder": str(setting["value"]) or " "})
            if setting["choices"]:
                choices = [(choice, choice) for choice in setting["choices"]]
                widget = forms.Select(choices=[("", f"{setting['value']} (the preset's)"), *choices])
            self.fields[SETTING + setting["name"]] = forms.CharField(
                label=setting["name"], help_text=f"{setting['meaning']}.", required=False, widget=widget
            )

    def chosen(self, name: str, known: dict[str, Any]) -> str:
        return self[name].value() if self[name].value() in known else DEFAULTS[name]

    @property
    def settings(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith(SETTING)]

    @property
    def options(self) -> list[forms.BoundField]:
        """The fields that change with the recipe and preset."""
        return [field for field in self if field.name == "builds_on"] + self.settings

    @property
    def overrides(self) -> dict[str, str]:
        typed = {field.name.removeprefix(SETTING): str(field.value() or "").strip() for field in self.settings}
        return {name: text for name, text in typed.items() if text}


class UploadForm(forms.Form):
    file = forms.FileField(label="The model's folder, as a ZIP", widget=forms.FileInput({"accept": ".zip"}))
    name = forms.SlugField(max_length=100, required=False, help_text="Letters, digits, - and _. Empty makes one up.")


class ThresholdForm(forms.Form):
    threshold = forms.FloatField(required=False)
