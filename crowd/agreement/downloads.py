"""The files that the page and the API both offer."""

from django.http import StreamingHttpResponse

from crowd.agreement.consensus import consensus_table
from crowd.agreement.reports import all_tables, current_report
from crowd.exports.downloads import download, table_download
from crowd.projects.models import Project
from dialoguegraph.agreement.latex import to_latex
from dialoguegraph.agreement.tables import long_form


def download_file(project: Project, question: str, name: str) -> StreamingHttpResponse:
    """`name` is report.csv, report.tex or consensus.csv."""
    filename = f"{project.slug}-{question}-{name}"
    if name == "consensus.csv":
        return table_download(consensus_table(project, question), filename)
    tables = all_tables(project, question, current_report(project, question))
    if name == "report.tex":
        return download(to_latex(tables).encode(), filename)
    return table_download(long_form(tables), filename)
