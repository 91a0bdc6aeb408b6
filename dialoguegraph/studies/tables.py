"""A study's results as tables, which the page, CSV and LaTeX all show."""

from collections.abc import Sequence
from typing import Any

from dialoguegraph.agreement.tables import Table, show
from dialoguegraph.studies.paired import Comparison
from dialoguegraph.studies.results import LengthResults, QuestionResults, Results
from dialoguegraph.studies.scale import SCORES

MEAN = {"items": "Items", "mean": "Mean", "interval": "95% interval"}
ENDINGS = {"gave_up": "Person gave up", "repeated": "Model repeated", "limit": "Reached the limit"}
DECIMALS = 2
SMALLEST_P = 0.001


class StudyTable(Table):
    def cell(self, key: str, figure: Any) -> str:
        if figure is not None and (key.startswith("share_") or key in (*ENDINGS, "agreement")):
            return f"{figure:.0%}"
        if figure is not None and key in ("p", "p_holm"):
            # Rounding would show a small p as zero.
            return f"<{SMALLEST_P}" if figure < SMALLEST_P else show(figure, 3)
        return show(figure, DECIMALS)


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
        StudyTable(name, name.capitalize(), {"model": "Model"}, figures, rows, note),
        _tests(name, question["comparisons"]),
    ]


def length_tables(lengths: LengthResults) -> list[Table]:
    rows = [{**model, **model["endings"]} for model in lengths["models"]]
    note = "In utterances, the opener included, until the person gives up, the model repeats itself or the limit."
    figures = {"dialogues": "Dialogues", **MEAN, **ENDINGS}
    return [
        StudyTable("length", "Dialogue length", {"model": "Model"}, figures, rows, note),
        _tests("length", lengths["comparisons"]),
    ]


def kappa_table(results: Results) -> Table:
    rows = [
        {**question, "interval": question["kappa_interval"], "reason": question["kappa_reason"]}
        for question in results["questions"]
    ]
    figures = {"kappa": "Kappa", "interval": "95% interval"}
    return StudyTable("kappa", "Fleiss' kappa over all models", {"question": "Question"}, figures, rows)


def rater_table(results: Results) -> Table:
    raters = results["raters"]
    figures: dict[str, str] = {}
    if any(rater["ratings"] for rater in raters):
        figures |= {"ratings": "Ratings", "mean_score": "Mean score", "agreement": "Agreement with others"}
    if any(rater["chats"] for rater in raters):
        figures |= {"chats": "Chats", "mean_length": "Mean length"}
    return StudyTable("raters", "Raters", {"worker": "Rater"}, figures, raters)


def _tests(name: str, comparisons: Sequence[Comparison]) -> Table:
    figures = {**MEAN, "mean": "Difference", "t": "t", "p": "p", "p_holm": "p (Holm)"}
    note = "Two-sided and paired by item. Holm's correction is for the pairs in this table."
    names = {"first": "Model", "second": "Against"}
    return StudyTable(f"{name}_tests", f"Paired t-tests of {name}", names, figures, comparisons, note)
