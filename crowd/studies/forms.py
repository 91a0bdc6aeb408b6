from django import forms
from django.http import QueryDict

from crowd.chat import bots
from crowd.projects.models import Project
from crowd.studies.protocols import PROTOCOLS


def number_field(label: str, help_text: str) -> forms.IntegerField:
    return forms.IntegerField(label=label, help_text=help_text, required=False)


class StudyForm(forms.Form):
    """Whether what was typed makes a valid study is for `setup` to say."""

    protocol = forms.ChoiceField(choices={name: rules.title for name, rules in PROTOCOLS.items()}, initial="replies")
    models = forms.MultipleChoiceField(label="Models", widget=forms.CheckboxSelectMultiple)
    human = forms.BooleanField(label="Include the human reply as a control", required=False)
    title = forms.CharField(label="Title", help_text="Raters never see it.", max_length=200, required=False)
    items = number_field("Contexts or openers", "The same for every model.")
    turns = number_field("Lines by a model in each dialogue", "In the engagement test, the most.")
    raters = number_field("People for each", "Kappa needs at least two.")
    seed = number_field("Seed", "Draws the items, the order and the replies.")

    def __init__(self, data: QueryDict | None, project: Project) -> None:
        super().__init__(data)
        self.bots = bots.bots_of(project)
        self.fields["models"].choices = [(bot.name, bot.title) for bot in self.bots]  # type: ignore[attr-defined]
        self.fields["seed"].widget.attrs["placeholder"] = "Random"
