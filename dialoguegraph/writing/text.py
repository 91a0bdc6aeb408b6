"""From Arrow's strings to a file's bytes."""

import numpy as np
import pyarrow as pa


def raw_bytes(texts: pa.StringArray) -> tuple[np.ndarray, np.ndarray]:
    """Where each text starts, and the UTF-8 of all of them end to end, which is how Arrow already keeps them."""
    _, offsets, data = texts.buffers()
    starts = np.frombuffer(offsets, np.int32)[texts.offset : texts.offset + len(texts) + 1]
    return starts - starts[0], np.frombuffer(data, np.uint8)[starts[0] : starts[-1]]


def joined_bytes(texts: pa.StringArray) -> bytes:
    return raw_bytes(texts)[1].tobytes()
