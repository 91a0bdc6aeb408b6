"""Fifty model-written topics to start a project with, in English, Japanese and Chinese."""

import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from crowd.projects.models import Project
from crowd.writing.openers import add_openers
from dialoguegraph.errors import Refused

LANGUAGES = {"en": "English", "ja": "Japanese", "zh": "Chinese"}


def starter_language(project: Project) -> str | None:
    language = project.language.partition("-")[0].lower()
    return language if language in LANGUAGES else None


@cache
def starters(language: str) -> dict[str, str]:
    """The opener of each topic."""
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))[language]


def add_starters(project: Project, topics: Iterable[str] | None = None, language: str | None = None) -> int:
    """Add these starter topics, or all, by default in the project's language. Returns how many were new."""
    language = language or starter_language(project)
    if language not in LANGUAGES:
        raise Refused("The starter topics come in English (en), Japanese (ja) and Chinese (zh).", field="language")
    openers = starters(language)
    chosen = list(openers if topics is None else topics)
    if unknown := [topic for topic in chosen if topic not in openers]:
        raise Refused(f"There is no starter topic “{unknown[0]}” in {LANGUAGES[language]}.", field="topics")
    return add_openers(project, [(topic, openers[topic]) for topic in chosen])
