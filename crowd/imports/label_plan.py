"""Comparing labels with those that a project has, and storing the difference."""

from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc
from django.db.models import QuerySet

from crowd.accounts.models import Worker
from crowd.graph.models import Utterance
from crowd.imports import storage
from crowd.imports.people import enrol
from crowd.imports.scheme import adopt_scheme, fit_scheme
from crowd.labelling.models import Judgment, Question
from crowd.projects.models import Project
from dialoguegraph.reading.rows import Rows, as_mask, positions, tally


@dataclass(frozen=True)
class Plan:
    """Labels to store. In `rows`, `replaces` is the id of the judgment that a label takes the place of, or null."""

    rows: Rows
    known: int
    new_scheme: list[str]

    @property
    def added(self) -> int:
        return self.rows["replaces"].null_count

    @property
    def replaced(self) -> int:
        return len(self.rows) - self.added

    @property
    def counts(self) -> dict[str, dict[str, int]]:
        return {"Labels by act": tally(self.rows["label"])} if len(self.rows) else {}

    @property
    def notes(self) -> list[str]:
        scheme = [f"The project takes its acts from this file: {', '.join(self.new_scheme)}."]
        return [*self.rows.notes, *(scheme if self.new_scheme else [])]


def stored_labels(project: Project, utterances: QuerySet[Utterance]) -> pa.Table:
    return storage.read_fields(
        project.judgments.filter(question=Question.ACT, utterance__in=utterances),
        task=("utterance__key", pa.string()),
        worker=("worker__pseudonym", pa.string()),
        label=("choice", pa.string()),
        pk=("id", pa.int64()),
        removed=("removed", pa.bool_()),
    )


def plan_labels(project: Project, rows: Rows, stored: pa.Table, from_export: bool = False) -> Plan:
    """`rows` has the columns task, label, worker (a pseudonym) and name (the rater's, in the file)."""
    rows, new_scheme = fit_scheme(project, rows, from_export)
    at = positions(opinions(rows.table), opinions(stored))
    earlier = stored.select(["label", "pk", "removed"]).take(pa.array(at, mask=at < 0))
    same = as_mask(pc.equal(rows["label"], earlier["label"]))
    changes = rows.with_columns(replaces=earlier["pk"], removed=earlier["removed"]).keep(~same)
    crowd = project.workers.exclude(role=Worker.Role.IMPORTED)
    changes.refuse_any(
        positions(changes["worker"], storage.read_fields(crowd, name=("pseudonym", pa.string()))["name"]) >= 0,
        lambda at: (
            f"{changes.value('worker', at)} works in this project, and did not give this label here. "
            "A file cannot speak for them: give the rater another name."
        ),
    )
    return Plan(changes, int(same.sum()), new_scheme)


def store_labels(project: Project, plan: Plan, utterances: pa.Table) -> None:
    """`utterances` has the `id` and `pk` of each one that is labelled."""
    rows = plan.rows
    storage.delete(Judgment, rows["replaces"].drop_null())
    columns = {
        "utterance_id": utterances["pk"].take(positions(rows["task"], utterances["id"])),
        "question": pa.repeat(Question.ACT.value, len(rows)),
        "worker_id": enrol(project, rows["name"]),
        "choice": rows["label"],
        "removed": rows["removed"].fill_null(False),
    }
    storage.load(Judgment, project, pa.table(columns))
    if plan.new_scheme:
        adopt_scheme(project, plan.new_scheme)


def opinions(labels: pa.Table) -> pa.ChunkedArray:
    """One value for each pair of utterance and rater. A pseudonym holds no space."""
    return pc.binary_join_element_wise(labels["worker"], labels["task"], " ")
