"""Leaving out what cannot be used from corpora that were published with gaps."""

from typing import Any

import pyarrow.compute as pc

from dialoguegraph.reading.arranging import climb
from dialoguegraph.reading.rows import Rows, as_mask, positions


def prune(rows: Rows, deleted: Any = None) -> Rows:
    """Drop deleted and empty messages, those whose parent is not in the file, and all that replies to them."""
    gone = as_mask(rows["text"].is_null() if deleted is None else pc.or_kleene(rows["text"].is_null(), deleted))
    parents = positions(rows["parent_id"], rows["id"])
    orphaned = (parents < 0) & as_mask(rows["parent_id"].is_valid()) & ~gone
    broken = gone | orphaned
    lost = broken[climb(parents, broken)[0]]
    return (
        rows.keep(~lost)
        .with_note(int(gone.sum()), "Deleted or empty messages, left out")
        .with_note(int(orphaned.sum()), "Messages whose parent is not in the file, left out")
        .with_note(int((lost & ~broken).sum()), "Replies below those, left out")
    )
