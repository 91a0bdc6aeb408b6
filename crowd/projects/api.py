from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response

from crowd.accounts.admins import projects_of
from crowd.api.serializers import Strict
from crowd.api.views import AdminView, ProjectView
from crowd.projects.models import AMOUNTS, Project
from crowd.projects.setup import blank_project, change_project, create_project
from crowd.projects.starters import LANGUAGES, add_starters
from crowd.projects.terms import PLAIN, fields_from, terms_of
from crowd.writing.openers import add_openers


def amount(**options: Any) -> serializers.DecimalField:
    return serializers.DecimalField(None, None, required=False, help_text="In major units.", **options)


class OwnActSerializer(Strict):
    name = serializers.CharField()
    title = serializers.CharField(required=False, allow_blank=True)
    definition = serializers.CharField(required=False, allow_blank=True)
    example = serializers.CharField(required=False, allow_blank=True)


class SettingsSerializer(Strict, serializers.ModelSerializer):
    slug = serializers.SlugField(required=False)
    depth = serializers.IntegerField(required=False)
    branching = serializers.ListField(
        child=serializers.IntegerField(), required=False, min_length=1, help_text="One number, or one per turn."
    )
    own_acts = serializers.ListField(child=OwnActSerializer(), required=False)
    pay_write = amount()
    pay_label = amount()
    pay_review = amount()
    pay_rating = amount()
    pay_chat = amount()
    max_spend = amount(allow_null=True)

    class Meta:
        model = Project
        fields = ["slug", *PLAIN, *AMOUNTS, "depth", "branching", "own_acts", "word_list"]


class NewProjectSerializer(SettingsSerializer):
    slug = serializers.SlugField()


class OpenerSerializer(serializers.Serializer):
    id = serializers.CharField(read_only=True, source="key")
    topic = serializers.CharField(source="topic__name")
    opener = serializers.CharField(source="text")
    removed = serializers.BooleanField(read_only=True, source="hidden")


class NewTopicsSerializer(Strict):
    topics = OpenerSerializer(many=True)


class StartersSerializer(Strict):
    topics = serializers.ListField(child=serializers.CharField(), required=False, help_text="All fifty if left out.")
    language = serializers.ChoiceField(list(LANGUAGES), required=False)


class AddedSerializer(serializers.Serializer):
    added = serializers.IntegerField()


def present(project: Project) -> dict[str, Any]:
    return SettingsSerializer(terms_of(project)).data


class Projects(AdminView):
    @extend_schema(operation_id="projects_list", responses=SettingsSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The projects that this admin runs."""
        return Response([present(project) for project in projects_of(self.admin).order_by("pk")])

    @extend_schema(request=NewProjectSerializer, responses=SettingsSerializer)
    def post(self, request: Request) -> Response:
        """Create a project. Only the owner may."""
        if not self.admin.is_owner:
            raise PermissionDenied("Only the owner can create projects.")
        return Response(present(create_project(**fields_from(self.parse(NewProjectSerializer), blank_project()))))


class Settings(ProjectView):
    @extend_schema(responses=SettingsSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The project's settings."""
        return Response(present(self.project))

    @extend_schema(request=SettingsSerializer, responses=SettingsSerializer)
    def patch(self, request: Request, slug: str) -> Response:
        """Change some settings. `state` pauses the project, winds it down or opens it."""
        fields = fields_from(self.parse(SettingsSerializer), self.project)
        return Response(present(change_project(self.project, **fields)))


class Topics(ProjectView):
    @extend_schema(responses=OpenerSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Every opener, with its topic."""
        openers = self.project.utterances.openers().order_by("pk").values("key", "topic__name", "text", "hidden")
        return Response(OpenerSerializer(openers, many=True).data)

    @extend_schema(request=NewTopicsSerializer, responses=AddedSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Start a tree for each topic and opener that the project lacks."""
        rows = [(row["topic__name"], row["text"]) for row in self.parse(NewTopicsSerializer)["topics"]]
        return Response({"added": add_openers(self.project, rows)})


class Starters(ProjectView):
    @extend_schema(request=StartersSerializer, responses=AddedSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Add model-written starter topics, by default in the project's language."""
        return Response({"added": add_starters(self.project, **self.parse(StartersSerializer))})
