"""The admin API about how people join, what they must pass first, and what they say when they leave."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from crowd.api.serializers import Strict
from crowd.api.views import ProjectView
from crowd.recruiting.codes import check_codes
from crowd.recruiting.consent import publish_consent
from crowd.recruiting.entrances import change_entrance, entrance_url, open_entrances
from crowd.recruiting.feedback import feedback_results
from crowd.recruiting.models import ConsentText, Entrance
from crowd.recruiting.qualification import qualification_of, set_qualification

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


class NewConsentSerializer(Strict):
    text = serializers.CharField(allow_blank=True, help_text="Empty asks for no consent.")


class ConsentTextSerializer(serializers.ModelSerializer):
    class Meta:
        model = ConsentText
        fields = ["version", "text", "created_at"]


class ConsentSerializer(serializers.Serializer):
    version = serializers.IntegerField(help_text="The one in force, or 0 for none.")
    texts = ConsentTextSerializer(many=True)


class QuestionSerializer(Strict):
    prompt = serializers.CharField()
    choices = serializers.ListField(child=serializers.CharField())
    answer = serializers.CharField()


class QualificationSerializer(Strict):
    questions = QuestionSerializer(many=True, help_text="None means no test.")
    pass_mark = serializers.IntegerField(default=None, allow_null=True, help_text="By default, all of them.")


class FeedbackAnswerSerializer(serializers.Serializer):
    worker = serializers.CharField(source="worker.pseudonym")
    interest = serializers.IntegerField()
    comment = serializers.CharField()


class FeedbackSerializer(serializers.Serializer):
    mean = serializers.FloatField(allow_null=True)
    counts = serializers.DictField(child=serializers.IntegerField())
    answers = FeedbackAnswerSerializer(many=True)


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


class Consent(ProjectView):
    @extend_schema(responses=ConsentSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """Every version of the consent text."""
        texts = self.project.consent_texts.order_by("version")
        return Response(ConsentSerializer({"version": self.project.consent_version, "texts": texts}).data)

    @extend_schema(request=NewConsentSerializer, responses=ConsentSerializer)
    def put(self, request: Request, slug: str) -> Response:
        """Publish a consent text, which every worker must accept before their next task."""
        publish_consent(self.project, **self.parse(NewConsentSerializer))
        return self.get(request, slug)


class QualificationTest(ProjectView):
    @extend_schema(responses=QualificationSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The qualification test."""
        return Response(QualificationSerializer(qualification_of(self.project) or {"questions": []}).data)

    @extend_schema(request=QualificationSerializer, responses=QualificationSerializer)
    def put(self, request: Request, slug: str) -> Response:
        """Require a multiple-choice test before the first task."""
        set_qualification(self.project, **self.parse(QualificationSerializer))
        return self.get(request, slug)


class FeedbackResults(ProjectView):
    @extend_schema(responses=FeedbackSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The exit questionnaire's answers. Interest runs from 1, very dull, to 5, very interesting."""
        return Response(FeedbackSerializer(feedback_results(self.project)).data)
