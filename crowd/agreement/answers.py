"""Which of a project's answers are measured, and reading them."""

import pyarrow as pa
from django.db.models import QuerySet

from crowd.graph.bulk import read_table
from crowd.labelling.models import Judgment, Question
from crowd.projects.models import Project

LABELS = pa.schema({"task": pa.int64(), "worker": pa.int64(), "label": pa.string()})
COLUMNS = ("utterance_id", "worker_id", "choice")


def answers_to(project: Project, question: str) -> QuerySet[Judgment]:
    if question == Question.ACT:
        return project.judgments.counted()
    # A failed review removes its utterance. Without those, just the faults that reviewers agree on would be missing.
    return project.judgments.filter(question=question, removed=False)


def label_rows(project: Project, question: str) -> QuerySet:
    return answers_to(project, question).values_list(*COLUMNS)


def read_answers(project: Project, question: str) -> pa.Table:
    """The table (task, worker, label), with the database's ids."""
    return read_table(label_rows(project, question), LABELS)
