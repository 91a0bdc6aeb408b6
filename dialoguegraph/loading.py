"""From a path to a corpus."""

from os import PathLike
from pathlib import Path

from dialoguegraph.corpus import Corpus
from dialoguegraph.snapshot import read_snapshot


def load_corpus(location: str | PathLike[str], language: str) -> Corpus:
    return read_snapshot(Path(location))
