"""Small input files for tests, written by libraries other than the product's own writers."""

import csv
import gzip
import io
import itertools
import json

import pyarrow as pa
import xlsxwriter
from pyarrow import parquet

TABLE_FORMATS = ["csv", "tsv", "xlsx", "jsonl", "json", "parquet", "csv.gz", "parquet.gz"]
serial = itertools.count(1)


def save(folder, content):
    """A new file with no telling name."""
    path = folder / f"file-{next(serial)}"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def json_lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def delimited(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def workbook(**sheets):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"strings_to_formulas": False, "strings_to_urls": False}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return data.getvalue()


def table(rows, format):
    """The bytes of a table whose first row is its header."""
    if format.endswith(".gz"):
        return gzip.compress(table(rows, format.removesuffix(".gz")))
    records = [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]
    match format:
        case "csv" | "tsv":
            return delimited(rows, "," if format == "csv" else "\t").encode()
        case "jsonl":
            return json_lines(records).encode()
        case "json":
            return json.dumps(records, indent=2).encode()
        case "xlsx":
            return workbook(Data=rows)
    data = io.BytesIO()
    parquet.write_table(pa.Table.from_pylist(records), data)
    return data.getvalue()
