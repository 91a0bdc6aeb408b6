"""Reading topics, dialogues and labels from the files that people have, with errors that name the row."""

from dialoguegraph.reading.dialogues import read_utterances
from dialoguegraph.reading.labels import read_labels
from dialoguegraph.reading.rows import Rows
from dialoguegraph.reading.tables import read_columns
from dialoguegraph.reading.topics import read_topics

__all__ = ["Rows", "read_columns", "read_labels", "read_topics", "read_utterances"]
