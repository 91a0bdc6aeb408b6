"""The order in which trees grow: continue an open dialogue; otherwise branch nearest the root, evenly over topics.

A writing slot's rank is its turn plus a fraction. The fraction's digits are the slot numbers along its path, its own
first, so every utterance of a turn gets its second reply before any gets a third. The first slot of a topic ranks 1.
"""

import math
from collections.abc import Iterator, Sequence

from crowd.projects.models import Project
from crowd.work.kind import Range, Standing
from crowd.work.models import Queue

_AFTER_FIRST_SLOTS = math.nextafter(1, 2)


def ranks_below(project: Project, turn: int, fraction: float) -> list[float]:
    """The ranks of the slots below an utterance of this turn."""
    branching = project.branching[turn] if turn < project.depth else 0
    return [turn + 1 + min((index + fraction) / branching, 1 - 1e-9) for index in range(branching)]


def next_speaker(speaker: str) -> Queue:
    return Queue.A if speaker == Queue.B else Queue.B


def writing_ranges(project: Project, queues: Sequence[str], standing: Standing) -> Iterator[Range]:
    for queue in queues:
        yield Range(queue, urgent=True)
    left = math.inf if project.max_utterances is None else project.max_utterances - standing.utterances
    if project.depth <= left:
        for queue in queues:
            yield Range(queue, low=1, high=_AFTER_FIRST_SLOTS)
    # When one role is faster, the other is never out of open dialogues, so the topics it has yet to start keep a share.
    keep = standing.unstarted_topics * project.depth
    for turn in range(1, project.depth + 1):
        if project.depth - turn + 1 <= left - keep:
            for queue in queues:
                yield Range(queue, low=max(turn, _AFTER_FIRST_SLOTS), high=turn + 1, keep=keep)
