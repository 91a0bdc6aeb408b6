"""The worker API's shapes, for the OpenAPI schema. Each kind of work checks its own answers."""

from drf_spectacular.utils import PolymorphicProxySerializer
from rest_framework import serializers

from crowd.quality.reviews import FAULTS, INTEREST
from crowd.work.models import Kind, Task
from crowd.work.offers import Reason


class NextRequest(serializers.Serializer):
    kind = serializers.ChoiceField(Kind.choices)


class ShownUtterance(serializers.Serializer):
    id = serializers.CharField()
    speaker = serializers.CharField()
    text = serializers.CharField()


class HeldTask(serializers.Serializer):
    id = serializers.IntegerField()
    kind = serializers.ChoiceField(Kind.choices)
    topic = serializers.CharField(allow_null=True)
    expires_at = serializers.DateTimeField()
    context = ShownUtterance(many=True, help_text="The dialogue so far, oldest first. It ends with the targets.")  # type: ignore[assignment]
    speaker = serializers.CharField(required=False, help_text="When writing: the role that speaks.")
    max_length = serializers.IntegerField(required=False, help_text="When writing: the longest reply.")
    targets = serializers.ListField(child=serializers.CharField(), required=False, help_text="The ids to judge.")
    choices = serializers.ListField(child=serializers.CharField(), required=False, help_text="The acts or faults.")


class TaskOffer(serializers.Serializer):
    task = HeldTask(allow_null=True)
    reason = serializers.ChoiceField([reason.value for reason in Reason], allow_null=True)
    earned = serializers.IntegerField(help_text="In the currency's minor unit.")
    earned_text = serializers.CharField()


class AnswerReceipt(TaskOffer):
    outcome = serializers.ChoiceField([Task.State.ACCEPTED.value, Task.State.LATE.value])
    paid = serializers.BooleanField()
    repeated = serializers.BooleanField(help_text="The task had been answered before.")


class WriteAnswer(serializers.Serializer):
    text = serializers.CharField()
    pasted = serializers.BooleanField(required=False)


class LabelAnswer(serializers.Serializer):
    labels = serializers.DictField(child=serializers.CharField(), help_text="An act for each target's id.")


class ReviewAnswer(serializers.Serializer):
    first_bad = serializers.CharField(allow_null=True, required=False)
    fault = serializers.ChoiceField(FAULTS, allow_null=True, required=False)
    interest = serializers.ChoiceField(INTEREST)


class UtteranceReport(serializers.Serializer):
    utterance = serializers.CharField()
    note = serializers.CharField(required=False, allow_blank=True)


ANSWER = PolymorphicProxySerializer("Answer", [WriteAnswer, LabelAnswer, ReviewAnswer], resource_type_field_name=None)
