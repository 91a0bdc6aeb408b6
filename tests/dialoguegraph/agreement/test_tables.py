import pyarrow as pa

from dialoguegraph.agreement import measure
from dialoguegraph.agreement.latex import to_latex
from dialoguegraph.agreement.tables import Table, long_form, report_tables
from dialoguegraph.agreement.text import summarise


def counts(*names):
    return Table("counts", "100% of it", {"name": "Name"}, {"n": "N"}, [{"name": name, "n": 1} for name in names])


def test_latex_prints_a_name_as_it_is_written():
    lines = to_latex([counts("[a] & b_c\n\\input{x} ^~$#<")]).splitlines()
    escaped = r"{[}a] \& b\_c \textbackslash{}input\{x\} \textasciicircum{}\textasciitilde{}\$\#\textless{}"
    assert escaped + r" & 1 \\" in lines
    assert r"\caption{100\% of it.}" in lines


def test_a_table_longer_than_a_page_breaks_across_pages_and_an_empty_one_is_dropped():
    latex = to_latex([counts(), counts(*"x" * 41)])
    assert (latex.count(r"\begin{longtable}"), latex.count(r"\begin{table}")) == (1, 0)


def test_the_long_form_keeps_full_precision_and_reasons():
    labels = pa.table(
        {"task": [*range(30), *range(30), 31], "worker": [*"a" * 30, *"b" * 31], "label": [*"xy" * 27, *"xxxxxxz"]}
    )
    report = measure(labels)
    rows = {(row["table"], row["name"], row["figure"]): row for row in long_form(report_tables(report)).to_pylist()}
    kappa = [rows["overall", "Fleiss' kappa", figure]["value"] for figure in ("value", "low", "high")]
    assert kappa == [report["fleiss_kappa"], *report["fleiss_kappa_interval"]]
    assert rows["pairs", "a", "items"]["other"] == "b"
    assert rows["per_label", "z", "kappa"]["reason"] == "No item with two raters has this label."


def test_a_label_cannot_drive_the_terminal():
    text = summarise(measure(pa.table({"task": [1, 1], "worker": ["a", "b"], "label": ["\x1b[2J", "fine"]})))
    assert "\x1b" not in text
    assert r"'\x1b[2J'" in text
