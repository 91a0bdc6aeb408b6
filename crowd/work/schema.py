"""The worker API's shapes, for the OpenAPI schema. Each kind of work checks its own answers."""

from drf_spectacular.utils import PolymorphicProxySerializer
from rest_framework import serializers

from crowd.quality.reviews import FAULTS, INTEREST
from crowd.work.models import Kind, Task
from crowd.work.offers import Reason

REASONS = [reason.value for reason in Reason]


class NextRequest(serializers.Serializer):
    kind = serializers.ChoiceField(Kind.choices)


class ShownUtterance(serializers.Serializer):
    id = serializers.CharField()
    speaker = serializers.CharField()
    text = serializers.CharField()


class RatedLine(serializers.Serializer):
    id = serializers.CharField()
    text = serializers.CharField()
    questions = serializers.ListField(child=serializers.CharField(), help_text="None for a person's line in a chat.")


class RatedDialogue(serializers.Serializer):
    id = serializers.CharField()
    lines = RatedLine(many=True, help_text="What follows the context.")
    questions = serializers.ListField(child=serializers.CharField(), help_text="About the whole dialogue.")


class HeldChat(serializers.Serializer):
    lines = serializers.ListField(child=serializers.CharField(), help_text="After the opener. The worker's is first.")
    waiting = serializers.BooleanField(help_text="The last line has no reply yet.")
    over = serializers.BooleanField()


class HeldTask(serializers.Serializer):
    id = serializers.IntegerField()
    kind = serializers.ChoiceField(Kind.choices)
    topic = serializers.CharField(allow_null=True)
    expires_at = serializers.DateTimeField()
    context = ShownUtterance(many=True, help_text="The dialogue so far, oldest first. It ends with the targets.")  # type: ignore[assignment]
    speaker = serializers.CharField(required=False, help_text="When writing: the role that speaks.")
    max_length = serializers.IntegerField(required=False, help_text="When writing or chatting: the longest line.")
    targets = serializers.ListField(child=serializers.CharField(), required=False, help_text="The ids to judge.")
    choices = serializers.ListField(required=False, help_text="The acts, faults or scores.")
    dialogues = RatedDialogue(many=True, required=False, help_text="When rating: what to rate.")
    chats = HeldChat(many=True, required=False, help_text="When chatting: one for each model.")
    turns = serializers.IntegerField(required=False, help_text="When chatting: the most lines to write in a chat.")
    may_give_up = serializers.BooleanField(required=False, help_text="When chatting: whether a chat can end sooner.")


class TaskOffer(serializers.Serializer):
    task = HeldTask(allow_null=True)
    reason = serializers.ChoiceField(REASONS, allow_null=True)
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


class RateAnswer(serializers.Serializer):
    ratings = serializers.DictField(
        child=serializers.DictField(child=serializers.IntegerField(min_value=0, max_value=2)),
        help_text="For each id that has questions, a score for each of them.",
    )


class UtteranceReport(serializers.Serializer):
    utterance = serializers.CharField()
    note = serializers.CharField(required=False, allow_blank=True)


ANSWER = PolymorphicProxySerializer(
    "Answer", [WriteAnswer, LabelAnswer, ReviewAnswer, RateAnswer], resource_type_field_name=None
)
