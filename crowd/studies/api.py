"""Studies in the admin API."""

from dataclasses import asdict
from typing import Any

from django.http.response import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from crowd.api.serializers import Strict
from crowd.api.views import ProjectView
from crowd.studies import setup
from crowd.studies.models import Study
from crowd.studies.preparing import resume_preparing, start_preparing
from crowd.studies.progress import progress_of
from crowd.studies.protocols import PROTOCOLS


class NewStudySerializer(Strict):
    protocol = serializers.ChoiceField(list(PROTOCOLS))
    models = serializers.ListField(child=serializers.CharField(), source="bots")
    title = serializers.CharField(max_length=200, required=False, allow_blank=True)
    human = serializers.BooleanField(required=False, help_text="Rate the true reply too.")
    items = serializers.IntegerField(required=False, help_text="How many contexts or openers.")
    turns = serializers.IntegerField(required=False, help_text="Lines by a model in each dialogue.")
    raters = serializers.IntegerField(required=False, help_text="People for each item.")
    seed = serializers.IntegerField(required=False)


class StudySerializer(NewStudySerializer):
    id = serializers.IntegerField()
    state = serializers.CharField(help_text="preparing, paused, open or ended.")
    problem = serializers.CharField(help_text="Why a model last failed to answer.")
    progress = serializers.SerializerMethodField()

    def get_progress(self, study: Study) -> dict[str, Any]:
        return asdict(progress_of(study))


class StudyChangeSerializer(Strict):
    open = serializers.BooleanField()


@extend_schema(tags=["studies"])
class StudyView(ProjectView):
    def study(self) -> Study:
        return self.project.studies.get(pk=self.kwargs["study_id"])


class Studies(StudyView):
    @extend_schema(responses=StudySerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        return Response(StudySerializer(self.project.studies.order_by("pk"), many=True).data)

    @extend_schema(request=NewStudySerializer, responses=StudySerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Create a study and start preparing it. Open it once its state is `paused`."""
        fields = self.parse(NewStudySerializer)
        study = setup.create_study(self.project, models=fields.pop("bots"), **fields)
        start_preparing(study)
        return Response(StudySerializer(study).data)


class OneStudy(StudyView):
    @extend_schema(responses=StudySerializer)
    def get(self, request: Request, slug: str, study_id: int) -> Response:
        return Response(StudySerializer(self.study()).data)

    @extend_schema(request=StudyChangeSerializer, responses=StudySerializer)
    def patch(self, request: Request, slug: str, study_id: int) -> Response:
        """Open or pause it."""
        study = self.study()
        setup.set_open(study, self.parse(StudyChangeSerializer)["open"])
        return Response(StudySerializer(study).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, study_id: int) -> Response:
        """Delete a study that nobody has worked on."""
        setup.delete_study(self.study())
        return Response(status=204)


class Preparation(StudyView):
    @extend_schema(request=None, responses=StudySerializer)
    def post(self, request: Request, slug: str, study_id: int) -> Response:
        """Carry on with a preparation that stopped."""
        study = self.study()
        resume_preparing(study)
        return Response(StudySerializer(study).data)


class Ending(StudyView):
    @extend_schema(request=None, responses=StudySerializer)
    def post(self, request: Request, slug: str, study_id: int) -> Response:
        """End it for good. Results and pay stay, and its models can be deleted."""
        study = self.study()
        setup.end_study(study)
        return Response(StudySerializer(study).data)


class Results(StudyView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, slug: str, study_id: int) -> Response:
        """Means, shares, kappa, paired tests and dialogue lengths."""
        from crowd.studies.results import results_of

        return Response(results_of(self.study()))


class Download(StudyView):
    @extend_schema(operation_id="study_file", responses=OpenApiTypes.BINARY)
    def get(self, request: Request, slug: str, study_id: int, name: str, extension: str) -> HttpResponseBase:
        """`results`, `ratings` or `dialogues` as a table, `results.tex` or `preferences.jsonl`."""
        from crowd.studies.files import study_file

        return study_file(self.study(), name, extension)
