"""A file's bytes, unpacked within the size limit, and the kind of file that they are."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from dialoguegraph.errors import Refused
from dialoguegraph.reading import limits

GZIP, ZIP, OLD_EXCEL, PARQUET = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"
# An object's first key, or a list of objects. A title row such as "[Draft]" is neither.
JSON_START = re.compile(rb'(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]*(?:\[[\s\0]*)?\{[\s\0]*["}]')


class Kind(Enum):
    DELIMITED = "CSV or TSV"
    JSON = "JSON Lines"
    PARQUET = "Parquet"
    WORKBOOK = "XLSX"
    ARCHIVE = "ZIP"


@dataclass(frozen=True)
class Source:
    data: bytes
    kind: Kind


def load(path: Path | str) -> Source:
    """Read a file. Its kind comes from its content, since names are often wrong or missing."""
    try:
        limits.check_bytes(Path(path).stat().st_size)
        data = Path(path).read_bytes()
    except OSError as error:
        raise Refused(f"{path} cannot be read: {error.strerror}.") from error
    with _unpacking():
        if data.startswith(GZIP):
            data = _gunzip(data)
        return Source(data, _kind_of(data))


def load_member(archive: Source, name: str) -> Source | None:
    """The file of this name in a ZIP archive, in whichever folder it is."""
    with _unpacking(), zipfile.ZipFile(io.BytesIO(archive.data)) as files:
        found = [member for member in files.namelist() if member.rpartition("/")[2] == name]
        if len(found) > 1:
            raise Refused(f"The ZIP archive holds {len(found)} files named {name}. Import one corpus at a time.")
        return Source(files.read(found[0]), Kind.JSON) if found else None


@contextmanager
def _unpacking() -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, RuntimeError, ValueError, zlib.error, zipfile.BadZipFile) as error:
        raise Refused(f"The file cannot be unpacked. It may be cut short or damaged: {error}") from error


def _gunzip(packed: bytes) -> bytes:
    # Measure first, keeping nothing: a small file can unpack to more than the machine's memory.
    with gzip.open(file := io.BytesIO(packed)) as stream:
        while stream.read(1 << 20):
            limits.check_unpacking(file.tell(), stream.tell())
        size = stream.tell()
        stream.seek(0)
        return stream.read(size)


def _kind_of(data: bytes) -> Kind:
    if not data or data.isspace():
        return Kind.JSON  # A table without rows, as JSON Lines has no header.
    if data.startswith(PARQUET):
        return Kind.PARQUET
    if data.startswith(OLD_EXCEL):
        return Kind.WORKBOOK
    if data.startswith(ZIP):
        return _kind_of_zip(data)
    limits.check_rows(data.count(b"\n") or data.count(b"\r"))
    return Kind.JSON if JSON_START.match(data) else Kind.DELIMITED


def _kind_of_zip(data: bytes) -> Kind:
    with zipfile.ZipFile(io.BytesIO(data)) as files:
        limits.check_unpacking(len(data), sum(member.file_size for member in files.infolist()))
        # This holds each member to its stated size, which the workbook reader does not.
        if damaged := files.testzip():
            raise zipfile.BadZipFile(f"{damaged} fails its checksum")
        # For these two formats, the workbook reader would take gigabytes for one stray cell.
        if "mimetype" in files.namelist():
            raise Refused("An OpenDocument file cannot be read. Save it as XLSX or CSV.")
        if "xl/workbook.bin" in files.namelist():
            raise Refused("A binary workbook (XLSB) cannot be read. Save it as XLSX or CSV.")
        return Kind.WORKBOOK if "[Content_Types].xml" in files.namelist() else Kind.ARCHIVE
