"""The worker API's calls within a chat task. Each replies with the task as it now stands."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from crowd.studies import chatting
from crowd.work.api import WorkerView
from crowd.work.models import Kind
from crowd.work.offers import show_task
from crowd.work.schema import HeldTask
from crowd.work.tasks import WORK


class ChatChoice(serializers.Serializer):
    chat = serializers.IntegerField(help_text="Which of the task's chats, from 1.")


class ChatLine(ChatChoice):
    turn = serializers.IntegerField(help_text="One more than the chat has lines.")
    text = serializers.CharField()


class ChatState(serializers.Serializer):
    task = HeldTask()


class ChatView(WorkerView):
    def state(self, task_id: int) -> Response:
        return Response({"task": show_task(self.worker, WORK[Kind.CHAT], task_id)})


class Say(ChatView):
    @extend_schema(request=ChatLine, responses=ChatState)
    def post(self, request: Request, task_id: int) -> Response:
        """Add the worker's line. Sending it again is safe."""
        chatting.say(self.worker, task_id, self.body)
        return self.state(task_id)


class Listen(ChatView):
    @extend_schema(request=None, responses=ChatState)
    def post(self, request: Request, task_id: int) -> Response:
        """Wait for the reply to the last line. If the chat is still `waiting` afterwards, call again."""
        chatting.listen(self.worker, task_id)
        return self.state(task_id)


class GiveUp(ChatView):
    @extend_schema(request=ChatChoice, responses=ChatState)
    def post(self, request: Request, task_id: int) -> Response:
        """End a chat of the engagement test."""
        chatting.give_up(self.worker, task_id, self.body)
        return self.state(task_id)
