"""The admin API about workers."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from crowd.accounts.links import INVITED_ROLES, invite
from crowd.accounts.models import Worker
from crowd.api.serializers import Strict
from crowd.api.views import ProjectView
from crowd.recruiting.erasure import erase_worker, find_traces
from crowd.recruiting.workers import CHANGEABLE, change_worker, present_invitation, renew_link, revoke_links, roster
from dialoguegraph.errors import Unavailable


class InviteSerializer(Strict):
    role = serializers.ChoiceField(INVITED_ROLES)
    count = serializers.IntegerField(default=1)
    judges = serializers.BooleanField(default=False)


class InvitationSerializer(serializers.Serializer):
    worker = serializers.CharField()
    url = serializers.URLField()
    token = serializers.CharField()


class WorkerChangeSerializer(Strict, serializers.ModelSerializer):
    class Meta:
        model = Worker
        fields = CHANGEABLE


class WorkerSerializer(serializers.ModelSerializer):
    worker = serializers.CharField(source="pseudonym")
    has_link = serializers.BooleanField()
    erased = serializers.BooleanField()

    class Meta:
        model = Worker
        fields = [
            *("worker", "role", *CHANGEABLE, "consent_version", "has_link", "erased"),
            *("answered", "earned", "created_at", "last_answer_at"),
        ]


class EraseSerializer(Strict):
    erase_text = serializers.BooleanField(help_text="Whether to overwrite what they wrote as well.")


class TracesSerializer(serializers.Serializer):
    erased = serializers.BooleanField()
    utterances = serializers.IntegerField(help_text="How many of their texts the database holds.")
    chats = serializers.IntegerField(help_text="How many of their chats with models it holds.")
    unpaid = serializers.IntegerField(help_text="What is in no payout yet, in minor units.")
    snapshots = serializers.ListField(child=serializers.CharField())
    models = serializers.ListField(child=serializers.CharField())
    backups = serializers.ListField(child=serializers.CharField(), help_text="Paths on the server.")
    moved_backups = serializers.IntegerField(help_text="Further backups, no longer where they were saved.")
    temporary_files = serializers.IntegerField(help_text="Uploads and prepared exports, which erasing deletes.")


class Invitations(ProjectView):
    @extend_schema(request=InviteSerializer, responses=InvitationSerializer(many=True))
    def post(self, request: Request, slug: str) -> Response:
        """Make a personal link for each of some new workers. A link cannot be fetched again."""
        return Response([present_invitation(each) for each in invite(self.project, **self.parse(InviteSerializer))])


class Workers(ProjectView):
    @extend_schema(operation_id="projects_workers_list", responses=WorkerSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Everyone in the project. `earned` is in minor units."""
        return Response(WorkerSerializer(roster(self.project).order_by("pk"), many=True).data)


class WorkerView(ProjectView):
    def find_worker(self) -> Worker:
        return roster(self.project).get(pseudonym=self.kwargs["pseudonym"])


class OneWorker(WorkerView):
    @extend_schema(responses=WorkerSerializer)
    def get(self, request: Request, slug: str, pseudonym: str) -> Response:
        """One worker."""
        return Response(WorkerSerializer(self.find_worker()).data)

    @extend_schema(request=WorkerChangeSerializer, responses=WorkerSerializer)
    def patch(self, request: Request, slug: str, pseudonym: str) -> Response:
        """Block or cap a worker, let them judge, or set their test result. A null result lets them take it again."""
        change_worker(self.find_worker(), **self.parse(WorkerChangeSerializer))
        return self.get(request, slug, pseudonym)


class WorkerLink(WorkerView):
    @extend_schema(request=None, responses=InvitationSerializer)
    def post(self, request: Request, slug: str, pseudonym: str) -> Response:
        """Replace the worker's links with a new one."""
        return Response(present_invitation(renew_link(self.find_worker())))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, pseudonym: str) -> Response:
        """Revoke the worker's links."""
        revoke_links(self.find_worker())
        return Response(status=204)


class WorkerErasure(WorkerView):
    @extend_schema(responses=TracesSerializer)
    def get(self, request: Request, slug: str, pseudonym: str) -> Response:
        """Where the worker's text is held."""
        return Response(TracesSerializer(find_traces(self.find_worker())).data)

    @extend_schema(request=EraseSerializer, responses=TracesSerializer)
    def post(self, request: Request, slug: str, pseudonym: str) -> Response:
        """Erase the worker for good, and list the snapshots, models and backups that still hold them."""
        erase_worker(self.find_worker(), **self.parse(EraseSerializer))
        try:
            return self.get(request, slug, pseudonym)
        except Unavailable as error:
            raise Unavailable(f"{pseudonym} is erased, but the copies that hold them are unknown. {error}") from error
