"""How far a project has come."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Q, Sum

from crowd.dashboard.holdups import Holdup, find_holdups
from crowd.dashboard.pace import Throughput, count_throughput, expected_finish
from crowd.labelling.offers import count_offered
from crowd.pay.costs import full_tree_size, planned_utterances
from crowd.projects.models import Project
from crowd.work.budget import total_earned
from crowd.work.models import Kind, Slot


@dataclass
class Stage:
    """One kind of work, counted in utterances written, labels given or utterances reviewed."""

    kind: str
    done: int
    total: int
    # Null while it is held up, or if too little has been done to tell.
    expected_finish: datetime | None
    held_up: bool


@dataclass
class TopicProgress:
    id: int | None
    name: str | None
    utterances: int
    written: int
    # What its trees hold when they are full, or its even share of the budget.
    planned: int
    dialogues: int


@dataclass
class Progress:
    utterances: int
    dialogues: int
    spent: int
    # Utterances that wait for the admin to keep or remove them.
    flagged: int
    stages: list[Stage]
    topics: list[TopicProgress]
    throughput: Throughput | None
    holdups: list[Holdup]


def count_progress(project: Project) -> Progress:
    topics = _count_topics(project)
    written = sum(topic.written for topic in topics)
    counts = {Kind.WRITE: (written, _to_be_written(project, written))}
    for kind in [Kind.LABEL, Kind.REVIEW]:
        offered = count_offered(project, kind)
        counts[kind] = (offered.opinions_given, offered.opinions)
    dialogues = sum(topic.dialogues for topic in topics)
    holdups = find_holdups(project, dialogues)
    stages = [_stage(project, kind, done, total, holdups) for kind, (done, total) in counts.items() if total]
    flags = project.flags.waiting()
    return Progress(
        utterances=sum(topic.utterances for topic in topics),
        dialogues=dialogues,
        spent=total_earned(project),
        flagged=flags.values("utterance").distinct().count(),
        stages=stages,
        topics=topics,
        throughput=count_throughput(project),
        holdups=holdups,
    )


def _stage(project: Project, kind: str, done: int, total: int, holdups: list[Holdup]) -> Stage:
    held_up = done < total and any(kind in holdup.blocks for holdup in holdups)
    return Stage(kind, done, total, None if held_up else expected_finish(project, kind, total - done), held_up)


def _to_be_written(project: Project, written: int) -> int:
    if project.state == Project.State.WINDING_DOWN:
        open_dialogues = project.slots.filter(state__in=Slot.UNDONE, continues=True)
        return written + open_dialogues.aggregate(left=Sum("reserved", default=0))["left"]
    return planned_utterances(project)


def _count_topics(project: Project) -> list[TopicProgress]:
    names = dict(project.topics.values_list("pk", "name"))
    dialogues = dict(project.utterances.dialogue_ends().values_list("topic").annotate(Count("pk")))
    by_topic = project.utterances.live().values_list("topic").order_by("topic")
    rows = list(by_topic.annotate(Count("pk"), Count("number"), openers=Count("pk", filter=Q(turn=0))))
    growing = sum(1 for *_, openers in rows if openers)
    topics = []
    for topic, utterances, written, openers in rows:
        planned = openers * full_tree_size(project)
        if project.max_utterances is not None and openers:
            planned = min(planned, max(project.max_utterances // growing, 1))
        topics.append(TopicProgress(topic, names.get(topic), utterances, written, planned, dialogues.get(topic, 0)))
    return topics
