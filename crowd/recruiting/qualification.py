"""The qualification test: multiple choice, taken once."""

import re
from collections.abc import Sequence
from typing import TypedDict

from django.db import transaction

from crowd.accounts.models import Worker
from crowd.actions.log import Subject, record
from crowd.graph.text import count_of
from crowd.projects.models import Project
from crowd.projects.setup import change_project
from crowd.recruiting.models import Qualification
from dialoguegraph.errors import Refused

MAX_QUESTIONS = 100
RIGHT = ("*", "＊")


class Question(TypedDict):
    prompt: str
    choices: list[str]
    answer: str


def qualification_of(project: Project) -> Qualification | None:
    return Qualification.objects.filter(project=project).first()


@transaction.atomic
def set_qualification(project: Project, questions: list[Question], pass_mark: int | None = None) -> None:
    """Require this test, or none if it has no questions. Those who have taken an earlier one keep their result."""
    if len(questions) > MAX_QUESTIONS:
        raise Refused(f"A test can have at most {MAX_QUESTIONS} questions.", field="questions")
    for number, question in enumerate(questions, start=1):
        choices = question["choices"]
        if len(choices) < 2 or len(set(choices)) < len(choices) or not all(choices):
            raise Refused(f"Question {number} needs two or more choices, all different.", field="questions")
        if question["answer"] not in choices:
            raise Refused(f"The answer to question {number} is not one of its choices.", field="questions")
    pass_mark = len(questions) if pass_mark is None else pass_mark
    if questions and not 1 <= pass_mark <= len(questions):
        raise Refused(f"The pass mark must be between 1 and {len(questions)}.", field="pass_mark")
    record(project, Subject.PEOPLE, f"Set a qualification test of {count_of(len(questions), 'question')}.")
    change_project(project, needs_qualification=bool(questions))
    Qualification.objects.filter(project=project).delete()
    if questions:
        Qualification.objects.create(project=project, questions=questions, pass_mark=pass_mark)


def take_qualification(worker: Worker, test: Qualification, answers: Sequence[str]) -> None:
    """Mark the answers. Only the first attempt counts, however many are sent at once."""
    right = sum(answer == question["answer"] for question, answer in zip(test.questions, answers, strict=True))
    Worker.objects.filter(pk=worker.pk, qualified=None).update(qualified=right >= test.pass_mark)


def parse_questions(text: str) -> list[Question]:
    """Blank lines part the questions. Each is a line, then a line per choice, with a star before the right one."""
    questions: list[Question] = []
    for number, block in enumerate(filter(None, re.split(r"\n\s*\n", text.strip())), start=1):
        prompt, *lines = (line.strip() for line in block.split("\n"))
        starred = [line for line in lines if line.startswith(RIGHT)]
        if len(starred) != 1:
            raise Refused(f"Put * before exactly one choice of question {number}, “{prompt}”.", field="questions")
        answer = starred[0][1:].strip()
        choices = [answer if line in starred else line for line in lines]
        questions.append({"prompt": prompt, "choices": choices, "answer": answer})
    return questions


def format_questions(questions: list[Question]) -> str:
    return "\n\n".join(
        "\n".join([q["prompt"], *(f"* {choice}" if choice == q["answer"] else choice for choice in q["choices"])])
        for q in questions
    )
