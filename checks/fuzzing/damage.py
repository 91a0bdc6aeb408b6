"""Ways to damage a valid file: its values, its column types, its bytes, or a member inside its archive."""

import contextlib
import copy
import datetime
import decimal
import io
import re
import zipfile
from random import Random
from typing import Any

import pyarrow as pa
from pyarrow import parquet

from checks.fuzzing.samples import Sample
from tests.jobs.samples import zipped

TEXTS = [
    *(
        "",
        " ",
        "\0",
        "\ud83d",
        "\ufeff",
        "\u2028",
        "\r",
        "\t",
        '"',
        "\\",
        "\\.",
        "\\N",
        "%s",
        "{}",
        "=1+1",
        "'=",
        "<b>",
    ),
    *(
        "a",
        "b",
        "known",
        "reply",
        "test",
        "text",
        "id",
        "NaN",
        "1.0",
        "ß",
        "ﷺ" * 400,
        "😀" * 500,
        "x" * 501,
        "y" * 40_000,
    ),
]
NUMBERS = [0, -1, 1.5, 2**31, 2**63, 2**64, -(10**30), 1e308, float("nan"), float("inf")]
VALUES = [*TEXTS, *NUMBERS, None, True, [], {}, [None], [[]], {"": {}}, ["a", 1], [{"role": "user"}]]
FRAGMENTS = [text.encode(errors="surrogatepass") for text in TEXTS] + [b"\xff", b",", b"\n", b"[" * 2000, b"9" * 5000]
COLUMNS = [
    pa.array([b"\xff\xfe"]),
    pa.array([b"a"], pa.binary(1)),
    pa.array([2**64 - 1], pa.uint64()),
    pa.array([2**62], pa.timestamp("us")),
    pa.array([1], pa.timestamp("ns")),
    pa.array([1], pa.timestamp("s", "Nowhere/Land")),
    pa.array([2**31 - 1], pa.date32()),
    pa.array([1], pa.time64("ns")),
    pa.array([datetime.timedelta(1)]),
    pa.array([decimal.Decimal("1.50")]),
    pa.array([[1]]),
    pa.array([["a"]]),
    pa.array([{"a": "b"}]),
    pa.array([[("a", 1)]], pa.map_(pa.string(), pa.int8())),
    pa.array([7]).dictionary_encode(),
    pa.array(["a"], pa.large_string()),
    pa.nulls(1),
]
# For a workbook's XML: cells and ranges far away, and numbers that point nowhere.
ATTRIBUTES = [
    b"XFD1048576",
    b"A1048576",
    b"XFD1",
    b"XFD6000",
    b"CA1048576",
    b"A0",
    b"ZZZZZZZZ9",
    b"A1:XFD1048576",
    b"B9:A1",
    b"4294967295",
    b"-1",
]


def damaged(sample: Sample, chance: Random) -> bytes:
    data = sample.write(sample.content)
    ways = [_change_values, _change_values, _change_bytes]
    ways += [_change_member] * 2 * data.startswith(b"PK") + [_change_column] * data.startswith(b"PAR1")
    return chance.choice(ways)(sample, data, chance)


def _change_values(sample: Sample, data: bytes, chance: Random) -> bytes:
    content = copy.deepcopy(sample.content)
    for _ in range(chance.randint(1, 3)):
        if places := list(_places(content)):
            holder, key = chance.choice(places)
            other, other_key = chance.choice(places)
            if chance.random() < 0.1:
                del holder[key]
            else:
                holder[key] = copy.deepcopy(other[other_key] if chance.random() < 0.25 else chance.choice(VALUES))
            # A format's own writer refuses some values, such as a list in a cell.
            with contextlib.suppress(Exception):
                data = sample.write(content)
    return data


def _places(holder: Any) -> Any:
    for key in holder if isinstance(holder, dict) else range(len(holder)):
        yield holder, key
        if isinstance(holder[key], dict | list):
            yield from _places(holder[key])


def _change_bytes(sample: Sample, data: bytes, chance: Random) -> bytes:
    for _ in range(chance.randint(1, 3)):
        at = chance.randint(0, len(data))
        changes = [
            (chance.randbytes(1), 1),
            (chance.randbytes(1), 1),
            (b"\xff\xff\xff\x7f", 4),
            (chance.choice(FRAGMENTS), 0),
            (data[chance.randint(0, at) : at], 0),
            (b"", chance.choice([1, 8, len(data)])),
        ]
        new, replaced = chance.choice(changes)
        data = data[:at] + new + data[at + replaced :]
    return data


def _change_member(sample: Sample, data: bytes, chance: Random) -> bytes:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    name = chance.choice([*members, *[name for name in members if "sheet1" in name] * 10])
    content = members.pop(name)
    values = list(re.finditer(rb'(?<==")[^"]*|(?<=<v>)[^<]*', content))
    values += list(re.finditer(rb'(?<=<c r=")[^"]*', content)) * 3
    if values and chance.random() < 0.6:
        start, end = chance.choice(values).span()
        members[name] = content[:start] + chance.choice(ATTRIBUTES) + content[end:]
    elif chance.random() < 0.8:
        members[name] = _change_bytes(sample, content, chance)
    else:
        members[chance.choice(["other", f"{name}/{name}", f"folder/{name}", "n" * 300 + name])] = content
    return zipped(members).read()


def _change_column(sample: Sample, data: bytes, chance: Random) -> bytes:
    table = parquet.read_table(pa.BufferReader(data))
    at, file = chance.randrange(table.num_columns), io.BytesIO()
    column = pa.concat_arrays([chance.choice(COLUMNS)] * len(table))
    parquet.write_table(table.set_column(at, table.column_names[at], column), file)
    return file.getvalue()
