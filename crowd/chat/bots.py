"""Whatever can be chatted with, by name: a project's generators, their variants, and the outside endpoints."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from crowd.chat import client, outside
from crowd.chat.models import Endpoint
from crowd.jobs.models import TrainedModel
from crowd.projects.models import Project
from dialoguegraph.chat import GENERATORS, VARIANTS, Prompt, Reply
from dialoguegraph.errors import Refused, Unavailable

__all__ = ["Bot", "Unavailable", "ask", "bots_of", "find_bot"]

# No model's name has a slash, so the two kinds of name cannot collide.
OUTSIDE = "outside/"
VARIANT_TITLES = {"no-switch": "without the topic switch", "sl": "before self-play"}


@dataclass(frozen=True)
class Bot:
    name: str
    title: str


def bots_of(project: Project) -> list[Bot]:
    """The project's generators, newest first and each before its variants, then the outside endpoints."""
    own = [bot for model in generators(project.trained_models.all()) for bot in bots_from(model)]
    endpoints = Endpoint.objects.order_by("name").values_list("name", "model")
    return own + [Bot(OUTSIDE + name, f"{name} (outside, {model})") for name, model in endpoints]


def find_bot(project: Project, name: str) -> Bot:
    for bot in bots_of(project):
        if bot.name == name:
            return bot
    raise Refused(f"This project has no model {name!r} to chat with.", field="model")


def ask(bot: Bot, prompts: Sequence[Prompt]) -> list[Reply]:
    """A reply to each prompt. It can take many seconds, so call it outside any transaction."""
    if bot.name.startswith(OUTSIDE):
        if endpoint := Endpoint.objects.filter(name=bot.name.removeprefix(OUTSIDE)).first():
            return outside.answer(endpoint, prompts)
    elif model := model_of(bot):
        variant = bot.name.partition(":")[2]
        changes = VARIANTS[model.recipe][variant] if variant else {}
        return client.answer(model.folder, [replace(prompt, **changes) for prompt in prompts])
    raise Refused(f"The model {bot.name} has been deleted.", field="model")


def model_of(bot: Bot) -> TrainedModel | None:
    return TrainedModel.objects.filter(name=bot.name.partition(":")[0], recipe__in=GENERATORS).first()


def generators(models: Iterable[TrainedModel]) -> list[TrainedModel]:
    return sorted((model for model in models if model.recipe in GENERATORS), key=lambda model: -model.pk)


def bots_from(model: TrainedModel) -> list[Bot]:
    # DAGM's baseline has no acts, and so no policy to vary.
    variants = {} if model.recipe == "dagm" and not model.info["acts"] else VARIANTS[model.recipe]
    varied = [Bot(f"{model.name}:{variant}", f"{model.name}, {VARIANT_TITLES[variant]}") for variant in variants]
    return [Bot(model.name, model.name), *varied]
