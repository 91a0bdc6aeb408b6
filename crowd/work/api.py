"""The worker API. The workers' pages are a client of it."""

from collections.abc import Mapping
from typing import Any, cast

import orjson
from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import NotFound, ParseError, PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from crowd.accounts.admission import BARRIERS
from crowd.accounts.models import Link
from crowd.api.auth import WorkerTokenAuthentication
from crowd.pay.money import format_money
from crowd.quality.flags import report_utterance
from crowd.work import schema
from crowd.work.offers import Offer
from crowd.work.tasks import answer_task, next_task, skip_task


@extend_schema(tags=["worker"])
class WorkerView(APIView):
    authentication_classes = [WorkerTokenAuthentication]

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.link = cast(Link, request.auth)
        self.worker = self.link.worker
        if self.worker.blocked:
            raise PermissionDenied(BARRIERS["blocked"], "blocked")

    @property
    def body(self) -> Mapping[str, Any]:
        if not isinstance(self.request.data, Mapping):
            raise ParseError("The body must be a JSON object.")
        return self.request.data

    def present(self, offer: Offer, **more: object) -> HttpResponse:
        earned = self.link.shown_earnings(offer.earned)
        earned_text = format_money(earned, self.worker.project.currency)
        reply = {**more, "task": offer.task, "reason": offer.reason, "earned": earned, "earned_text": earned_text}
        # Nearly every request ends here, and DRF's rendering costs several times as much.
        return HttpResponse(orjson.dumps(reply, option=orjson.OPT_UTC_Z), "application/json")


class Next(WorkerView):
    @extend_schema(request=schema.NextRequest, responses=schema.TaskOffer)
    def post(self, request: Request, slug: str) -> HttpResponse:
        """The task that the worker holds, or else a new one."""
        if slug != self.worker.project.slug:
            raise NotFound
        offer = next_task(self.worker, self.body.get("kind"))
        if (step := offer.reason) and step in BARRIERS:
            raise PermissionDenied(BARRIERS[step], step)
        return self.present(offer)


class Answer(WorkerView):
    @extend_schema(request=schema.ANSWER, responses=schema.AnswerReceipt)
    def post(self, request: Request, task_id: int) -> HttpResponse:
        """Answer a task and get the next. Sending it again is safe."""
        receipt, kind = answer_task(self.worker, task_id, self.body)
        offer = next_task(self.worker, kind, receipt.standing)
        return self.present(offer, outcome=receipt.outcome, paid=receipt.paid, repeated=receipt.repeated)


class Skip(WorkerView):
    @extend_schema(request=None, responses=schema.TaskOffer)
    def post(self, request: Request, task_id: int) -> HttpResponse:
        """Hand a task back for good and get the next."""
        return self.present(next_task(self.worker, skip_task(self.worker, task_id)))


class Report(WorkerView):
    @extend_schema(request=schema.UtteranceReport, responses={200: {"type": "object"}})
    def post(self, request: Request, task_id: int) -> Response:
        """Flag an utterance of the task's dialogue for the admin. The task stays held."""
        report_utterance(self.worker, task_id, self.body.get("utterance"), self.body.get("note", ""))
        return Response({})
