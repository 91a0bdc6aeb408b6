"""Pay in the admin API. Every amount is an integer in the currency's minor unit."""

from dataclasses import asdict

from django.http.response import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from crowd.api.serializers import Strict
from crowd.api.views import ProjectView
from crowd.pay.costs import count_costs
from crowd.pay.files import payout_file, tasks_file
from crowd.pay.ledger import balances, grant_bonus, withhold
from crowd.pay.models import Payout
from crowd.pay.money import MAX_AMOUNT
from crowd.pay.payouts import amounts, create_payout


class BonusSerializer(Strict):
    amount = serializers.IntegerField(max_value=MAX_AMOUNT)
    note = serializers.CharField(required=False, allow_blank=True)


class WithholdingSerializer(Strict):
    amount = serializers.IntegerField(required=False, help_text="By default, all that is unpaid.")
    note = serializers.CharField(help_text="The reason, which the worker sees.")


class AmountSerializer(serializers.Serializer):
    worker = serializers.CharField()
    amount = serializers.IntegerField()


class PayoutSerializer(serializers.Serializer):
    id = serializers.IntegerField(allow_null=True, help_text="Null when nothing was owed.")
    created_at = serializers.DateTimeField(allow_null=True)
    amounts = AmountSerializer(many=True)


def _present(payout: Payout | None) -> dict[str, object]:
    return {"id": payout and payout.pk, "created_at": payout and payout.created_at, "amounts": amounts(payout)}


class Pay(ProjectView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, slug: str) -> Response:
        """The cost estimate, the hourly rates, the cost of a dialogue and each worker's balance."""
        costs = count_costs(self.project)
        people = (
            balances(self.project).exclude(earned=0).order_by("pk").values("pseudonym", "earned", "paid_out", "owed")
        )
        return Response(
            {
                "currency": self.project.currency,
                **asdict(costs),
                "efforts": [{**asdict(effort), "hourly_rate": effort.hourly_rate} for effort in costs.efforts],
                "balances": [{"worker": person.pop("pseudonym"), **person} for person in people],
            }
        )


class Payouts(ProjectView):
    @extend_schema(responses=PayoutSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        return Response([_present(payout) for payout in self.project.payouts.order_by("pk")])

    @extend_schema(request=None, responses=PayoutSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Freeze what is owed."""
        return Response(_present(create_payout(self.project)))


class PayoutFile(ProjectView):
    @extend_schema(responses=OpenApiTypes.BINARY, operation_id="projects_payouts_file")
    def get(self, request: Request, slug: str, payout_id: int, extension: str) -> HttpResponseBase:
        """A payout as csv, xlsx, jsonl or parquet, or as `prolific` bulk bonuses."""
        return payout_file(self.project.payouts.get(pk=payout_id), extension)


class TasksFile(ProjectView):
    @extend_schema(responses=OpenApiTypes.BINARY)
    def get(self, request: Request, slug: str, extension: str) -> HttpResponseBase:
        """A row for each task, as csv, xlsx, jsonl or parquet."""
        return tasks_file(self.project, extension)


class Bonus(ProjectView):
    @extend_schema(request=BonusSerializer, responses=AmountSerializer)
    def post(self, request: Request, slug: str, pseudonym: str) -> Response:
        entry = grant_bonus(self.project.workers.get(pseudonym=pseudonym), **self.parse(BonusSerializer))
        return Response({"worker": pseudonym, "amount": entry.amount})


class Withholding(ProjectView):
    @extend_schema(request=WithholdingSerializer, responses=AmountSerializer)
    def post(self, request: Request, slug: str, pseudonym: str) -> Response:
        entry = withhold(self.project.workers.get(pseudonym=pseudonym), **self.parse(WithholdingSerializer))
        return Response({"worker": pseudonym, "amount": entry.amount})
