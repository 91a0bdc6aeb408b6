from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from crowd.api.serializers import Strict
from crowd.api.views import ProjectView
from crowd.exports.downloads import download
from crowd.jobs.archives import pack_model, upload_model
from crowd.jobs.catalogue import delete_model, move_threshold
from crowd.jobs.local_files import refuse_paths
from crowd.jobs.queueing import cancel_job, delete_job, queue_tagging, queue_training, resume_job
from crowd.jobs.summaries import JobDetailSerializer, JobSerializer, JobStatusSerializer, TrainedModelSerializer
from dialoguegraph.recipes import PRESETS, RECIPES


class TrainingSerializer(Strict):
    recipe = serializers.ChoiceField(list(RECIPES))
    preset = serializers.ChoiceField(list(PRESETS), default="cpu")
    settings = serializers.DictField(child=serializers.CharField(allow_blank=True), default=dict)
    snapshot = serializers.CharField(
        default="", allow_blank=True, help_text="Its name. Without one, the job takes its own"
    )
    builds_on = serializers.CharField(
        default="", allow_blank=True, help_text="For a generator: the name of a topic or acts model, or 'new'"
    )


class ModelUploadSerializer(Strict):
    file = serializers.FileField(help_text="The model's folder, as a ZIP")
    name = serializers.SlugField(max_length=100, default="", allow_blank=True)


class ThresholdSerializer(Strict):
    threshold = serializers.FloatField(allow_null=True, help_text="Null goes back to the one from training")


class Jobs(ProjectView):
    @extend_schema(operation_id="list_jobs", responses=JobSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        jobs = self.project.jobs.select_related("model", "builds_on", "snapshot").defer("log").order_by("-pk")
        return Response(JobSerializer(jobs, many=True).data)

    @extend_schema(operation_id="train", request=TrainingSerializer, responses=JobStatusSerializer)
    def post(self, request: Request, slug: str) -> Response:
        asked = self.parse(TrainingSerializer)
        refuse_paths(self.admin, asked["settings"])
        job = queue_training(
            self.project, asked["recipe"], asked["preset"], asked["settings"], asked["snapshot"], asked["builds_on"]
        )
        return Response(JobStatusSerializer(job).data)


class OneJob(ProjectView):
    @extend_schema(operation_id="read_job", responses=JobDetailSerializer)
    def get(self, request: Request, slug: str, job_id: int) -> Response:
        return Response(JobDetailSerializer(get_object_or_404(self.project.jobs, pk=job_id)).data)

    @extend_schema(operation_id="delete_job", responses={204: None})
    def delete(self, request: Request, slug: str, job_id: int) -> Response:
        delete_job(get_object_or_404(self.project.jobs, pk=job_id))
        return Response(status=204)


class CancelJob(ProjectView):
    @extend_schema(operation_id="cancel_job", request=None, responses=JobStatusSerializer)
    def post(self, request: Request, slug: str, job_id: int) -> Response:
        return Response(JobStatusSerializer(cancel_job(get_object_or_404(self.project.jobs, pk=job_id))).data)


class ResumeJob(ProjectView):
    @extend_schema(operation_id="resume_job", request=None, responses=JobStatusSerializer)
    def post(self, request: Request, slug: str, job_id: int) -> Response:
        return Response(JobStatusSerializer(resume_job(get_object_or_404(self.project.jobs, pk=job_id))).data)


class Models(ProjectView):
    parser_classes = [MultiPartParser]

    @extend_schema(operation_id="list_models", responses=TrainedModelSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        return Response(TrainedModelSerializer(self.project.trained_models.order_by("-pk"), many=True).data)

    @extend_schema(operation_id="upload_model", request=ModelUploadSerializer, responses=TrainedModelSerializer)
    def post(self, request: Request, slug: str) -> Response:
        return Response(TrainedModelSerializer(upload_model(self.project, **self.parse(ModelUploadSerializer))).data)


class OneModel(ProjectView):
    @extend_schema(operation_id="read_model", responses=TrainedModelSerializer)
    def get(self, request: Request, slug: str, name: str) -> Response:
        return Response(TrainedModelSerializer(get_object_or_404(self.project.trained_models, name=name)).data)

    @extend_schema(operation_id="move_threshold", request=ThresholdSerializer, responses=TrainedModelSerializer)
    def patch(self, request: Request, slug: str, name: str) -> Response:
        model = get_object_or_404(self.project.trained_models, name=name)
        move_threshold(model, **self.parse(ThresholdSerializer))
        return Response(TrainedModelSerializer(model).data)

    @extend_schema(operation_id="delete_model", responses={204: None})
    def delete(self, request: Request, slug: str, name: str) -> Response:
        delete_model(get_object_or_404(self.project.trained_models, name=name))
        return Response(status=204)


class ModelArchive(ProjectView):
    @extend_schema(operation_id="download_model", responses={(200, "application/zip"): bytes})
    def get(self, request: Request, slug: str, name: str) -> HttpResponseBase:
        return download(pack_model(get_object_or_404(self.project.trained_models, name=name)), f"{name}.zip")


class Tag(ProjectView):
    @extend_schema(operation_id="tag", request=None, responses=JobStatusSerializer)
    def post(self, request: Request, slug: str, name: str) -> Response:
        model = get_object_or_404(self.project.trained_models, name=name)
        return Response(JobStatusSerializer(queue_tagging(self.project, model)).data)
