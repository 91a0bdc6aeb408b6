"""Importing people's act labels."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from django.db.models import QuerySet

from crowd.accounts.models import Worker
from crowd.graph.models import Utterance
from crowd.imports import storage
from crowd.imports.people import ACT_COLUMN, PSEUDONYM, enrol, pseudonyms_of
from crowd.imports.report import SAMPLE_ROWS, Report
from crowd.imports.scheme import adopt_scheme, fit_scheme
from crowd.labelling.models import Judgment, Question
from crowd.projects.models import Project
from dialoguegraph.reading.labels import keep_latest, label_rows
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


def import_labels(project: Project, path: Path | str, store: bool = True) -> Report:
    """Add a file's labels: all of them, or on any fault none. A label replaces its rater's earlier one."""
    rows = label_rows(path, project.language)
    with storage.importing(project):
        with storage.utterances_named(project, rows["task"]) as named:
            utterances = storage.read_fields(named, id=("key", pa.string()), pk=("id", pa.int64()))
            stored = _stored_labels(project, named)
        rows.refuse_any(
            positions(rows["task"], utterances["id"]) < 0,
            lambda at: (
                f"the project has no utterance with the id {rows.value('task', at)}. Import the dialogues first."
            ),
        )
        # Two spellings of one rater are possible: their name, and their pseudonym from an export.
        plan = _plan(
            project,
            keep_latest(rows.with_columns(name=rows["worker"], worker=pseudonyms_of(project, rows["worker"]))),
            stored,
        )
        stand_ins = _stand_ins(rows, stored)
        plan = replace(
            plan,
            rows=plan.rows.with_note(
                len(stand_ins), "Acts from exported dialogues that give way to the labels behind them"
            ),
        )
        if store:
            storage.delete(Judgment, stand_ins)
            store_labels(project, plan, utterances)
    raters = {"Utterances": len(utterances), "Raters": pc.count_distinct(rows["worker"]).as_py()}
    return Report(
        kind="labels",
        read_as=rows.form,
        stored=store,
        added=plan.added,
        known=plan.known,
        replaced=plan.replaced,
        counts={"In the file": raters} | plan.counts,
        notes=plan.notes,
        sample=rows.table.slice(0, SAMPLE_ROWS).to_pylist(),
    )


def plan_acts(project: Project, utterances: Rows, is_known: np.ndarray) -> Plan:
    """An `act` column as one rater's labels. Where people have labelled an utterance, it only echoes an export."""
    has_act = as_mask(utterances["act"].is_valid())
    with storage.utterances_named(project, utterances["id"].filter(has_act & is_known)) as named:
        stored = _stored_labels(project, named)
        ruled = storage.read_fields(named.filter(ruling__isnull=False), task=("key", pa.string()))
    by_people = stored["task"].filter(pc.not_equal(stored["worker"], ACT_COLUMN))
    echoes = has_act & (
        (positions(utterances["id"], by_people) >= 0) | (positions(utterances["id"], ruled["task"]) >= 0)
    )
    rater = pa.repeat(ACT_COLUMN, len(utterances))
    table = pa.table({"task": utterances["id"], "worker": rater, "name": rater, "label": utterances["act"]})
    rows = Rows(table, utterances.places).keep(has_act & ~echoes)
    return _plan(
        project, rows.with_note(int(echoes.sum()), "Acts left out because people have labelled the utterance"), stored
    )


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


def _stored_labels(project: Project, utterances: QuerySet[Utterance]) -> pa.Table:
    return storage.read_fields(
        project.judgments.filter(question=Question.ACT, utterance__in=utterances),
        task=("utterance__key", pa.string()),
        worker=("worker__pseudonym", pa.string()),
        label=("choice", pa.string()),
        pk=("id", pa.int64()),
        removed=("removed", pa.bool_()),
    )


def _plan(project: Project, rows: Rows, stored: pa.Table) -> Plan:
    rows, new_scheme = fit_scheme(project, rows)
    at = positions(_opinions(rows.table), _opinions(stored))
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


def _opinions(labels: pa.Table) -> pa.ChunkedArray:
    """One value for each pair of utterance and rater. A pseudonym holds no space."""
    return pc.binary_join_element_wise(labels["worker"], labels["task"], " ")


def _stand_ins(rows: Rows, stored: pa.Table) -> pa.ChunkedArray:
    """An export's `act` is the consensus of its labels. When those follow it here, it must not count as a rater too."""
    if not pc.all(pc.match_substring_regex(rows["worker"], PSEUDONYM)).as_py():
        return stored["pk"].slice(0, 0)
    from_column = as_mask(pc.equal(stored["worker"], ACT_COLUMN))
    alone = from_column & (positions(stored["task"], stored["task"].filter(~from_column)) < 0)
    return stored["pk"].filter(alone & (positions(_opinions(stored), _opinions(rows.table)) < 0))
