"""The small tables that the recruiting pages send."""

from typing import Any

from django.http import HttpResponseBase

from crowd.exports.downloads import table_download


def csv_download(rows: list[dict[str, Any]], filename: str) -> HttpResponseBase:
    import pyarrow as pa

    return table_download(pa.Table.from_pylist(rows), filename)
