"""How much one import may hold. Each limit is far above real use, and stops a damaged file from filling the machine."""

from dialoguegraph.errors import Refused

# Unpacked. It also keeps a column within the 32-bit offsets of one Arrow array.
MAX_BYTES = 2_000_000_000
# Real text packs to between a third and a fiftieth. Small files may pack as well as they like.
MAX_PACKING, PACKING_FROM = 200, 100_000_000
MAX_ROWS = 20_000_000
MAX_BLANK_CELLS = 5_000_000
MAX_DEPTH = 100_000
MAX_TEXT = 1_000_000
# Ids, topics, speakers, labels and people's names. PostgreSQL can index 2,704 bytes.
MAX_NAME = 500


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise Refused(f"The file holds more than {MAX_BYTES / 1e9:g} GB when unpacked. Import it in parts.")


def check_unpacking(packed: int, unpacked: int) -> None:
    check_bytes(unpacked)
    if unpacked > max(PACKING_FROM, MAX_PACKING * packed):
        raise Refused(f"The file is over {MAX_PACKING} times as large when unpacked. If it is sound, unpack it first.")


def check_rows(count: int) -> None:
    if count > MAX_ROWS:
        raise Refused(f"The file has more than {MAX_ROWS:,} rows. Import it in parts.")
