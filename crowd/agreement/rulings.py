"""An admin's word on an utterance's act, and the gold items among them."""

from pathlib import Path

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from crowd.actions.log import Subject, record
from crowd.graph.models import Utterance
from crowd.graph.text import count_of
from crowd.imports.uploads import keep_upload
from crowd.labelling.gold import MAX_GOLD, add_gold
from crowd.labelling.models import Ruling
from crowd.labelling.scheme import act_names, require_acts
from crowd.projects.models import Project
from crowd.work.locks import lock_reshaping
from dialoguegraph.errors import Refused

MAX_GOLD_BYTES = 10 * 2**20


@transaction.atomic
def rule(project: Project, task: str, act: str, gold: bool = False) -> Ruling:
    """Set an utterance's act, in place of any earlier ruling. Labels and agreement figures stay as they are."""
    lock_reshaping(project)
    utterance = _find(project, task)
    require_acts(project, [act])
    if gold:
        add_gold(project, {utterance.pk: act})
    record(project, Subject.DATA, f"Ruled that the utterance {task} is {act}{', as a gold item' if gold else ''}.")
    return project.rulings.update_or_create(utterance=utterance, defaults={"act": act, "gold": gold})[0]


def withdraw_ruling(project: Project, task: str) -> None:
    """Give an utterance back to the consensus. It stops being a gold item."""
    if project.rulings.filter(utterance=_find(project, task)).delete()[0]:
        record(project, Subject.DATA, f"Withdrew the ruling on the utterance {task}.")


def upload_gold(project: Project, upload: UploadedFile) -> int:
    """Add the gold items of a table with the columns task and label: all of them, or none."""
    if (upload.size or 0) > MAX_GOLD_BYTES:
        raise Refused(f"A file of gold items can be at most {MAX_GOLD_BYTES >> 20} MB.", field="file")
    path = keep_upload(project, upload)
    try:
        count = add_gold(project, _read_gold(project, path))
    finally:
        path.unlink()
    record(project, Subject.DATA, f"Set {count_of(count, 'gold item')} from a file.")
    return count


def _read_gold(project: Project, path: Path) -> dict[int, str]:
    from dialoguegraph.reading import read_columns
    from dialoguegraph.reading.labels import COLUMNS
    from dialoguegraph.reading.spelling import composed, spelled_as

    task_column, _, label_column = COLUMNS
    rows = read_columns(path, [task_column, label_column], language=project.language).with_names("task", "label")
    rows = rows.keep(rows["label"].is_valid())
    if not 0 < len(rows) <= MAX_GOLD:
        raise Refused(f"The file has {len(rows):,} labels. It needs from 1 to {MAX_GOLD:,}.", field="file")
    rows.require("task")
    tasks, labels = rows["task"].to_pylist(), spelled_as(composed(rows["label"]), act_names(project)).to_pylist()
    ids = dict(project.utterances.filter(key__in=tasks).values_list("key", "pk"))
    acts: dict[int, str] = {}
    for index, (task, label) in enumerate(zip(tasks, labels, strict=True)):
        if task not in ids:
            rows.refuse(index, f"no utterance of this project has the id {rows.value('task', index)}.")
        if label is None:
            rows.refuse(index, f"{rows.value('label', index)} is not one of the project's acts.")
        if acts.setdefault(ids[task], label) != label:
            rows.refuse(index, f"an earlier row gives {rows.value('task', index)} another act.")
    return acts


def _find(project: Project, task: str) -> Utterance:
    utterance = project.utterances.filter(key=task).first()
    if utterance is None:
        raise Refused(f"No utterance of this project has the id “{task}”.", field="task")
    return utterance
