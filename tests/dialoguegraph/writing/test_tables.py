import csv
import gzip
import io
import json
import os
import zipfile
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from dialoguegraph import formulas
from dialoguegraph.errors import Refused
from dialoguegraph.reading import read_columns
from dialoguegraph.writing.jsonl import json_lines
from dialoguegraph.writing.tables import WRITERS, save_table, table_chunks
from dialoguegraph.writing.whole import save_chunks, whole_folder
from tests.forests import AWKWARD, texts

quick = settings(max_examples=25, deadline=None, derandomize=True)
columns = st.lists(texts | st.none(), min_size=1)


def written(table, format):
    return b"".join(table_chunks(table, format))


def numbered(values):
    return pa.table({"n": range(len(values)), "text": pa.array(values, pa.string())})


@quick
@given(columns, st.booleans())
@example(AWKWARD, False)
@example(AWKWARD, True)
def test_json_lines_hold_any_text_and_one_row_a_line(values, ascii_only):
    rows = [
        {"text": text, "list": [text, "x"], "meta": {"text": text, "n": 1}, "none": []} for text in ["cut", *values]
    ]
    schema = {"text": pa.string(), "list": pa.list_(pa.string()), "none": pa.list_(pa.string())}
    schema["meta"] = pa.struct({"text": pa.string(), "n": pa.int8()})
    lines = json_lines(pa.RecordBatch.from_pylist(rows, pa.schema(schema))[1:], ascii_only=ascii_only)
    assert [json.loads(line) for line in lines.decode("ascii" if ascii_only else "utf-8").splitlines()] == rows[1:]


def test_json_lines_stay_readable():
    table = pa.table({"text": ["髙① “好” 🙂"], "paid": [Decimal("1.50")], "share": [0.5], "gold": [True]})
    assert written(table, "jsonl").decode() == '{"text":"髙① “好” 🙂","paid":"1.50","share":0.5,"gold":true}\n'


@pytest.mark.parametrize("format", WRITERS)
@quick
@given(values=columns)
@example(values=AWKWARD)
def test_any_text_is_read_back_unchanged(format, tmp_path_factory, values):
    path = tmp_path_factory.mktemp("table") / f"table.{format}"
    save_table(numbered(values), path)
    assert [text or None for text in read_columns(path, ["n", "text"])["text"].to_pylist()] == [
        v or None for v in values
    ]


@quick
@given(st.lists(st.text("'=+-@ \t\r\n＝a", max_size=4), min_size=1))
@example(AWKWARD)
def test_no_csv_cell_starts_a_formula_and_the_escape_can_be_undone(values):
    table = numbered(values).rename_columns(["n", "=text"])
    cells = [row[1] for row in csv.reader(io.StringIO(written(table, "csv").decode("utf-8-sig"), newline=""))]
    assert not [cell for cell in cells if cell.startswith(("\t", "\r")) or cell.lstrip().startswith(tuple("=+-@＝"))]
    assert formulas.unescape(pa.array(cells)).to_pylist() == ["=text", *values]


def test_numbers_stay_numbers_and_lists_become_json_in_csv():
    table = pa.table({"amount": [-4], "ids": [["a", None]]})
    assert written(table, "csv").decode() == '\ufeff"amount","ids"\n-4,"[""a"",null]"\n'


def test_xlsx_holds_every_kind_of_value():
    row = {"yes": True, "no": False, "n": -4, "share": 0.5, "paid": Decimal("1.50"), "ids": ["a"], "none": None}
    book = CalamineWorkbook.from_filelike(io.BytesIO(written(pa.Table.from_pylist([row]), "xlsx")))
    cells = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert cells == [list(row), [True, False, -4, 0.5, 1.5, '["a"]', ""]]


def test_no_xlsx_cell_is_a_formula_or_a_link():
    values = [*AWKWARD, "https://example.org", "<r></r></is><f>1+1</f><is><r></r>"]
    sheet = zipfile.ZipFile(io.BytesIO(written(numbered(values), "xlsx"))).read("xl/worksheets/sheet1.xml")
    assert b"<f>" not in sheet
    assert b"<hyperlink" not in sheet


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (pa.table({"n": pa.nulls(1_048_576, pa.int8())}), "at most 1,048,576 rows. Export as Parquet"),
        (numbered(["a", "🙂" * 16_384]), "`text` in row 3 has more. Export as Parquet"),
    ],
)
def test_xlsx_past_excels_limits_is_refused_and_leaves_no_file(table, message, tmp_path):
    with pytest.raises(Refused, match=message):
        save_table(table, tmp_path / "big.xlsx")
    assert list(tmp_path.iterdir()) == []


def test_a_cell_just_within_excels_limit_is_whole(tmp_path):
    save_table(numbered(["髙" * 32_767]), tmp_path / "long.xlsx")
    assert read_columns(tmp_path / "long.xlsx", ["text"])["text"].to_pylist() == ["髙" * 32_767]


def test_parquet_declares_its_types_and_does_not_depend_on_the_batching():
    table = numbered([None] * 100_000 + ["7"])
    assert pq.read_table(pa.BufferReader(written(table, "parquet"))) == table
    assert b"".join(WRITERS["parquet"](table.to_batches(7_001), table.schema)) == written(table, "parquet")


def test_a_name_that_ends_in_gz_is_gzipped(tmp_path):
    save_table(numbered(["a"]), tmp_path / "table.JSONL.gz")
    assert gzip.decompress((tmp_path / "table.JSONL.gz").read_bytes()) == b'{"n":0,"text":"a"}\n'


def test_an_interrupted_write_leaves_what_was_there(tmp_path):
    def chunks():
        yield b"half"
        raise KeyboardInterrupt

    (tmp_path / "file").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        save_chunks(chunks(), tmp_path / "file")
    with pytest.raises(KeyboardInterrupt), whole_folder(tmp_path / "folder") as draft:
        save_chunks(chunks(), draft / "file")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"file": "old"}


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        save_chunks([b"rows"], tmp_path / "pipe")
        assert reader.read() == b"rows"
