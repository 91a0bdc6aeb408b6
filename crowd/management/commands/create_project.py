from argparse import ArgumentParser
from typing import Any

from django.db import transaction

from crowd.management.base import Command as BaseCommand
from crowd.management.base import Result
from crowd.projects.setup import blank_project, create_project
from crowd.projects.starters import add_starters
from crowd.projects.terms import fields_from, parse_branching, terms_of

# Each setting's type and help.
OPTIONS = {
    "title": (str, "the name that workers see"),
    "language": (str, "the language of the dialogues (default en)"),
    "depth": (int, "turns after the opener (default 8)"),
    "branching": (str, "replies to each utterance: one number, or one a turn as in 3,3,2,1 (default 3)"),
    "raters": (int, "annotators per utterance (default 3)"),
    "max_utterances": (int, "how many replies to collect in all"),
    "max_length": (int, "the longest reply, in characters (default 500)"),
    "lease_seconds": (int, "how long a worker may hold a task (default 600)"),
    "currency": (str, "an ISO 4217 code (default JPY)"),
    "pay_write": (str, "pay per reply, in major units (default 4 yen, or 4 cents)"),
    "pay_label": (str, "pay per label, in major units (default 1 yen, or 1 cent)"),
    "pay_review": (str, "pay per utterance reviewed, in major units (default 1 yen, or 1 cent)"),
    "pay_rating": (str, "pay per utterance rated in a study, in major units (default 2 yen, or 2 cents)"),
    "pay_chat": (str, "pay per chat with a model in a study, in major units (default 30 yen, or 30 cents)"),
    "max_spend": (str, "the spending cap, in major units"),
}


class Command(BaseCommand):
    help = "Create a project."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", help="a short name of letters, digits and hyphens")
        for name, (kind, text) in OPTIONS.items():
            parser.add_argument(f"--{name.replace('_', '-')}", type=kind, help=text)
        parser.add_argument("--acts", metavar="NAME,NAME,…", help="your own acts, in place of the default seven")
        parser.add_argument("--starters", action="store_true", help="add the 50 model-written starter topics")

    @transaction.atomic
    def run(self, slug: str, acts: str | None, starters: bool, **options: Any) -> Result:
        terms = {name: options[name] for name in OPTIONS if options[name] is not None}
        if "branching" in terms:
            terms["branching"] = parse_branching(terms["branching"])
        if acts is not None:
            terms["own_acts"] = [{"name": name.strip()} for name in acts.split(",")]
        project = create_project(slug, **fields_from(terms, blank_project()))
        if starters:
            add_starters(project)
        importing = f"import_topics {slug} FILE to collect dialogues, or import_dialogues {slug} FILE if you have some"
        following = f"invite {slug} --role B" if starters else importing
        return Result(terms_of(project), f"Created the project {slug}. Next: {following}")
