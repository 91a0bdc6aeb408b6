"""Dialogue trees and what is made from them: samples, splits, agreement figures and files for other tools."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dialoguegraph.corpus import Corpus


def load(path: str | PathLike[str], *, labels: str | PathLike[str] | None = None, language: str = "en") -> "Corpus":
    """Read a snapshot, or a file of dialogues in any format that can be imported.

    `labels` names a table of people's labels, which then stand in place of the corpus's own.
    `language` is that of a file, and says which legacy encoding it may have. A snapshot knows its own.
    """
    # Every command imports this package, and most have no use for Arrow.
    from dialoguegraph.loading import load_corpus, with_labels

    corpus = load_corpus(Path(path), language)
    return corpus if labels is None else with_labels(corpus, Path(labels))
