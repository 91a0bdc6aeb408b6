"""Moderation in the admin API."""

from dataclasses import asdict

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from crowd.api.serializers import Strict
from crowd.api.views import ProjectView
from crowd.quality import moderation
from crowd.quality.models import Flag
from crowd.quality.standings import count_standings


class QueueFilter(serializers.Serializer):
    reason = serializers.ChoiceField(Flag.Reason.choices, required=False)
    worker = serializers.CharField(required=False)


class FlagSerializer(serializers.ModelSerializer):
    class Meta:
        model = Flag
        fields = ["reason", "detail", "created_at"]


class FlaggedUtterance(serializers.Serializer):
    id = serializers.CharField(source="key")
    text = serializers.CharField()
    replies_to = serializers.CharField(source="parent.text", allow_null=True)
    author = serializers.CharField(source="author.pseudonym", allow_null=True)
    flags = FlagSerializer(many=True)


class DecisionSerializer(Strict):
    decision = serializers.ChoiceField(moderation.DECISIONS)
    ids = serializers.ListField(child=serializers.CharField(), max_length=10_000)


class AffectedSerializer(serializers.Serializer):
    utterances = serializers.IntegerField()
    judgments = serializers.IntegerField()
    not_restored = serializers.IntegerField()


class Queue(ProjectView):
    @extend_schema(parameters=[QueueFilter], responses=FlaggedUtterance(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The 50 flagged utterances that have waited longest. Decide on them to get the next."""
        return Response(FlaggedUtterance(moderation.flagged(self.project, **self.parse(QueueFilter)), many=True).data)

    @extend_schema(request=DecisionSerializer, responses=AffectedSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Keep flagged utterances, or remove or restore any with their subtrees."""
        asked = self.parse(DecisionSerializer)
        return Response(moderation.decide(self.project, asked["decision"], asked["ids"])._asdict())


class Standings(ProjectView):
    @extend_schema(responses={200: {"type": "array", "items": {"type": "object"}}})
    def get(self, request: Request, slug: str) -> Response:
        """Each worker's volume, speed, flags, gold accuracy and agreement, the most flagged first."""
        return Response([asdict(row) for row in count_standings(self.project)])


class AllWork(ProjectView):
    @extend_schema(request=None, responses=AffectedSerializer)
    def post(self, request: Request, slug: str, pseudonym: str, decision: str) -> Response:
        """Remove or restore all of a worker's work. Their pay does not change."""
        return Response(moderation.WORK_DECISIONS[decision](self.project.workers.get(pseudonym=pseudonym))._asdict())
