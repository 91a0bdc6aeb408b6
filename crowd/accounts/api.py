from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from crowd.accounts.team import add_admin, remove_admin, team_of
from crowd.api.views import ProjectView


class AdminSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=200)


class AddedAdminSerializer(AdminSerializer):
    url = serializers.URLField(help_text="Their sign-in link, which works once.")


class Admins(ProjectView):
    @extend_schema(responses=AdminSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Who runs the project besides the owner."""
        return Response(AdminSerializer(team_of(self.project), many=True).data)

    @extend_schema(request=AdminSerializer, responses=AddedAdminSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Add an admin to the project."""
        admin, url = add_admin(self.project, self.parse(AdminSerializer)["name"], by=self.admin)
        return Response({**AdminSerializer(admin).data, "url": url})


class OneAdmin(ProjectView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, admin_id: int) -> Response:
        """Take the project away from an admin."""
        remove_admin(self.project, team_of(self.project).get(pk=admin_id))
        return Response(status=204)
