import gzip
import io
import struct
import zipfile

import pyarrow as pa
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from dialoguegraph.errors import Refused
from dialoguegraph.reading import limits, read_columns, read_labels, read_topics
from dialoguegraph.reading.source import OLD_EXCEL
from tests.files import TABLE_FORMATS, delimited, json_lines, save, table, workbook

HEADER = ["topic", "opener"]
TEXTS = ["NA", "null", "007", "1e5", "TRUE", 'a "b", c; d', "a\tb\nc\r\nd", "a\u2028b\x85c", "髙① 👩‍💻", " a ", "=1+1"]
LOCAL = {
    "ja": ("cp932", [("料理", "髙橋さん、①番はどう？"), ("表", "大\ufa10のソファ")]),
    "zh": ("gb18030", [("做饭", "你喜欢做饭吗？"), ("旅行", "我订了夜车。")]),
    "en": ("cp1252", [("Café", "“It’s €5…” – really, so; much?"), ("Größe", "Où?")]),
}


def texts_of(path):
    return read_columns(path, ["text"])["text"].to_pylist()


@pytest.mark.parametrize("format", TABLE_FORMATS)
def test_text_stays_text_in_every_format(tmp_path, format):
    assert texts_of(save(tmp_path, table([["id", "text"], *(["x", text] for text in TEXTS)], format))) == TEXTS


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.text('aé髙😀,;|"\t\r\n \u2028', min_size=1), min_size=1), st.sampled_from(",;"))
def test_any_cells_that_a_csv_writer_saves_are_read_back(tmp_path_factory, texts, separator):
    content = delimited([["id", "text"], *(["x", text] for text in texts)], separator)
    assert texts_of(save(tmp_path_factory.getbasetemp(), content)) == texts


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", None])
@pytest.mark.parametrize("language", LOCAL)
def test_topics_are_the_same_however_a_spreadsheet_saved_them(tmp_path, language, encoding, separator):
    legacy, topics = LOCAL[language]
    rows = [["Topics, spring", ""], ["", ""], ["Topic ", "OPENER"], topics[0], ["", ""], topics[1], []]
    assert read_topics(save(tmp_path, delimited(rows, separator).encode(encoding or legacy)), language) == topics


@pytest.mark.parametrize(
    "content",
    [
        "topic,opener\rCafé life,Hi\r",
        "sep=;\ntopic;opener\nCafé life;Hi",
        'topic, opener\nCafé life, "Hi"\n',
        '"An unclosed title\nopener,note,topic,\nHi,,Café life,\n   \n,,,\n',
        "topic,opener\n Cafe\u0301\u00a0life ,Hi \n",
        "話題,最初の発話\nCafé life,Hi\n",
        '\ufeff{"Topic": "Café life", "opener": "Hi", "more": [1]}\r\n\r\n',
        '{"topic": "Café life", "opener": "Hi"}'.encode("utf-16"),
        '\n[\n  {"topic": "Café life",\n   "opener": "Hi"}\n]',
        workbook(Notes=[["Read me"]], Data=[[], ["", "Title"], ["", *HEADER], [], ["", "Café life", "Hi"]]),
    ],
    ids=range(10),
)
def test_untidy_files_read_as_clean_ones(tmp_path, content):
    assert read_topics(save(tmp_path, content)) == [("Café life", "Hi")]


def test_a_legacy_encoding_of_another_language_is_refused(tmp_path):
    encoding, topics = LOCAL["zh"]
    with pytest.raises(Refused, match="Save it as CSV UTF-8"):
        read_topics(save(tmp_path, delimited([HEADER, *topics]).encode(encoding)), "en")


def test_odd_looking_utf8_is_not_taken_for_a_legacy_encoding(tmp_path):
    assert texts_of(save(tmp_path, "text\n§±©®µ¶¼½¾×÷\n")) == ["§±©®µ¶¼½¾×÷"]


@pytest.mark.parametrize("texts", [['"Hello', "Fine", "Bye"], ['"Hello', "Fine", 'a 12"'], ['"No," I said', '"Oh"']])
def test_stray_quotation_marks_in_a_tsv_swallow_no_row(tmp_path, texts):
    assert texts_of(save(tmp_path, "id\ttext\n" + "".join(f"x\t{text}\n" for text in texts))) == texts


