"""Labelling, agreement, rulings and gold items in the admin API."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from crowd.agreement import schema
from crowd.agreement.progress import judging_progress
from crowd.agreement.raters import rater_figures
from crowd.agreement.rulings import rule, upload_gold, withdraw_ruling
from crowd.api.views import ProjectView
from crowd.graph.models import Utterance
from crowd.labelling.offers import open_judging

if TYPE_CHECKING:
    from crowd.agreement.disputes import Dispute


@extend_schema(tags=["agreement"])
class AgreementView(ProjectView):
    pass


class Judging(AgreementView):
    @extend_schema(responses=schema.JudgingProgress(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """How far labelling and peer review have come."""
        return Response([asdict(progress) for progress in judging_progress(self.project)])

    @extend_schema(request=schema.OpenJudging, responses=schema.JudgingOpened)
    def post(self, request: Request, slug: str) -> Response:
        """Offer the complete dialogues not yet offered, or a sample of them, for labelling or review."""
        return Response(open_judging(self.project, **self.parse(schema.OpenJudging))._asdict())


class Report(AgreementView):
    @extend_schema(parameters=[schema.QuestionQuery], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, slug: str) -> Response:
        """The agreement report, as `agreement --json` prints it."""
        from crowd.agreement.reports import current_report

        return Response(current_report(self.project, **self.parse(schema.QuestionQuery)))


class Download(AgreementView):
    @extend_schema(parameters=[schema.QuestionQuery], responses={(200, "application/octet-stream"): bytes})
    def get(self, request: Request, slug: str, name: str) -> Any:
        """The report as CSV or LaTeX, or the consensus as CSV."""
        from crowd.agreement.downloads import download_file

        return download_file(self.project, self.parse(schema.QuestionQuery)["question"], name)


class Statistics(AgreementView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, slug: str) -> Response:
        """The frequency of each act, the transitions between acts, and the figures on switching context."""
        from crowd.agreement.reports import act_statistics

        return Response(act_statistics(self.project))


class Raters(AgreementView):
    @extend_schema(responses=schema.RaterFigures(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Each rater's agreement with the others and accuracy on gold items."""
        return Response([asdict(figures) for figures in rater_figures(self.project).values()])


class DisputeList(AgreementView):
    @extend_schema(parameters=[schema.DisputeQuery], responses=schema.DisputePage)
    def get(self, request: Request, slug: str) -> Response:
        """The utterances on which raters differ, the most disputed first."""
        from crowd.agreement.disputes import Disputes

        query = self.parse(schema.DisputeQuery)
        ranked = Disputes(self.project, query["question"])
        part = ranked[query["offset"] : query["offset"] + query["limit"]]
        return Response({"count": len(ranked), "results": [_present_dispute(dispute) for dispute in part]})


class Rulings(AgreementView):
    @extend_schema(responses=schema.ActRuling(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """All rulings, gold items included."""
        rows = self.project.rulings.order_by("pk").values_list("utterance__key", "act", "gold")
        return Response([{"task": task, "label": act, "gold": gold} for task, act, gold in rows])

    @extend_schema(request=schema.ActRuling, responses=schema.ActRuling)
    def post(self, request: Request, slug: str) -> Response:
        """Set an utterance's act, in place of the consensus and of any earlier ruling."""
        asked = self.parse(schema.ActRuling)
        rule(self.project, asked["task"], asked["label"], asked["gold"])
        return Response(asked)


class Withdrawal(AgreementView):
    @extend_schema(request=schema.RuledTask, responses=schema.RuledTask)
    def post(self, request: Request, slug: str) -> Response:
        """Withdraw the ruling on an utterance, if it has one."""
        asked = self.parse(schema.RuledTask)
        withdraw_ruling(self.project, asked["task"])
        return Response(asked)


class Gold(AgreementView):
    parser_classes = [MultiPartParser]

    @extend_schema(request=schema.GoldFile, responses=schema.GoldSet)
    def post(self, request: Request, slug: str) -> Response:
        """Set gold items from a table with the columns task and label."""
        return Response({"items": upload_gold(self.project, self.parse(schema.GoldFile)["file"])})


def _present_dispute(dispute: "Dispute") -> dict[str, Any]:
    return {
        "utterance": _present_turn(dispute.utterance),
        "before": [_present_turn(turn) for turn in dispute.context],
        "votes": dispute.votes,
        "consensus": dispute.consensus,
        "ruling": dispute.ruling.act if dispute.ruling else None,
    }


def _present_turn(utterance: Utterance) -> dict[str, str]:
    return {"id": utterance.key, "speaker": utterance.speaker, "text": utterance.text}
