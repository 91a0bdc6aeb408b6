"""The consent text and the qualification test in the admin API."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from crowd.api.serializers import Strict
from crowd.api.views import ProjectView
from crowd.recruiting.consent import publish_consent
from crowd.recruiting.models import ConsentText
from crowd.recruiting.qualification import qualification_of, set_qualification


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
