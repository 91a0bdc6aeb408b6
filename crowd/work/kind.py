"""What differs between the kinds of work: who may do it in what order, and what an answer holds."""

import math
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from crowd.accounts.models import Worker
from crowd.projects.models import Project
from crowd.work.models import MAX_CHAIN, Kind

Answer = TypeVar("Answer")


class Range(NamedTuple):
    """A stretch of one queue, by rank. A slot from it must leave `keep` utterances in the budget."""

    queue: str
    urgent: bool = False
    low: float = 0
    high: float = math.inf
    keep: int = 0


class Standing(Protocol):
    """A worker's totals and the project's budget: a row of `sql.standing`."""

    answered: int
    earned: int
    utterances: int
    money: int
    held_id: int | None
    held_in_time: bool | None
    held_otherwise: int
    bookmark: float
    # Counted no further than the budget could start them.
    unstarted_topics: int


class Lease(Protocol):
    """A task and its locked slot: a row of `sql.lease`."""

    id: int
    kind: str
    state: str
    item_id: int
    price: int
    started_at: datetime
    seconds_taken: float
    seconds_over: float
    slot_id: int
    slot_state: str
    queue: str
    number: int
    rank: float
    length: int
    reserved: int
    funds: int
    continues: bool
    slot_is_mine: bool
    slot_is_free: bool
    target_ids: list[int]
    target_keys: list[str]
    project_version: str


class Work(Generic[Answer]):
    kind: Kind
    # The greatest size that a slot can have.
    largest = MAX_CHAIN

    def rate(self, project: Project) -> int:
        """The pay for each unit of a task's size: an utterance, or a chat."""
        raise NotImplementedError

    def ranges(self, worker: Worker, standing: Standing) -> Iterable[Range]:
        """Where to look for this worker's next slot, best first."""
        raise NotImplementedError

    def ranges_of_others(self, worker: Worker, standing: Standing) -> Iterable[Range]:
        """The work of this kind that is for other roles."""
        raise NotImplementedError

    def may_start(self, project: Project) -> bool:
        """Whether a slot that continues no dialogue may be given out."""
        return True

    def describe(self, project: Project, queue: str, targets: list[str]) -> dict[str, Any]:
        """What a task of this kind shows besides its dialogue."""
        return {}

    def complete(self, project: Project, task: dict[str, Any]) -> dict[str, Any]:
        """The task as the worker gets it, for a kind that keeps part of it in tables of its own."""
        return task

    def read(self, project: Project, lease: Lease, body: Mapping[str, Any]) -> Answer:
        """The answer in a request's body, as plain data. Bad input is refused."""
        raise NotImplementedError

    def store(self, worker: Worker, lease: Lease, answer: Answer) -> int | None:
        """Add an accepted answer to the data. Returns the id of the utterance that it became, if any."""
        raise NotImplementedError

    def revise(self, worker: Worker, lease: Lease, body: Mapping[str, Any]) -> None:
        """Handle a further answer to an accepted task. By default the first one stands."""

    def follow_up(self, worker: Worker, lease: Lease) -> None:
        """Act on an accepted answer after its commit. It runs again when the answer is sent again."""
