"""The acts that annotators choose from."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.utils.translation import gettext as _

from crowd.projects.models import Project
from dialoguegraph.errors import Refused

DEFAULT_NAMES = ["CM.S", "CM.Q", "CM.A", "CS.S", "CS.Q", "CS.A", "O"]


@dataclass(frozen=True)
class Act:
    name: str
    title: str = ""
    definition: str = ""
    example: str = ""


def act_names(project: Project) -> list[str]:
    return [act["name"] for act in project.own_acts] or DEFAULT_NAMES


def require_acts(project: Project, names: Iterable[str]) -> None:
    if unknown := sorted(set(names) - set(act_names(project))):
        raise Refused(f"“{unknown[0]}” is not one of the project's acts.", field="label")


def acts_of(project: Project) -> list[Act]:
    return [Act(**act) for act in project.own_acts] or default_acts()


def default_acts() -> list[Act]:
    """The seven acts of "Towards Explainable and Controllable Open Domain Dialogue Generation with
    Dialogue Acts", in the active language. CM keeps the context and CS switches it. The examples are model-written.
    """
    descriptions = [
        (
            _("Same topic: statement"),
            _("Stays on the topic and adds a fact, an opinion or a suggestion. It answers no question."),
            _("“I have started baking bread.” → “Fresh bread makes the whole house smell good.”"),
        ),
        (
            _("Same topic: question"),
            _("Stays on the topic and asks something about it."),
            _("“I have started baking bread.” → “Which flour do you use?”"),
        ),
        (
            _("Same topic: answer"),
            _("Answers what was just asked, and stays on the topic."),
            _("“Which flour do you use?” → “Mostly rye.”"),
        ),
        (
            _("New topic: statement"),
            _("Moves to another topic by saying something new."),
            _("“I have started baking bread.” → “My sister is moving house next week.”"),
        ),
        (
            _("New topic: question"),
            _("Moves to another topic by asking about it."),
            _("“I have started baking bread.” → “By the way, did you get your bicycle fixed?”"),
        ),
        (
            _("New topic: answer"),
            _("Answers what was just asked, and opens another topic in the same turn."),
            _("“Which flour do you use?” → “Rye, but lately all my time goes into learning the guitar.”"),
        ),
        (
            _("Other"),
            _("None of the above: a greeting, thanks, an apology, a request or a goodbye."),
            _("“Thanks, see you tomorrow!”"),
        ),
    ]
    return [Act(name, *description) for name, description in zip(DEFAULT_NAMES, descriptions, strict=True)]
