"""The exit questionnaire in the admin API."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from crowd.api.views import ProjectView
from crowd.recruiting.feedback import feedback_results


class FeedbackAnswerSerializer(serializers.Serializer):
    worker = serializers.CharField(source="worker.pseudonym")
    interest = serializers.IntegerField()
    comment = serializers.CharField()


class FeedbackSerializer(serializers.Serializer):
    mean = serializers.FloatField(allow_null=True)
    counts = serializers.DictField(child=serializers.IntegerField())
    answers = FeedbackAnswerSerializer(many=True)


class FeedbackResults(ProjectView):
    @extend_schema(responses=FeedbackSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The exit questionnaire's answers. Interest runs from 1, very dull, to 5, very interesting."""
        return Response(FeedbackSerializer(feedback_results(self.project)).data)
