import re
from dataclasses import astuple, fields
from typing import Any

from django import forms
from django.http import QueryDict
from django.template.defaultfilters import pluralize

from crowd.labelling.scheme import Act
from crowd.projects.models import AMOUNTS, RATES, Project
from crowd.projects.terms import PLAIN, fields_from, parse_branching, terms_of
from crowd.web.forms import EditForm, LinesField, lines_of

# Each group's title, its fields, and whether a new project's form starts with it unfolded.
GROUPS = [
    ("Basics", ["slug", "title", "language", "instructions"], True),
    ("Trees", ["depth", "branching", "max_utterances", "max_length"], True),
    ("Pay", ["currency", "pay_write", "pay_label", "pay_review", "max_spend"], True),
    ("Labelling and review", ["raters", "reviewers", "gold_every", "own_acts"], False),
    ("Pay in studies of models", ["pay_rating", "pay_chat"], False),
    ("When people work", ["state", "time_zone", "opens_at", "closes_at", "max_tasks", "lease_seconds"], False),
    ("Quality", ["word_list", "hold_flagged", "exit_questionnaire"], False),
]
# Each stored setting's label and help.
WORDING = {
    "slug": ("Short name", "Letters, digits and hyphens. It is part of every address, so it cannot change later."),
    "title": ("Title", "What workers see. Empty means the short name."),
    "language": ("Language of the dialogues", "A code such as en, ja or zh."),
    "max_utterances": ("Budget in utterances", "How many replies to collect in all. Empty means until trees are full."),
    "max_length": ("Longest reply", "In characters."),
    "currency": ("Currency", "A code such as JPY, USD or EUR. You pay workers yourself; this keeps the accounts."),
    "raters": ("Annotators per utterance", "Agreement needs at least two. Applies to labelling opened from now on."),
    "reviewers": ("Reviewers per utterance", "Applies to peer review opened from now on."),
    "gold_every": (
        "Gold item interval",
        "One labelling task in this many has a known answer, once you add gold items.",
    ),
    "time_zone": ("Time zone", "For the opening hours and the times on these pages, such as Asia/Tokyo."),
    "opens_at": ("Opens each day at", "Leave both times empty to stay open."),
    "closes_at": ("Closes each day at", "It may be past midnight."),
    "max_tasks": ("Most tasks per worker", "Empty means no cap. A worker's own page can set another."),
    "lease_seconds": ("Seconds to finish a task", "After that it is offered to someone else."),
    "hold_flagged": ("Hold back replies to a flagged utterance", "Nothing is written below it until you judge it."),
    "exit_questionnaire": ("Ask how interesting the work was", "Workers may answer when they finish."),
}
READ_TOGETHER = [{"depth", "branching"}, {"currency", *AMOUNTS}]
STATES = {
    Project.State.OPEN: "Open",
    Project.State.WINDING_DOWN: "Winding down: finish open dialogues, start none",
    Project.State.PAUSED: "Paused: give out no tasks",
}


def amount_field(label: str, help_text: str = "", required: bool = True) -> forms.DecimalField:
    return forms.DecimalField(label=label, help_text=help_text, required=required, min_value=0)


class SettingsForm(EditForm):
    """Turns what was typed into terms. Whether they make a valid project is for `setup` to say."""

    instructions = LinesField(label="Instructions", help_text="Workers read these before they start.")
    state = forms.ChoiceField(label="State", choices=STATES, widget=forms.RadioSelect)
    depth = forms.IntegerField(label="Turns after the opener", help_text="8 gives dialogues of 9 utterances.")
    branching = forms.CharField(
        label="Replies to each utterance",
        help_text="One number, or one a turn, like 3,3,2,1. Three replies need three writers in each role.",
    )
    pay_write = amount_field("Pay per reply", "In the currency's main unit: 4 yen is 4, and five cents is 0.05.")
    pay_label = amount_field("Pay per label")
    pay_review = amount_field("Pay per utterance reviewed")
    pay_rating = amount_field("Pay per utterance rated")
    pay_chat = amount_field("Pay per chat with a model", "The same however long it lasts.")
    max_spend = amount_field("Spending cap", "Work stops when it is reached. Empty means no cap.", required=False)
    own_acts = LinesField(
        label="Your own acts",
        help_text="One a line, as name | title | definition | example. Only the name is needed. "
        "Empty means the seven acts CM.S, CM.Q, CM.A, CS.S, CS.Q, CS.A and O.",
    )
    word_list = LinesField(label="Word list", help_text="One word or phrase a line. A reply that holds one is flagged.")

    class Meta:
        model = Project
        fields = PLAIN
        labels = {name: label for name, (label, _) in WORDING.items()}
        help_texts = {name: text for name, (_, text) in WORDING.items()}
        widgets = {
            "time_zone": forms.TextInput({"list": "time-zones"}),
            **dict.fromkeys(["opens_at", "closes_at"], forms.TimeInput({"type": "time"})),
        }

    def __init__(self, data: QueryDict | None, project: Project) -> None:
        terms = terms_of(project)
        as_text = {
            "branching": ",".join(map(str, terms["branching"])),
            "own_acts": "\n".join(_act_line(Act(**act)) for act in project.own_acts),
            "word_list": "\n".join(project.word_list),
        }
        super().__init__(data, initial=terms | as_text)
        self.project = project

    def groups(self) -> list[dict[str, Any]]:
        unfold_all = self.is_bound or self.project.pk is not None
        return [
            {"title": title, "fields": [self[n] for n in names if n in self.fields], "open": unfolded or unfold_all}
            for title, names, unfolded in GROUPS
        ]

    def project_fields(self) -> dict[str, Any]:
        edited = set(self.changed_data)
        edited.update(*(names for names in READ_TOGETHER if edited & names))
        parsers = {"branching": parse_branching, "own_acts": _parse_acts, "word_list": lines_of}
        terms = {name: self.cleaned_data[name] for name in edited}
        terms |= {name: parse(terms[name]) for name, parse in parsers.items() if name in terms}
        return fields_from(terms, self.project)


class NewProjectForm(SettingsForm):
    class Meta(SettingsForm.Meta):
        fields = ["slug", *PLAIN]

    def __init__(self, data: QueryDict | None, project: Project) -> None:
        super().__init__(data, project)
        # A filled-in 4 would turn from yen into dollars with the currency.
        for name in RATES:
            default = getattr(project, name)
            self.initial[name] = None
            self.fields[name].required = False
            self.fields[name].widget.attrs["placeholder"] = f"{default} yen, or {default} cent{pluralize(default)}"

    def project_fields(self) -> dict[str, Any]:
        return {name: value for name, value in super().project_fields().items() if value is not None}


class TopicForm(forms.Form):
    topic = forms.CharField(label="Topic", help_text="A topic may have several openers.")
    opener = LinesField(label="Opener", rows=2, help_text="The first utterance, spoken by A. Writers in role B reply.")


def _act_line(act: Act) -> str:
    return " | ".join(" ".join(part.split()) for part in astuple(act)).rstrip("| ")


def _parse_acts(text: str) -> list[dict[str, str]]:
    """Tabs separate too, for rows pasted from a spreadsheet."""
    names = [part.name for part in fields(Act)]
    rows = [re.split(r"[|｜\t]", line, maxsplit=len(names) - 1) for line in lines_of(text)]
    return [{name: part.strip() for name, part in zip(names, row, strict=False) if part.strip()} for row in rows]
