"""Starting trees."""

from collections import Counter
from collections.abc import Iterable

from django.db import transaction
from django.db.models import F

from crowd.actions.log import Subject, record
from crowd.graph.models import Topic, Utterance, new_key
from crowd.graph.text import check_text, count_of
from crowd.projects.models import Project
from crowd.work.locks import lock_project
from crowd.work.models import QUEUES, Kind, Queue, Slot
from crowd.work.upkeep import refresh_slots
from crowd.writing.growth import next_speaker, ranks_below
from dialoguegraph.errors import Refused
from dialoguegraph.splits import TRAIN

MAX_OPENERS = 20_000
MAX_TOPIC_LENGTH = 300
MAX_OPENER_LENGTH = 20_000


@transaction.atomic
def add_openers(project: Project, rows: Iterable[tuple[str, str]]) -> int:
    """Start a tree for each (topic, opener) that the project lacks. Returns how many were added."""
    wanted = dict.fromkeys(
        (_cleaned(topic, "topic", MAX_TOPIC_LENGTH), _cleaned(opener, "opener", MAX_OPENER_LENGTH))
        for topic, opener in rows
    )
    lock_project(project)
    project.refresh_from_db()
    known = set(project.utterances.openers().values_list("topic__name", "text"))
    new = [row for row in wanted if row not in known]
    if len(known) + len(new) > MAX_OPENERS:
        raise Refused(f"A project can have at most {MAX_OPENERS:,} openers.")
    names = dict.fromkeys(topic for topic, _ in new)
    Topic.objects.bulk_create((Topic(project=project, name=name) for name in names), ignore_conflicts=True)
    topics = dict(project.topics.filter(name__in=names).values_list("name", "pk"))
    opening = {"root_id": 0, "depth": 0, "turn": 0, "speaker": Queue.A, "split": TRAIN, "in_trunk": True}
    openers = Utterance.objects.bulk_create(
        Utterance(project=project, key=new_key(), topic_id=topics[topic], text=text, can_end=False, **opening)
        for topic, text in new
    )
    project.utterances.filter(root=0).update(root=F("pk"))
    _open_slots(project, openers)
    if openers:
        record(project, Subject.DATA, f"Added {count_of(len(openers), 'opener')}.")
    return len(openers)


@transaction.atomic
def continue_dialogue(utterance: Utterance) -> None:
    """Make an imported utterance an opener: writers see the dialogue down to it, and add the project's turns."""
    project = utterance.project
    lock_project(project)
    project.refresh_from_db()
    utterance.refresh_from_db()
    if utterance.turn is not None:
        raise Refused("Writers already continue this dialogue.")
    if utterance.hidden:
        raise Refused("A removed utterance cannot be an opener. Restore it first.")
    if utterance.replies.exists():
        raise Refused("Only the last utterance of an imported dialogue can be made an opener.")
    utterance.turn = 0
    utterance.save(update_fields=["turn"])
    _open_slots(project, [utterance])
    record(project, Subject.DATA, f"Made the utterance {utterance.key} an opener.")


def reopen_openers(project: Project) -> None:
    """Replace the openers' slots after a change of depth or branching, before anyone has had a task."""
    project.slots.filter(queue__in=QUEUES[Kind.WRITE]).delete()
    _open_slots(project, list(project.utterances.openers().order_by("pk")))
    refresh_slots(project)


def _open_slots(project: Project, openers: list[Utterance]) -> None:
    earlier = project.utterances.openers().exclude(pk__in=[opener.pk for opener in openers])
    per_topic: Counter[int | None] = Counter(earlier.values_list("topic", flat=True))
    slots = []
    for opener in openers:
        # A topic's later openers wait for the other topics' first.
        fraction = 1 - 1 / (per_topic[opener.topic_id] + 1)
        per_topic[opener.topic_id] += 1
        queue = next_speaker(opener.speaker)
        for number, rank in enumerate(ranks_below(project, 0, fraction), start=1):
            slots.append(
                Slot(project=project, queue=queue, item=opener, number=number, rank=rank, length=project.depth)
            )
    Slot.objects.bulk_create(slots)


def _cleaned(value: str, field: str, longest: int) -> str:
    text = check_text(value, field).strip()
    if not 1 <= len(text) <= longest:
        raise Refused(f"Each {field} needs between 1 and {longest:,} characters.", field=field)
    return text
