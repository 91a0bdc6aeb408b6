"""Tables as LaTeX, to be pasted or \\input into a paper."""

from collections.abc import Iterable

from dialoguegraph.agreement.tables import Table

ROWS_ON_A_PAGE = 40
PREAMBLE = "% Needs \\usepackage{booktabs,longtable}. Names outside the Latin alphabet need XeLaTeX or LuaLaTeX."
ESCAPES = str.maketrans(
    {
        **{sign: "\\" + sign for sign in "&%$#_{}"},
        # After a row's \\, LaTeX would read these as its arguments.
        **{sign: "{" + sign + "}" for sign in "[*"},
        **dict.fromkeys(map(chr, [*range(32), 127]), " "),
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


def to_latex(tables: Iterable[Table]) -> str:
    return "\n\n".join([PREAMBLE, *(_typeset(table) for table in tables if table.rows)]) + "\n"


def _typeset(table: Table) -> str:
    columns = "{" + "l" * len(table.names) + "r" * len(table.figures) + "}"
    caption = r"\caption{" + f"{table.title}. {table.note}".strip().translate(ESCAPES) + "}"
    head = [r"\toprule", _line(table.headings), r"\midrule"]
    body = [*(_line(table.cells(row)) for row in table.rows), r"\bottomrule"]
    if len(table.rows) > ROWS_ON_A_PAGE:
        lines = [r"\begin{longtable}" + columns, caption + r" \\", *head, r"\endhead", *body, r"\end{longtable}"]
    else:
        tabular = [r"\begin{tabular}" + columns, *head, *body, r"\end{tabular}"]
        lines = [r"\begin{table}[ht]", r"\centering", *tabular, caption, r"\end{table}"]
    return "\n".join(lines)


def _line(cells: list[str]) -> str:
    return " & ".join(cell.translate(ESCAPES) for cell in cells) + r" \\"
