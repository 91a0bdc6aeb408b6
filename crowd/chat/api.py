"""The OpenAI-compatible API. A token reaches the generators of its admin's projects, and no outside endpoint."""

from collections.abc import Callable
from typing import Any

from django.http import HttpResponseBase, StreamingHttpResponse
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from crowd.accounts.admins import projects_of
from crowd.api.errors import openai_error, present_error
from crowd.api.views import AdminView
from crowd.chat.bots import Bot, ask, bots_from, generators
from crowd.chat.completions import CompletionRequest, completion, events, prompts_of, stopped
from crowd.jobs.models import TrainedModel


def present_openai_error(error: Exception, context: dict[str, Any]) -> Response | None:
    response = present_error(error, context)
    if response is not None:
        status, (field, problem) = response.status_code, next(iter(response.data.items()))
        while isinstance(problem, dict | list):
            problem = next(iter(problem.values() if isinstance(problem, dict) else problem))
        if field in ("detail", "non_field_errors"):
            response.data = openai_error(status, problem, "invalid_api_key" if status == 401 else problem.code)
        else:
            response.data = openai_error(status, f"{field}: {problem}", "invalid_value", field)
    return response


class OpenAIView(AdminView):
    # OpenAI publishes the schema of these calls.
    schema = None

    def get_exception_handler(self) -> Callable[..., Response | None]:
        return present_openai_error

    def offered(self, **conditions: str) -> list[tuple[Bot, TrainedModel]]:
        models = TrainedModel.objects.filter(project__in=projects_of(self.admin), **conditions)
        return [(bot, model) for model in generators(models.select_related("project")) for bot in bots_from(model)]

    def find(self, name: str) -> tuple[Bot, TrainedModel]:
        for bot, model in self.offered(name=name.partition(":")[0]) if name.isprintable() else []:
            if bot.name == name:
                return bot, model
        raise NotFound(f"There is no model {name!r} to chat with. GET /v1/models lists them.", "model_not_found")


def describe(bot: Bot, model: TrainedModel) -> dict[str, Any]:
    created = int(model.created_at.timestamp())
    return {"id": bot.name, "object": "model", "created": created, "owned_by": model.project.slug}


class Models(OpenAIView):
    def get(self, request: Request) -> Response:
        return Response({"object": "list", "data": [describe(bot, model) for bot, model in self.offered()]})


class OneModel(OpenAIView):
    def get(self, request: Request, name: str) -> Response:
        return Response(describe(*self.find(name)))


class Completions(OpenAIView):
    def post(self, request: Request) -> HttpResponseBase:
        asked = self.parse(CompletionRequest)
        bot, _model = self.find(asked["model"])
        replies = [stopped(reply, asked["stop"]) for reply in ask(bot, prompts_of(asked))]
        if not asked["stream"]:
            return Response(completion(bot.name, replies))
        stream = events(bot.name, replies, with_usage=bool((asked["stream_options"] or {}).get("include_usage")))
        return StreamingHttpResponse(stream, content_type="text/event-stream", headers={"Cache-Control": "no-cache"})


class Elsewhere(OpenAIView):
    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        raise NotFound("This API has /v1/models and /v1/chat/completions, with no trailing slash.", "unknown_url")
