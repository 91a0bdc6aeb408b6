"""The utterances on which raters differ, with what an admin needs to settle them."""

from collections import defaultdict
from dataclasses import dataclass

from crowd.agreement.answers import answers_to, label_rows, read_answers
from crowd.graph.models import Utterance
from crowd.graph.walks import dialogue_up_to
from crowd.labelling.models import Ruling
from crowd.projects.models import Project
from crowd.web.kept import kept
from dialoguegraph.agreement import disputes

TURNS_SHOWN = 4


@dataclass(frozen=True)
class Dispute:
    utterance: Utterance
    # The turns before it, oldest first.
    context: list[Utterance]
    # Each label with the pseudonyms of those who chose it, the most chosen first.
    votes: dict[str, list[str]]
    consensus: str
    ruling: Ruling | None


class Disputes:
    """A project's disputes, the sharpest first, to be sliced a page at a time. A ruling keeps its dispute in place."""

    def __init__(self, project: Project, question: str) -> None:
        self.project, self.question = project, question
        sources = [label_rows(project, question)]
        self.ranked = kept(project, f"{question}:disputes", sources, lambda: disputes(read_answers(project, question)))

    def __len__(self) -> int:
        return self.ranked.num_rows

    def __getitem__(self, part: slice) -> list[Dispute]:
        agreed = {row["task"]: row["label"] for row in self.ranked[part].to_pylist()}
        rulings = {ruling.utterance_id: ruling for ruling in self.project.rulings.filter(utterance__in=agreed)}
        utterances = self.project.utterances.select_related("topic").in_bulk(agreed)
        votes: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        answers = answers_to(self.project, self.question).filter(utterance__in=agreed)
        for task, label, worker in answers.order_by("worker").values_list("utterance", "choice", "worker__pseudonym"):
            votes[task][label].append(worker)
        return [
            Dispute(
                utterances[task],
                dialogue_up_to(utterances[task], TURNS_SHOWN)[:-1],
                dict(sorted(votes[task].items(), key=lambda vote: (-len(vote[1]), vote[0]))),
                label,
                rulings.get(task),
            )
            for task, label in agreed.items()
        ]
