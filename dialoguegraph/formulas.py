"""Keeping a spreadsheet from running the text of a CSV cell, in a way that reading the file undoes.

A cell that would start a formula gets an apostrophe in front. So does a cell that already looks escaped, which is
what makes the escape reversible.
"""

import pyarrow as pa
import pyarrow.compute as pc

# Spreadsheets may skip leading blanks, and East Asian ones take the full-width signs too.
_FORMULA = r"'*(?:[\t\r\n]|[\s\pZ]*[=+\-@＝＋－＠])"


def escape(texts: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(texts, f"^{_FORMULA}", r"'\0")


def unescape(texts: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(texts, f"^'({_FORMULA})", r"\1")
