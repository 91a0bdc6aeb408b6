"""From the database's ids to what users see."""

import pyarrow as pa
import pyarrow.compute as pc
from django.db.models import QuerySet

from crowd.graph.bulk import read_table

NAMES = pa.schema({"id": pa.int64(), "name": pa.string()})


def name_ids(ids: pa.ChunkedArray, names: QuerySet) -> pa.ChunkedArray:
    """Each id's name among rows of (id, name), or null."""
    table = read_table(names, NAMES)
    return table["name"].take(pc.index_in(ids, table["id"]))
