"""Offering complete dialogues for labelling or review."""

import random
from collections import Counter, defaultdict
from typing import NamedTuple

import orjson
from django.db import connection, transaction
from django.db.models import BigIntegerField, Count, Exists, F, Func, Max, OuterRef, Q, QuerySet, Sum
from django.db.models.functions import Least

from crowd.actions.log import Subject, record
from crowd.graph.text import count_of
from crowd.labelling.chains import Chain, cut_chains
from crowd.projects.models import Project
from crowd.work.locks import lock_reshaping
from crowd.work.models import Kind, Slot, Task
from dialoguegraph.errors import Refused
from dialoguegraph.splits import next_split


class Opened(NamedTuple):
    dialogues: int
    utterances: int
    tasks: int


class Offered(NamedTuple):
    """An opinion is one person's on one utterance."""

    tasks: int
    tasks_done: int
    opinions: int
    opinions_given: int


@transaction.atomic
def open_judging(project: Project, kind: str = Kind.LABEL, sample: int | None = None) -> Opened:
    """Offer the complete dialogues that have not been offered yet, or a random sample of them."""
    if kind not in (Kind.LABEL, Kind.REVIEW):
        raise Refused("The kind must be label or review.", field="kind")
    if sample is not None and sample < 1:
        raise Refused("A sample needs at least one dialogue.", field="sample")
    lock_reshaping(project)
    _release_unjudged_tails(project, kind)
    offered = set(utterances_in(project.slots.filter(queue=kind, number=1)))
    if kind == Kind.LABEL:
        offered.update(project.rulings.filter(gold=True).values_list("utterance", flat=True))
    all_ends = dict(project.utterances.dialogue_ends().order_by("pk").values_list("pk", "split"))
    if not all_ends:
        raise Refused("There is no complete dialogue yet. Wait for the writers, or import dialogues.")
    ends = {end: split for end, split in all_ends.items() if end not in offered}
    on_dialogue: set[int | None] = set(ends if sample is None else _sample(ends, sample))
    dialogues = len(on_dialogue)

    rows = []
    for row in project.utterances.live().order_by("-pk").values_list("pk", "parent", "author").iterator(20_000):
        if row[0] in on_dialogue:
            on_dialogue.add(row[1])
            if row[0] not in offered:
                rows.append(row)
    chains = cut_chains(reversed(rows))
    # Whenever the work stops, what has been judged is then a fair sample of topics and splits.
    random.shuffle(chains)
    opinions = project.raters if kind == Kind.LABEL else project.reviewers
    _add_slots(project, kind, chains, opinions)
    work = "labelling" if kind == Kind.LABEL else "review"
    record(project, Subject.DATA, f"Offered {count_of(dialogues, 'dialogue')} for {work}.")
    return Opened(dialogues, len(rows), len(chains) * opinions)


def count_offered(project: Project, kind: str) -> Offered:
    """How much labelling or review has been asked for, and how much of it is done."""
    done = Q(state=Slot.State.DONE)
    counts = project.slots.filter(queue=kind, state__in=[Slot.State.OPEN, Slot.State.DONE]).aggregate(
        tasks=Count("pk"),
        tasks_done=Count("pk", filter=done),
        opinions=Sum("size", default=0),
        opinions_given=Sum("size", filter=done, default=0),
    )
    return Offered(**counts)


def utterances_in(slots: QuerySet[Slot]) -> QuerySet[Slot, int]:
    return slots.annotate(member=Func("chain", function="unnest", output_field=BigIntegerField())).values_list(
        "member", flat=True
    )


def _release_unjudged_tails(project: Project, kind: str) -> None:
    """Cut from finished chains the ends that were hidden from every judge, so that restored ones can be offered."""
    slots = project.slots.filter(queue=kind)
    unfinished = Exists(slots.filter(item=OuterRef("item"), state__in=Slot.UNDONE))
    shortened = slots.filter(~unfinished, size__lt=F("chain__len"))
    tasks = Task.objects.filter(kind=kind, item__in=shortened.values("item"))
    for item, shown in tasks.values_list("item").annotate(Max("size")):
        slots.filter(item=item).update(chain=F("chain")[:shown], size=Least("size", shown))


def _sample(ends: dict[int, str], size: int) -> list[int]:
    """Dialogues at random, shared among the splits by their quota for as long as each has some left."""
    pools = defaultdict(list)
    for end in random.sample(list(ends), len(ends)):
        pools[ends[end]].append(end)
    asked: Counter[str] = Counter()
    chosen: list[int] = []
    while len(chosen) < min(size, len(ends)):
        split = next_split(asked)
        asked[split] += 1
        if pools[split]:
            chosen.append(pools[split].pop())
    return chosen


def _add_slots(project: Project, queue: str, chains: list[Chain], opinions: int) -> None:
    last_rank = project.slots.filter(queue=queue).aggregate(last=Max("rank", default=0))["last"]
    with connection.cursor() as cursor:
        cursor.execute(
            """
            INSERT INTO crowd_slot (project_id, queue, item_id, number, state, chain, size, barred, rank, continues,
                                    urgent, length, reserved, funds)
            SELECT %s, %s, chain[1], number, 'open', chain, cardinality(chain), barred, %s + place, false,
                   false, 0, 0, 0
            FROM ROWS FROM (json_to_recordset(%s) AS (chain bigint[], barred bigint[])) WITH ORDINALITY
                 AS chains(chain, barred, place), generate_series(1, %s) number
            """,
            [
                project.pk,
                queue,
                last_rank,
                orjson.dumps([{"chain": c.utterances, "barred": list(c.authors)} for c in chains]).decode(),
                opinions,
            ],
        )
