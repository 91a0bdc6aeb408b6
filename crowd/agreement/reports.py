"""A project's agreement report and act statistics."""

import pyarrow as pa
import pyarrow.compute as pc
from django.db.models import QuerySet

from crowd.agreement.answers import COLUMNS, LABELS, answers_to, label_rows
from crowd.agreement.consensus import consensus_acts
from crowd.agreement.names import name_ids
from crowd.graph.bulk import read_table
from crowd.graph.moment import frozen
from crowd.labelling.models import Question
from crowd.projects.models import Project
from crowd.web.kept import kept
from dialoguegraph.agreement import Report, measure
from dialoguegraph.agreement.act_statistics import ActStatistics, describe_acts
from dialoguegraph.agreement.tables import Table, report_tables, statistics_tables
from dialoguegraph.forest import Forest, parent_rows

SHAPE = pa.schema({"id": pa.int64(), "parent_id": pa.int64(), "can_end": pa.bool_()})


def measure_project(project: Project, question: str = Question.ACT) -> Report:
    """The report on one question, with raters under their pseudonyms."""
    answers, workers, topics = _report_sources(project, question)
    with frozen():
        rows = read_table(answers, LABELS.append(pa.field("topic", pa.int64())))
        names = {"worker": name_ids(rows["worker"], workers), "topic": name_ids(rows["topic"], topics)}
        report = measure(pa.table({"task": rows["task"], "label": rows["label"], **names}))
        keys = dict(project.utterances.filter(pk__in=report["most_disputed"]).values_list("pk", "key"))
    return {**report, "most_disputed": [keys[int(task)] for task in report["most_disputed"]]}


def current_report(project: Project, question: str = Question.ACT) -> Report:
    """The same for a process that is asked often."""
    return kept(project, question, _report_sources(project, question), lambda: measure_project(project, question))


def act_statistics(project: Project) -> ActStatistics:
    """How the consensus acts are used, rulings applied."""
    shape = project.utterances.live().values_list(*SHAPE.names)

    def describe() -> ActStatistics:
        agreed = consensus_acts(project)
        # With no acts, the size of the corpus should cost nothing.
        rows = read_table(shape if agreed.num_rows else shape.none(), SHAPE)
        parents = parent_rows(rows["id"], rows["parent_id"])
        acts = agreed["act"].take(pc.index_in(rows["id"], agreed["utterance_id"]))
        return describe_acts(acts, parents, Forest(rows, parents).ends)

    sources = [shape, label_rows(project, Question.ACT), project.rulings.values_list("utterance_id", "act")]
    return kept(project, "statistics", sources, describe)


def all_tables(project: Project, question: str, report: Report) -> list[Table]:
    """What a download holds."""
    if question != Question.ACT:
        return report_tables(report, "Answer")
    return report_tables(report, "Act") + statistics_tables(act_statistics(project))


def _report_sources(project: Project, question: str) -> list[QuerySet]:
    return [
        answers_to(project, question).values_list(*COLUMNS, "utterance__topic_id"),
        project.workers.values_list("pk", "pseudonym"),
        project.topics.values_list("pk", "name"),
    ]
