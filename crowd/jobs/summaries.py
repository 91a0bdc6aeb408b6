"""Jobs and models as the API and the commands' JSON give them."""

from typing import Any

from rest_framework import serializers

from crowd.jobs.catalogue import describe_model
from crowd.jobs.models import Job, TrainedModel
from crowd.jobs.progress import metrics_of
from crowd.jobs.routing import obstacle_of, place_of


class JobSerializer(serializers.ModelSerializer[Job]):
    job = serializers.IntegerField(source="pk")
    model = serializers.SlugRelatedField[Any](slug_field="name", read_only=True, allow_null=True)
    builds_on = serializers.SlugRelatedField[Any](slug_field="name", read_only=True, allow_null=True)
    snapshot = serializers.CharField(source="snapshot.name", allow_null=True)
    metrics = serializers.SerializerMethodField()

    class Meta:
        model = Job
        fields = ["job", "state", "model", "metrics", "recipe", "preset", "settings", "snapshot", "device", "error"]
        fields += ["builds_on", "created_at", "started_at", "finished_at"]

    def get_metrics(self, job: Job) -> dict[str, Any] | None:
        return metrics_of(job)


class JobStatusSerializer(JobSerializer):
    place = serializers.SerializerMethodField(help_text="In the queue: 1 starts next")
    obstacle = serializers.SerializerMethodField(help_text="Why no worker takes it, and the command that starts one")

    class Meta(JobSerializer.Meta):
        fields = [*JobSerializer.Meta.fields, "place", "obstacle"]

    def get_place(self, job: Job) -> int | None:
        return place_of(job)

    def get_obstacle(self, job: Job) -> dict[str, str] | None:
        return vars(obstacle) if (obstacle := obstacle_of(job)) else None


class JobDetailSerializer(JobStatusSerializer):
    class Meta(JobStatusSerializer.Meta):
        fields = [*JobStatusSerializer.Meta.fields, "attempt", "progress", "log"]


class TrainedModelSerializer(serializers.ModelSerializer[TrainedModel]):
    preset = serializers.CharField(source="info.preset")
    snapshot = serializers.CharField(source="info.snapshot")
    settings = serializers.DictField(source="info.settings")
    acts = serializers.ListField(source="info.acts", child=serializers.CharField())
    details = serializers.DictField(source="info.details")
    metrics = serializers.SerializerMethodField()

    class Meta:
        model = TrainedModel
        fields = ["name", "recipe", "preset", "snapshot", "metrics", "settings", "acts", "details", "created_at"]

    def get_metrics(self, model: TrainedModel) -> dict[str, Any]:
        return describe_model(model).metrics
