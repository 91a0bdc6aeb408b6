"""Gold items: utterances whose act is known, mixed unmarked into each annotator's work."""

from collections.abc import Mapping

from django.db import transaction

from crowd.accounts.models import Worker
from crowd.labelling.chains import cut_chains
from crowd.labelling.models import ACT_QUESTIONS, Ruling
from crowd.labelling.offers import utterances_in
from crowd.labelling.scheme import require_acts
from crowd.projects.models import Project
from crowd.work import sql
from crowd.work.kind import Range
from crowd.work.locks import lock_reshaping
from crowd.work.models import Queue, Slot
from dialoguegraph.errors import Refused

MAX_GOLD = 5_000


@transaction.atomic
def add_gold(project: Project, acts: Mapping[int, str]) -> int:
    """Make utterances gold items, given the right act for each. Labels that they already have stay."""
    lock_reshaping(project)
    require_acts(project, acts.values())
    if project.rulings.filter(gold=True).exclude(utterance__in=acts).count() + len(acts) > MAX_GOLD:
        raise Refused(f"A project can have at most {MAX_GOLD:,} gold items.")
    keys = dict(project.utterances.filter(pk__in=acts).values_list("pk", "key"))
    if len(keys) < len(acts):
        raise Refused("A gold item must be one of the project's utterances.", field="task")
    pending = project.slots.filter(queue=Queue.LABEL, state__in=Slot.UNDONE, chain__overlap=list(acts))
    if waiting := sorted(keys.keys() & set(utterances_in(pending))):
        raise Refused(
            f"Utterance {keys[waiting[0]]} is still being labelled. Choose gold items before you open labelling, or "
            "among the utterances that have all their labels."
        )
    Ruling.objects.bulk_create(
        [Ruling(project=project, utterance_id=utterance, act=act, gold=True) for utterance, act in acts.items()],
        update_conflicts=True,
        unique_fields=["utterance"],
        update_fields=["act", "gold"],
    )
    return len(acts)


def gold_ranges(worker: Worker) -> list[Range]:
    """A gold slot is made for one worker, and ranks at their id."""
    return [Range(Queue.GOLD, urgent, low=worker.pk, high=worker.pk + 1) for urgent in (True, False)]


def mix_in_gold(worker: Worker) -> None:
    """Make the worker's next task a chain of gold items that they have neither seen nor written, if there is one."""
    gold = [row.utterance_id for row in sql.gold_items(project=worker.project_id)]
    if not gold:
        return
    given = Slot.objects.filter(item__in=gold, queue=Queue.GOLD, number=worker.pk)
    judged = worker.judgments.filter(utterance__in=gold, question__in=ACT_QUESTIONS)
    seen = {*utterances_in(given), *judged.values_list("utterance", flat=True)}
    seen.update(worker.tasks.filter(item__in=gold, kind="label").values_list("item", flat=True))
    unseen = worker.project.utterances.live().filter(pk__in=set(gold) - seen).exclude(author=worker)
    if chains := cut_chains(unseen.order_by("pk").values_list("pk", "parent", "author")):
        chain = chains[0].utterances
        slot = {"item_id": chain[0], "chain": chain, "size": len(chain), "number": worker.pk, "rank": worker.pk}
        Slot.objects.bulk_create([Slot(project=worker.project, queue=Queue.GOLD, **slot)], ignore_conflicts=True)
