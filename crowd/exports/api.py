"""Exports and snapshots in the admin API."""

from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from crowd.api.serializers import Strict
from crowd.api.views import ProjectView
from crowd.exports.exporting import export_download
from crowd.exports.models import Snapshot
from crowd.exports.prepared import prepared_download, start_preparing
from crowd.exports.snapshots import delete_snapshot, snapshot_download, take_snapshot
from dialoguegraph.splits import SPLITS
from dialoguegraph.writing.catalogue import KINDS, Export

FILE = {(200, "application/octet-stream"): OpenApiTypes.BINARY}


class ExportQuery(Strict):
    format = serializers.CharField(required=False, help_text="For a table: jsonl (the default), parquet, csv or xlsx.")
    split = serializers.ChoiceField(SPLITS, required=False)
    topic = serializers.CharField(required=False, trim_whitespace=False)
    seed = serializers.IntegerField(required=False, min_value=0)


class SnapshotRequestSerializer(Strict):
    name = serializers.CharField(required=False, allow_blank=True)


class SnapshotSerializer(serializers.ModelSerializer):
    counts = serializers.DictField(child=serializers.IntegerField())

    class Meta:
        model = Snapshot
        fields = ["id", "name", "created_at", "size", "counts"]


class ExportFile(ProjectView):
    @extend_schema(
        summary="Download an export",
        parameters=[OpenApiParameter("kind", str, "path", enum=list(KINDS)), ExportQuery],
        responses=FILE,
    )
    def get(self, request: Request, slug: str, kind: str) -> StreamingHttpResponse:
        export = Export(kind, **self.parse(ExportQuery))
        errand = start_preparing(self.project, export)
        return prepared_download(errand) if errand else export_download(self.project, export)


class Snapshots(ProjectView):
    @extend_schema(summary="List the snapshots, newest first", responses=SnapshotSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        return Response(SnapshotSerializer(self.project.snapshots.order_by("-id"), many=True).data)

    @extend_schema(summary="Take a snapshot", request=SnapshotRequestSerializer, responses=SnapshotSerializer)
    def post(self, request: Request, slug: str) -> Response:
        return Response(SnapshotSerializer(take_snapshot(self.project, **self.parse(SnapshotRequestSerializer))).data)


class OneSnapshot(ProjectView):
    @extend_schema(summary="Download a snapshot as ZIP", operation_id="projects_snapshots_download", responses=FILE)
    def get(self, request: Request, slug: str, snapshot_id: int) -> StreamingHttpResponse:
        return snapshot_download(get_object_or_404(self.project.snapshots, pk=snapshot_id))

    @extend_schema(summary="Delete a snapshot", responses={204: None})
    def delete(self, request: Request, slug: str, snapshot_id: int) -> Response:
        delete_snapshot(get_object_or_404(self.project.snapshots, pk=snapshot_id))
        return Response(status=204)
