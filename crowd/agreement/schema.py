"""The bodies of the agreement API."""

from typing import Any

from rest_framework import serializers

from crowd.agreement.forms import QUESTIONS
from crowd.agreement.progress import TITLES
from crowd.api.serializers import Strict
from crowd.labelling.models import Question
from crowd.work.models import Kind


class OpenJudging(Strict):
    kind = serializers.ChoiceField(list(TITLES), default=Kind.LABEL.value)
    sample = serializers.IntegerField(
        min_value=1, allow_null=True, default=None, help_text="Dialogues. All by default."
    )


class JudgingOpened(serializers.Serializer):
    dialogues = serializers.IntegerField()
    utterances = serializers.IntegerField()
    tasks = serializers.IntegerField()


class JudgingProgress(serializers.Serializer):
    kind = serializers.CharField()
    tasks = serializers.IntegerField()
    done = serializers.IntegerField()
    judges_short = serializers.IntegerField(help_text="The people still needed for every item to get all its opinions.")


class QuestionQuery(serializers.Serializer):
    question = serializers.ChoiceField(list(QUESTIONS), default=Question.ACT.value)


class DisputeQuery(QuestionQuery):
    offset = serializers.IntegerField(min_value=0, max_value=2**31, default=0)
    limit = serializers.IntegerField(min_value=1, max_value=100, default=20)


class DisputedTurn(serializers.Serializer):
    id = serializers.CharField()
    speaker = serializers.CharField()
    text = serializers.CharField()


class Dispute(serializers.Serializer):
    utterance = DisputedTurn()
    before = DisputedTurn(many=True)
    votes = serializers.DictField(child=serializers.ListField(child=serializers.CharField()))
    consensus = serializers.CharField()
    ruling = serializers.CharField(allow_null=True)


class DisputePage(serializers.Serializer):
    count = serializers.IntegerField()
    results = Dispute(many=True)


class RaterFigures(serializers.Serializer):
    worker = serializers.CharField()
    labels = serializers.IntegerField()
    agreement = serializers.FloatField(allow_null=True)
    gold_items = serializers.IntegerField()
    gold_accuracy = serializers.FloatField(allow_null=True)


class RuledTask(serializers.Serializer):
    task = serializers.CharField(trim_whitespace=False, help_text="An utterance's id.")


class ActRuling(RuledTask):
    label: Any = serializers.CharField(trim_whitespace=False)
    gold = serializers.BooleanField(default=False, help_text="Mix the utterance into labelling as a gold item.")


class GoldFile(serializers.Serializer):
    file = serializers.FileField()


class GoldSet(serializers.Serializer):
    items = serializers.IntegerField()
