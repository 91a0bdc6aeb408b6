"""From Arrow's strings to a file's bytes."""

import numpy as np
import pyarrow as pa


def joined_bytes(texts: pa.StringArray) -> bytes:
    """All the texts end to end, which is how Arrow already keeps them."""
    _, offsets, data = texts.buffers()
    start, stop = np.frombuffer(offsets, np.int32)[[texts.offset, texts.offset + len(texts)]]
    return data[start:stop].to_pybytes()
