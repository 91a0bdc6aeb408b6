"""The playground's pages. A chat is kept in the browser, which sends all of it with each turn."""

from collections.abc import Callable
from dataclasses import asdict
from functools import wraps
from typing import Any

import orjson
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRedirect

from crowd.chat import client
from crowd.chat.bots import Bot, ask, bots_of, find_bot, model_of
from crowd.chat.classifying import classify
from crowd.chat.first_model import latest_generator_job, train_first_model
from crowd.chat.forms import ClassifyForm
from crowd.jobs.routing import obstacle_of
from crowd.jobs.views import summarise
from crowd.labelling.scheme import acts_of
from crowd.projects.models import Project
from crowd.web.access import View, project_page
from crowd.web.forms import posted, refusals_on
from dialoguegraph.chat import Prompt
from dialoguegraph.errors import Refused, Unavailable


@project_page
@require_GET
def chat(request: HttpRequest, project: Project) -> HttpResponse:
    bots = {bot.name: bot for bot in bots_of(project)}
    named = [name for name in (request.GET.get("model"), request.GET.get("beside")) if name]
    for name in set(named) - bots.keys():
        messages.error(request, f"This project has no model {name!r} to chat with.")
    chosen = [bots[name] for name in named if name in bots] or list(bots.values())[:1]
    models = [model_of(bot) for bot in chosen]
    context: dict[str, Any] = {
        "project": project,
        "bots": bots.values(),
        "panes": [{"bot": bot, "model": model} for bot, model in zip(chosen, models, strict=True)],
        "cautions": {model.name: text for model in models if model and (text := model.info["details"].get("caution"))},
    }
    if not any(map(model_of, bots.values())):
        job = latest_generator_job(project)
        context |= {"is_untrained": True, **({**summarise(job), "obstacle": obstacle_of(job)} if job else {})}
    elif "HX-Request" in request.headers:
        # The page was waiting for this first model.
        return HttpResponseClientRedirect(request.path)
    context["setup"] = {
        "load": reverse("load_bot", args=[project.slug]),
        "reply": reverse("bot_reply", args=[project.slug]),
        "acts": {act.name: act.title for act in acts_of(project)},
        "mostTurns": client.MOST_TURNS,
    }
    return render(request, "chat/playground.html", context)


def bot_call(view: Callable[[Bot, dict[str, Any]], dict[str, Any]]) -> View:
    """A call from the page's script, in JSON, about the model that its body names."""

    @project_page
    @require_POST
    @wraps(view)
    def guarded(request: HttpRequest, project: Project) -> HttpResponse:
        try:
            body = read_body(request)
            return JsonResponse(view(find_bot(project, body["model"]), body))
        except Refused as refusal:
            return JsonResponse({"detail": str(refusal)}, status=503 if isinstance(refusal, Unavailable) else 400)

    return guarded


def read_body(request: HttpRequest) -> dict[str, Any]:
    try:
        body = orjson.loads(request.body)
    except orjson.JSONDecodeError:
        body = None
    if not isinstance(body, dict) or not isinstance(body.get("model"), str):
        raise Refused("The request must be valid JSON that names a model.")
    return body


@bot_call
def load(bot: Bot, body: dict[str, Any]) -> dict[str, Any]:
    """Load the model while the first line is being typed."""
    if model := model_of(bot):
        client.call(model.folder, "answer", [])
    return {}


@bot_call
def reply(bot: Bot, body: dict[str, Any]) -> dict[str, Any]:
    turns = body.get("turns")
    if not isinstance(turns, list) or not turns or not all(isinstance(turn, str) for turn in turns):
        raise Refused("Give the dialogue so far as a list of one utterance or more.")
    return asdict(ask(bot, [Prompt(turns, every_act=True)])[0])


@project_page
@require_POST
def first_model(request: HttpRequest, project: Project) -> HttpResponse:
    train_first_model(project)
    return redirect("playground", project.slug)


@project_page
def classifiers(request: HttpRequest, project: Project) -> HttpResponse:
    form, readings = ClassifyForm(project, posted(request), request.GET.get("model", "")), None
    if form.is_valid() and (turns := form.cleaned_data["dialogue"]):
        chosen = [project.trained_models.filter(name=form.cleaned_data.get(kind)).first() for kind in ("acts", "topic")]
        with refusals_on(form):
            readings = classify(turns, *chosen)
    return render(request, "chat/classifiers.html", {"project": project, "form": form, "readings": readings})