@pytest.mark.parametrize("format", ["xlsx", "jsonl", "parquet"])
def test_bare_numbers_are_read_as_text(tmp_path, format):
    path = save(tmp_path, table([["task", "worker", "label"], [12, 3.0, 0], [13, 4.5, 1]], format))
    assert read_labels(path).to_pydict() == {"task": ["12", "13"], "worker": ["3", "4.5"], "label": ["0", "1"]}


def test_a_column_that_appears_late_is_read(tmp_path):
    path = save(tmp_path, '{"text": "a", "act": null}\n{"text": "a"}\n' * 50_000 + '{"text": "b", "act": 7}')
    assert read_columns(path, ["text"], ["act"])["act"].to_pylist() == [None] * 100_000 + ["7"]


def test_a_merged_cell_counts_in_each_of_its_rows(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "merged.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("B2", HEADER)
        sheet.merge_range("B3:B4", "Food")
        sheet.write_column("C3", ["One", "Two", "Three"])
        sheet.write("B5", "Sport")
    assert read_topics(tmp_path / "merged.xlsx") == [("Food", "One"), ("Food", "Two"), ("Sport", "Three")]


def test_a_formula_error_is_not_taken_for_text(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "error.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "text")
        sheet.write_formula("A2", "=-hello", None, "#NAME?")
    with pytest.raises(Refused, match=r"Row 2: text shows the formula error #NAME\?"):
        texts_of(tmp_path / "error.xlsx")


def test_blank_labels_are_missing_and_the_last_label_counts(tmp_path):
    path = save(tmp_path, "task,worker,label\n1,a,yes\n1,b, \n2,a,no\n1,a,No\n2,b,no\n2,b,\n")
    assert read_labels(path).to_pydict() == {"task": ["2", "1", "2"], "worker": ["a", "a", "b"], "label": ["no"] * 3}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Title\n\ntopic,opener\na,b\n\nc,\n", "^Row 6: opener is empty"),
        ('topic,opener\na,"b\nb"\n,d\n', r"^Row 3 \(line 4\): topic is empty"),
        ("topic,opener\na,Well, yes\n", "^Row 2: it has 3 cells, but the header has 2"),
        ('topic,opener\na,b\nc,"d\ne,f\n', "^Row 3: a cell starts with a quotation mark"),
        ("topic,opener\na,b\0\n", "^Row 2: opener holds a NUL"),
        (workbook(Data=[[], [], HEADER, ["a", "b"], [], ["c"]]), "^Row 6: opener is empty"),
        (table([HEADER, ["a", "b"], ["c", None]], "parquet"), "^Row 2: opener is empty"),
        ('{"topic": "a", "opener": "b"}\n\n{"topic": "a"\n', "^Line 3: it is not valid JSON"),
        ('{"topic": "a", "opener": "b"}\n{"topic": "a", "opener": "\\ud83d"}', "^Line 2: .* half of a surrogate"),
        (b'{"topic": "a", "opener": "b"}\n{"topic": "a", "opener": "\xe9"}', "^Line 2: .* not UTF-8"),
        *(
            (
                'topic,opener\na,"b\nc"\ncafé,cut \ud83d\n'.encode(encoding, "surrogatepass"),
                r"^Row 3 \(line 4\): opener .* half",
            )
            for encoding in ("utf-8", "utf-8-sig", "utf-16")
        ),
        ('{"topic": "a", "opener": "b"}\n[1]', "^Line 2: it must be a JSON object"),
        ('{"topic": "a", "opener": ["b"]}', "^Line 1: opener must be text"),
        ('{"topic": 123456789012345678901234, "opener": "b"}', "^Line 1: topic is a number too long"),
        ('# a note\n{"topic": "a", "opener": "b"}', "^Line 1: the file looks like JSON Lines"),
        ("subject,opener\na,b\n", "no column named topic.*'subject', 'opener'"),
        ('{"subject": "a", "opener": "b"}', "no column named topic.*'subject', 'opener'"),
        ("topic,opener,Opener\na,b,c\n", "2 columns named opener"),
        (workbook(One=[HEADER, ["a", "b"]], Two=[HEADER, ["c", "d"]]), "The sheets 'One', 'Two' all have"),
        (" \n", "it is empty"),
        (b"\xef\xbb\xbf", "no column named topic"),
        ("topic,opener\n", "no topics"),
        (table([HEADER, ["a", "b"]], "csv.gz")[:-9], "cut short"),
        (table([HEADER, ["a", "b"]], "parquet")[:-9], "cut short"),
        (table([HEADER, ["a", "b"]], "xlsx")[:-90], "cut short"),
        (f"topic,opener\n{'a' * 501},b\n", "^Row 2: topic is over 500 characters"),
        (f"topic,opener\na,{'b' * 2_000_001}\n", "^Row 2: a cell is over 1,000,000 characters"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 50 and value.isprintable() else "",
)
def test_a_fault_is_named_with_the_row_that_an_editor_shows(tmp_path, content, message):
    with pytest.raises(Refused, match=message):
        read_topics(save(tmp_path, content))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(Refused, match=r"absent\.csv cannot be read: No such file"):
        read_topics(tmp_path / "absent.csv")


def zipped(content):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", content)
    return data.getvalue()


def repeated_in_parquet(content):
    data = io.BytesIO()
    parquet.write_table(pa.table({"text": [content[:1_000].decode()] * (len(content) // 1_000)}), data)
    return data.getvalue()


@pytest.mark.parametrize("pack", [gzip.compress, zipped, repeated_in_parquet])
def test_a_small_file_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(limits, "MAX_BYTES", 100_000)
    path = save(tmp_path, pack(b"a" * 2_000_000))
    assert path.stat().st_size < 100_000
    with pytest.raises(Refused, match="when unpacked"):
        texts_of(path)


@pytest.mark.parametrize("pack", [gzip.compress, zipped])
def test_a_file_packed_far_tighter_than_any_text_is_refused_early(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(limits, "PACKING_FROM", 100_000)
    with pytest.raises(Refused, match="over 200 times as large"):
        texts_of(save(tmp_path, pack(b"a" * 2_000_000)))


@pytest.mark.parametrize("format", ["csv", "jsonl", "parquet", "xlsx"])
def test_too_many_rows_are_refused(tmp_path, monkeypatch, format):
    monkeypatch.setattr(limits, "MAX_ROWS", 5)
    with pytest.raises(Refused, match="more than 5 rows"):
        texts_of(save(tmp_path, table([["text"], *[["a"]] * 6], format)))


def test_the_escape_of_a_formula_is_undone_only_in_csv(tmp_path):
    assert texts_of(save(tmp_path, "text\n'=1+1\n'tis\n")) == ["=1+1", "'tis"]
    assert texts_of(save(tmp_path, json_lines([{"text": "'=1+1"}]))) == ["'=1+1"]


@pytest.mark.parametrize("dates", [pa.array([2**62], pa.timestamp("us")), pa.array([2**31 - 1], pa.date32())])
def test_parquet_date_beyond_the_calendar_is_refused(tmp_path, dates):
    parquet.write_table(pa.table({"topic": dates, "opener": ["Hi"]}), tmp_path / "topics")
    with pytest.raises(Refused, match="cannot be read"):
        read_topics(tmp_path / "topics")


def test_stray_cell_far_away_is_refused_before_it_fills_the_memory_but_formatting_is_not(tmp_path):
    for name, stray in [("formatted", None), ("stray", "x")]:
        with xlsxwriter.Workbook(tmp_path / name) as book:
            sheet = book.add_worksheet()
            sheet.write_row("A1", HEADER)
            sheet.write_row("A2", ["Tea", "Milk?"])
            sheet.write("XFD500", stray, book.add_format({"bold": True}))
    assert read_topics(tmp_path / "formatted") == [("Tea", "Milk?")]
    with pytest.raises(Refused, match="column XFD and row 500, but is nearly empty"):
        read_topics(tmp_path / "stray")


def test_stray_cell_in_an_old_excel_file_is_refused_before_the_file_is_opened(tmp_path):
    dimensions = struct.pack("<HHIIHHH", 0x200, 14, 0, 65_536, 0, 256, 0)
    with pytest.raises(Refused, match="column IV and row 65,536, but is nearly empty"):
        read_topics(save(tmp_path, OLD_EXCEL + dimensions))


@pytest.mark.parametrize(("name", "member"), [("topics.ods", "mimetype"), ("topics.xlsb", "xl/workbook.bin")])
def test_opendocument_or_binary_workbook_is_refused_with_a_remedy_before_it_is_opened(tmp_path, name, member):
    with zipfile.ZipFile(tmp_path / name, "w") as files:
        files.writestr(member, "")
    with pytest.raises(Refused, match="Save it as XLSX or CSV"):
        read_topics(tmp_path / name)
