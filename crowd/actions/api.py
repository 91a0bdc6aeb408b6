from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from crowd.actions.models import Action
from crowd.actions.reading import find_actions
from crowd.api.views import AdminView, ProjectView
from crowd.projects.models import Project


class ActionQuery(serializers.Serializer):
    subject = serializers.ChoiceField(Action.Subject.choices, required=False)
    search = serializers.CharField(required=False, allow_blank=True, help_text="In the text or the admin's name.")
    before = serializers.IntegerField(min_value=1, required=False, help_text="The last id of the page before.")
    limit = serializers.IntegerField(min_value=1, max_value=1000, default=100)


class ActionSerializer(serializers.ModelSerializer):
    project = serializers.CharField(source="project.slug", allow_null=True)

    class Meta:
        model = Action
        fields = ["id", "created_at", "admin", "via", "project", "subject", "text"]


def _list(view: AdminView, project: Project | None) -> Response:
    query = view.parse(ActionQuery)
    actions = find_actions(view.admin, project, query.get("subject", ""), query.get("search", ""))
    if "before" in query:
        actions = actions.filter(pk__lt=query["before"])
    return Response(ActionSerializer(actions[: query["limit"]], many=True).data)


class AllActions(AdminView):
    @extend_schema(parameters=[ActionQuery], responses=ActionSerializer(many=True))
    def get(self, request: Request) -> Response:
        """What admins did in this admin's projects, newest first. The owner also gets what concerns no project."""
        return _list(self, None)


class ProjectActions(ProjectView):
    @extend_schema(parameters=[ActionQuery], responses=ActionSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """What admins did in the project, newest first."""
        return _list(self, self.project)
