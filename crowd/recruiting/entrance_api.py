"""The admin API about how people join by themselves: open links, Prolific and one-use links."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from crowd.api.serializers import Strict
from crowd.api.views import ProjectView
from crowd.recruiting.codes import check_codes
from crowd.recruiting.entrances import change_entrance, entrance_url, open_entrances
from crowd.recruiting.models import Entrance

ENTRANCE_TERMS = ["kind", "role", "judges", "max_joins", "completion_code", "no_work_code", "min_tasks"]


class NewEntrancesSerializer(Strict, serializers.ModelSerializer):
    count = serializers.IntegerField(default=1, help_text="How many one-use links to make.")

    class Meta:
        model = Entrance
        fields = [*ENTRANCE_TERMS, "count"]


class EntranceChangeSerializer(Strict, serializers.ModelSerializer):
    class Meta:
        model = Entrance
        fields = ["max_joins", "closed"]


class EntranceSerializer(serializers.ModelSerializer):
    url = serializers.SerializerMethodField()

    class Meta:
        model = Entrance
        fields = ["id", "url", *ENTRANCE_TERMS, "joins", "closed"]

    def get_url(self, entrance: Entrance) -> str:
        return entrance_url(entrance)


class CodesSerializer(Strict):
    codes = serializers.ListField(child=serializers.CharField(allow_blank=True, allow_null=True))


class CheckedCodeSerializer(serializers.Serializer):
    code = serializers.CharField()
    status = serializers.CharField(help_text="valid, unknown or reused")
    worker = serializers.CharField(allow_null=True)
    tasks = serializers.IntegerField(allow_null=True)
    blocked = serializers.BooleanField(allow_null=True)


class Entrances(ProjectView):
    @extend_schema(responses=EntranceSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The open links, Prolific studies and one-use links."""
        return Response(EntranceSerializer(self.project.entrances.order_by("pk"), many=True).data)

    @extend_schema(request=NewEntrancesSerializer, responses=EntranceSerializer(many=True))
    def post(self, request: Request, slug: str) -> Response:
        """Make an open link, a Prolific study's link, or some one-use links."""
        made = open_entrances(self.project, **self.parse(NewEntrancesSerializer))
        return Response(EntranceSerializer(made, many=True).data)


class OneEntrance(ProjectView):
    @extend_schema(request=EntranceChangeSerializer, responses=EntranceSerializer)
    def patch(self, request: Request, slug: str, entrance_id: int) -> Response:
        """Close or reopen a link, or move its cap."""
        entrance = self.project.entrances.get(pk=entrance_id)
        change_entrance(entrance, **self.parse(EntranceChangeSerializer))
        return Response(EntranceSerializer(entrance).data)


class CodeCheck(ProjectView):
    @extend_schema(request=CodesSerializer, responses=CheckedCodeSerializer(many=True))
    def post(self, request: Request, slug: str) -> Response:
        """Check the completion codes of one-use links, in the order that they were handed in. It changes nothing."""
        checked = check_codes(self.project, self.parse(CodesSerializer)["codes"])
        return Response(CheckedCodeSerializer(checked, many=True).data)
