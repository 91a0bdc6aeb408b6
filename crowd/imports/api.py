"""Importing through the admin API."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from crowd.api.serializers import Strict
from crowd.api.views import ProjectView
from crowd.imports.kinds import KINDS
from crowd.imports.uploads import keep_upload, start_import
from crowd.storage.files import remove
from dialoguegraph.import_formats import FORMATS


class ImportSerializer(Strict):
    kind = serializers.ChoiceField(list(KINDS))
    file = serializers.FileField()
    format = serializers.ChoiceField(list(FORMATS), default=None, help_text="Of dialogues. Recognised by default.")
    dry_run = serializers.BooleanField(default=False, help_text="Check the file and report, but store nothing.")


class ImportReportSerializer(serializers.Serializer):
    kind = serializers.CharField()
    read_as = serializers.CharField()
    stored = serializers.BooleanField()
    added = serializers.IntegerField(help_text="New openers, utterances or labels.")
    known = serializers.IntegerField(help_text="Those that the project had already.")
    replaced = serializers.IntegerField(help_text="Labels that took the place of their rater's earlier one.")
    labels = serializers.IntegerField(help_text="New labels from the act column of dialogues.")
    counts = serializers.DictField(child=serializers.DictField(child=serializers.IntegerField()))
    notes = serializers.ListField(child=serializers.CharField())
    sample = serializers.ListField(child=serializers.DictField(child=serializers.CharField(allow_null=True)))


class ImportsView(ProjectView):
    parser_classes = [MultiPartParser]

    @extend_schema(request=ImportSerializer, responses=ImportReportSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Import topics, dialogues or labels from a file: all of it, or nothing."""
        chosen = self.parse(ImportSerializer)
        path = keep_upload(self.project, chosen["file"])
        errand = start_import(self.project, path, chosen["kind"], chosen["format"], store=not chosen["dry_run"])
        try:
            return Response(errand.result())
        finally:
            errand.discard()
            remove(path)
