"""A study's results as tables, which the page, CSV and LaTeX all show."""

from collections.abc import Mapping, Sequence
from typing import Any

from dialoguegraph.agreement.tables import Table
from dialoguegraph.studies.paired import Comparison
from dialoguegraph.studies.results import LengthResults, QuestionResults, Results
from dialoguegraph.studies.scale import SCORES

MEAN = {"items": "Items", "mean": "Mean", "interval": "95% interval"}
ENDINGS = {"gave_up": "Person gave up", "repeated": "Model repeated", "limit": "Reached the limit"}
SMALLEST_P = 0.0001


class Tests(Table):
    def cells(self, row: Mapping[str, Any]) -> list[str]:
        """Rounding would show a small p as zero."""
        small = {key for key in ("p", "p_holm") if row[key] is not None and row[key] < SMALLEST_P}
        cells = zip([*self.names, *self.figures], super().cells(row), strict=True)
        return [f"<{SMALLEST_P}" if key in small else cell for key, cell in cells]


def result_tables(results: Results) -> list[Table]:
    tables = [table for question in results["questions"] for table in question_tables(question)]
    if results["lengths"]:
        tables += length_tables(results["lengths"])
    return [*tables, kappa_table(results), rater_table(results)]


def question_tables(question: QuestionResults) -> list[Table]:
    name = question["question"]
    rows = [
        {
            **model,
            **{f"share_{score}": model["shares"] and model["shares"][score] for score in SCORES},
            "reason": " ".join(filter(None, [model["reason"], model["kappa_reason"]])) or None,
        }
        for model in question["models"]
    ]
    shares = {f"share_{score}": f"Share of {score}" for score in SCORES}
    note = "Scores run from 0 to 2. Means and t intervals are over items, shares over all ratings. Kappa is Fleiss'."
    figures = {"ratings": "Ratings", **MEAN, **shares, "kappa": "Kappa"}
    return [
        Table(name, name.capitalize(), {"model": "Model"}, figures, rows, note),
        _tests(name, question["comparisons"]),
    ]


def length_tables(lengths: LengthResults) -> list[Table]:
    rows = [{**model, **model["endings"]} for model in lengths["models"]]
    note = "In utterances, the opener included, until the person gives up, the model repeats itself or the limit."
    figures = {"dialogues": "Dialogues", **MEAN, **ENDINGS}
    return [
        Table("length", "Dialogue length", {"model": "Model"}, figures, rows, note),
        _tests("length", lengths["comparisons"]),
    ]


def kappa_table(results: Results) -> Table:
    rows = [
        {**question, "interval": question["kappa_interval"], "reason": question["kappa_reason"]}
        for question in results["questions"]
    ]
    figures = {"kappa": "Kappa", "interval": "95% interval"}
    return Table("kappa", "Fleiss' kappa over all models", {"question": "Question"}, figures, rows)


def rater_table(results: Results) -> Table:
    raters = results["raters"]
    figures: dict[str, str] = {}
    if any(rater["ratings"] for rater in raters):
        figures |= {"ratings": "Ratings", "mean_score": "Mean score", "agreement": "Agreement with others"}
    if any(rater["chats"] for rater in raters):
        figures |= {"chats": "Chats", "mean_length": "Mean length"}
    return Table("raters", "Raters", {"worker": "Rater"}, figures, raters)


def _tests(name: str, comparisons: Sequence[Comparison]) -> Table:
    figures = {**MEAN, "mean": "Difference", "t": "t", "p": "p", "p_holm": "p (Holm)"}
    note = "Two-sided and paired by item. Holm's correction is for the pairs in this table."
    names = {"first": "Model", "second": "Against"}
    return Tests(f"{name}_tests", f"Paired t-tests of {name}", names, figures, comparisons, note)
