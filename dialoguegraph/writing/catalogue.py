"""What can be exported. Pages and commands list this, so it imports nothing heavy."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import Flag, auto
from pathlib import Path

from dialoguegraph.errors import Refused

TABLE_FORMATS = {"jsonl": "JSON Lines", "parquet": "Parquet", "csv": "CSV", "xlsx": "Excel"}


class Needs(Flag):
    """What a source has to gather for an export."""

    TREES = auto()
    ACTS = auto()
    # Each utterance's speaker, author and predicted act.
    DETAILS = auto()
    LABELS = auto()
    UTTERANCES = TREES | ACTS | DETAILS
    ALL = UTTERANCES | LABELS


@dataclass(frozen=True)
class Kind:
    title: str
    description: str
    needs: Needs
    # The first is the default. A folder's is zip, which is how it travels as one file.
    formats: tuple[str, ...] = tuple(TABLE_FORMATS)

    @property
    def is_table(self) -> bool:
        return len(self.formats) > 1

    @property
    def unit(self) -> str:
        """What its size is counted in."""
        return "row" if self.is_table or Needs.DETAILS not in self.needs else "utterance"

    @property
    def is_folder(self) -> bool:
        return self.formats == ("zip",)


KINDS = {
    "utterances": Kind("Utterances", "One row each, with its parent. It can be imported again.", Needs.UTTERANCES),
    "pairs": Kind("Pairs", "Each utterance with one of its replies, breadth first.", Needs.TREES),
    "paths": Kind("Paths", "Each complete dialogue from its opener to its end, depth first.", Needs.TREES | Needs.ACTS),
    "topic-pairs": Kind("Topic pairs", "True replies and replies from other topics, half of each.", Needs.TREES),
    "labels": Kind("Labels", "Every person's own label, as Crowd-Kit reads them.", Needs.LABELS),
    "huggingface": Kind("Hugging Face", "A dataset folder with all five tables and a card.", Needs.ALL, ("zip",)),
    "trl": Kind("TRL chat", "A prompt and a completion for each reply, to tune a chat model.", Needs.TREES, ("jsonl",)),
    "knover": Kind("Knover", "Contexts and replies, as PLATO-2's training code reads them.", Needs.TREES, ("txt",)),
    "convokit": Kind("ConvoKit", "A corpus folder, with acts and splits as metadata.", Needs.UTTERANCES, ("zip",)),
    "graphml": Kind("GraphML", "The graph itself, for networkx, Gephi or Cytoscape.", Needs.UTTERANCES, ("graphml",)),
}


@dataclass
class Export:
    """A request for one export. Without a format, it takes its kind's default."""

    kind: str
    format: str = ""
    split: str | None = None
    topic: str | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        check_choice("kind", self.kind, KINDS)
        self.format = self.format or KINDS[self.kind].formats[0]
        check_choice("format", self.format, KINDS[self.kind].formats, f" of {self.kind}")

    @property
    def streams(self) -> bool:
        """Whether its first bytes can be sent before its last rows have been read."""
        return self.format not in ("xlsx", "zip")

    def filename(self, corpus: str) -> str:
        parts = [corpus, self.kind, (self.topic or "")[:40], self.split]
        return f"{'-'.join(filter(None, parts))}.{self.format}"


def format_of(path: Path, kind: str = "utterances") -> str:
    """The format of this kind that a file's name stands for, or "". A final `.gz` does not count."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix[1:]
    return suffix if kind in KINDS and suffix in KINDS[kind].formats else ""


def check_choice(field: str, value: str, choices: Collection[str], of: str = "") -> None:
    if value not in choices:
        raise Refused(f"The {field}{of} cannot be {value!r}. Choose from {', '.join(choices)}.", field=field)
