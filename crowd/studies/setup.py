"""Creating a study, opening, pausing and ending it, and saying who rates."""

import secrets

from django.db import transaction
from django.db.models import Case, QuerySet, Value, When
from django.db.models.functions import MD5, Concat

from crowd.accounts.models import Worker
from crowd.actions.log import Subject, record
from crowd.chat import bots
from crowd.graph.models import Utterance
from crowd.graph.text import check_text, count_of
from crowd.projects.models import Project
from crowd.studies.models import HUMAN, Study, Trial
from crowd.studies.protocols import PROTOCOLS, Protocol
from crowd.studies.slots import MAX_ITEMS, MAX_MODELS, MAX_RATERS, MAX_TURNS
from crowd.work.locks import lock_project
from crowd.work.models import Slot, Task
from dialoguegraph.errors import Refused
from dialoguegraph.splits import TEST

MAX_SEED = 2**31 - 1


def create_study(
    project: Project,
    protocol: str,
    models: list[str],
    title: str = "",
    human: bool = False,
    items: int | None = None,
    turns: int | None = None,
    raters: int | None = None,
    seed: int | None = None,
) -> Study:
    """Draw a study's items. It has yet to be prepared, and then opened. A number left out is the protocol's own."""
    if protocol not in PROTOCOLS:
        raise Refused(f"The protocol must be one of {', '.join(PROTOCOLS)}.", field="protocol")
    rules = PROTOCOLS[protocol]
    if human and not rules.single_reply:
        raise Refused("Only replies to test contexts have a human reply to compare with.", field="human")
    study = Study(
        project=project,
        title=check_text(title, "title").strip() or rules.title,
        protocol=protocol,
        bots=_check_models(project, models),
        human=human,
        turns=_within("turns", turns, rules.turns, 1, 1 if rules.single_reply else MAX_TURNS),
        raters=_within("raters", raters, rules.raters, 1, MAX_RATERS),
        seed=_within("seed", seed, secrets.randbelow(10**6), 0, MAX_SEED),
    )
    drawn = _draw_items(study, _within("items", items, rules.items, 1, MAX_ITEMS))
    if len(drawn) < (items or 1):
        noun = "test contexts" if rules.single_reply else "openers"
        remedy = f"Ask for at most {len(drawn):,}." if drawn else "Collect or import more dialogues first."
        raise Refused(f"The project has {len(drawn) or 'no'} {noun}. {remedy}", field="items")
    study.items = len(drawn)
    with transaction.atomic():
        study.save()
        record(project, Subject.MODELS, f"Created study {study.pk} of {', '.join(study.bots)}.")
        Trial.objects.bulk_create(Trial(study=study, number=number, item_id=item) for number, item in enumerate(drawn))
    study.refresh_from_db()
    return study


def set_open(study: Study, is_open: bool) -> None:
    """A paused study gives out no tasks. Those in hand can be finished."""
    _move(study, Study.State.OPEN if is_open else Study.State.PAUSED)
    record(study.project, Subject.MODELS, f"{'Opened' if is_open else 'Paused'} study {study.pk}.")


def end_study(study: Study) -> None:
    """Give out no more tasks, for good. Results and pay stay, and tasks in hand can be finished."""
    _move(study, Study.State.ENDED)
    record(study.project, Subject.MODELS, f"Ended study {study.pk}.")


@transaction.atomic
def delete_study(study: Study) -> None:
    lock_project(study.project)
    if tasks_of(study).exists():
        raise Refused("People have worked on this study, so it stays on record. End it instead.")
    slots_of(study).delete()
    record(study.project, Subject.MODELS, f"Deleted study {study.pk}.")
    study.delete()


def annotators_left_out(project: Project) -> QuerySet[Worker]:
    return project.workers.filter(judges=True, rates=False, blocked=False)


def let_annotators_rate(project: Project) -> int:
    if count := annotators_left_out(project).update(rates=True):
        record(project, Subject.PEOPLE, f"Let {count_of(count, 'annotator')} take part in studies.")
    return count


def slots_of(study: Study) -> QuerySet[Slot]:
    return Slot.objects.filter(trial__study=study)


def tasks_of(study: Study) -> QuerySet[Task]:
    return Task.objects.filter(item__in=study.trials.values("item"), trial__study=study)


def _move(study: Study, state: Study.State) -> None:
    movable = Study.objects.filter(pk=study.pk, state__in=[Study.State.PAUSED, Study.State.OPEN, state])
    moved = movable.update(state=state, problem="")
    study.refresh_from_db()
    if not moved:
        cause = "has ended for good" if study.state == Study.State.ENDED else "is not prepared yet"
        raise Refused(f"This study {cause}.", field="state")


def _check_models(project: Project, names: list[str]) -> list[str]:
    if not 1 <= len(names) <= MAX_MODELS or len(set(names)) < len(names):
        raise Refused(f"Choose from 1 to {MAX_MODELS} different models.", field="models")
    if HUMAN in names:
        raise Refused(f"The name “{HUMAN}” stands for the human reply, so no model can have it here.", field="models")
    try:
        return [bots.find_bot(project, name).name for name in names]
    except Refused as refusal:
        raise Refused(str(refusal), field="models") from None


def _within(field: str, value: int | None, default: int, lowest: int, highest: int) -> int:
    if value is not None and not lowest <= value <= highest:
        allowed = f"between {lowest} and {highest:,}" if lowest < highest else f"{lowest} in this protocol"
        raise Refused(f"{field.capitalize()} must be {allowed}.", field=field)
    return default if value is None else value


def _draw_items(study: Study, count: int) -> list[int]:
    """The same data and seed give the same items. Openers of the test split come first, if the project has any."""
    shuffled = MD5(Concat(Value(f"{study.seed} "), "key", output_field=Utterance._meta.get_field("text")))
    candidates = _candidates(study.project, study.rules, shuffled)
    in_order = candidates.order_by(Case(When(split=TEST, then=0), default=1), shuffled)
    return list(in_order.values_list("pk", flat=True)[:count])


def _candidates(project: Project, rules: Protocol, shuffled: MD5) -> QuerySet[Utterance]:
    live = project.utterances.live()
    if not rules.single_reply:
        return live.filter(parent=None)
    one_per_context = live.filter(split=TEST).exclude(parent=None).order_by("parent", shuffled).distinct("parent")
    return Utterance.objects.filter(pk__in=one_per_context.values("pk"))
