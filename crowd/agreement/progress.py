"""How far labelling and review have come."""

from dataclasses import dataclass

from crowd.graph.text import count_of
from crowd.labelling.offers import Opened, count_offered
from crowd.projects.models import Project
from crowd.work.models import Kind

TITLES = {Kind.LABEL.value: "Labelling", Kind.REVIEW.value: "Peer review"}


@dataclass(frozen=True)
class Progress:
    kind: str
    tasks: int
    done: int
    # How many more people must be able to judge before every item can get all its opinions.
    judges_short: int

    @property
    def title(self) -> str:
        return TITLES[self.kind]


def judging_progress(project: Project) -> list[Progress]:
    judges = project.workers.filter(judges=True, blocked=False).count()
    progress = []
    for kind, opinions in [(Kind.LABEL.value, project.raters), (Kind.REVIEW.value, project.reviewers)]:
        offered = count_offered(project, kind)
        short = max(opinions - judges, 0) if offered.tasks_done < offered.tasks else 0
        progress.append(Progress(kind, offered.tasks, offered.tasks_done, short))
    return progress


def describe_opened(kind: str, opened: Opened) -> str:
    title = TITLES[kind]
    if not opened.dialogues:
        return f"Nothing was added: every complete dialogue has been offered for {title.lower()} already."
    return (
        f"{title} is open for {count_of(opened.dialogues, 'more dialogue')}: "
        f"{count_of(opened.utterances, 'utterance')}, "
        f"in {count_of(opened.tasks, 'task')}."
    )
