"""Which part of a corpus to export. A sample belongs where its last utterance does."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dialoguegraph.splits import SPLITS
from dialoguegraph.writing.catalogue import check_choice


@dataclass(frozen=True)
class Selection:
    split: str | None = None
    topic: str | None = None

    def __post_init__(self) -> None:
        if self.split is not None:
            check_choice("split", self.split, SPLITS)

    def mask(self, rows: pa.RecordBatch | pa.Table) -> np.ndarray:
        """Which of these rows, which have a `split` and a `topic`, are wanted."""
        mask = np.ones(rows.num_rows, bool)
        for column, wanted in (("split", self.split), ("topic", self.topic)):
            if wanted is not None:
                mask &= pc.equal(rows[column].cast(pa.string()), wanted).fill_null(False).to_numpy(zero_copy_only=False)
        return mask

    def rows(self, batch: pa.RecordBatch, schema: pa.Schema) -> pa.RecordBatch:
        """The wanted rows, cut down to the columns of `schema`."""
        return batch.select(schema.names).filter(self.mask(batch))
