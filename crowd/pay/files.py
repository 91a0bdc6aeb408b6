"""The files that the pay page and the API both send."""

from collections.abc import Collection

from django.http import Http404, StreamingHttpResponse

from crowd.exports.downloads import download, table_download
from crowd.pay.models import Payout
from crowd.pay.payouts import payout_table, prolific_bonuses
from crowd.projects.models import Project
from crowd.work.records import task_record
from dialoguegraph.errors import Refused
from dialoguegraph.writing.catalogue import TABLE_FORMATS


def payout_file(payout: Payout, extension: str) -> StreamingHttpResponse:
    """`extension` is a table format, or `prolific`."""
    _check_format(extension, [*TABLE_FORMATS, "prolific"])
    name = f"{payout.project.slug}-payout-{payout.pk}"
    if extension != "prolific":
        return table_download(payout_table(payout), f"{name}.{extension}")
    bonuses = prolific_bonuses(payout)
    if not bonuses:
        raise Refused("Nobody in this payout came from Prolific.")
    return download(bonuses, f"{name}-prolific.txt")


def tasks_file(project: Project, extension: str) -> StreamingHttpResponse:
    _check_format(extension, TABLE_FORMATS)
    return download(task_record(project, extension), f"{project.slug}-tasks.{extension}")


def _check_format(extension: str, known: Collection[str]) -> None:
    if extension not in known:
        raise Http404
