"""The table of topics and their openers."""

from pathlib import Path

import pyarrow.compute as pc

from dialoguegraph.errors import Refused
from dialoguegraph.reading.rows import Rows, blank_to_null
from dialoguegraph.reading.spelling import composed
from dialoguegraph.reading.tables import read_columns

COLUMNS = ("topic|トピック|話題|话题|主题", "opener|最初の発話|开场白")


def read_topics(path: Path | str, language: str = "en") -> list[tuple[str, str]]:
    """The (topic, opener) pairs of a file, in its order."""
    return pairs_of(topic_rows(path, language))


def topic_rows(path: Path | str, language: str) -> Rows:
    rows = read_columns(path, COLUMNS, language=language).with_names("topic")
    if not len(rows):
        raise Refused("The file holds no topics: it is empty, or has only a header.")
    openers = blank_to_null(pc.utf8_trim_whitespace(rows["opener"]))
    rows = rows.with_columns(topic=composed(rows["topic"]), opener=composed(openers))
    rows.require("topic", "opener")
    return rows


def pairs_of(rows: Rows) -> list[tuple[str, str]]:
    return list(zip(rows["topic"].to_pylist(), rows["opener"].to_pylist(), strict=True))
