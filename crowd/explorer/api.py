"""Search and corpus statistics in the admin API."""

from dataclasses import asdict

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from crowd.api.views import ProjectView
from crowd.explorer.corpus import count_statistics
from crowd.explorer.search import search


class SearchQuery(serializers.Serializer):
    q = serializers.CharField(help_text="The text to find, in any letter case.")
    topic = serializers.CharField(required=False, help_text="A topic's name.")
    after = serializers.IntegerField(default=0, min_value=0, max_value=2**62, help_text="The last page's `next`.")


class FoundUtterance(serializers.Serializer):
    id = serializers.CharField(source="key")
    parent_id = serializers.CharField(source="parent.key", allow_null=True)
    topic = serializers.CharField(source="topic.name", allow_null=True)
    author = serializers.CharField(source="author.pseudonym", allow_null=True)
    speaker = serializers.CharField()
    text = serializers.CharField()
    depth = serializers.IntegerField()
    split = serializers.CharField()
    removed = serializers.BooleanField()
    hidden = serializers.BooleanField()


class FoundPage(serializers.Serializer):
    utterances = FoundUtterance(many=True)
    next = serializers.IntegerField(allow_null=True)


class Search(ProjectView):
    @extend_schema(parameters=[SearchQuery], responses=FoundPage)
    def get(self, request: Request, slug: str) -> Response:
        """The utterances that contain some text, oldest first and 50 at a time."""
        asked = self.parse(SearchQuery)
        topic = self.project.topics.get(name=asked["topic"]) if "topic" in asked else None
        return Response(FoundPage(search(self.project, asked["q"], topic, asked["after"])).data)


class CorpusStatistics(ProjectView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, slug: str) -> Response:
        """Sizes, depth, branching, lengths and Distinct-1/2 of the live utterances."""
        return Response(asdict(count_statistics(self.project)))
