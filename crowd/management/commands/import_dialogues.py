from django.core.management.base import CommandParser

from crowd.imports.commands import ImportCommand
from dialoguegraph.import_formats import FORMATS


class Command(ImportCommand):
    help = "Add dialogues from an utterance table, an Open-Assistant export, a ConvoKit corpus or chat JSON Lines."
    kind = "dialogues"

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--format", choices=list(FORMATS), help="recognised from the file by default")
