"""Having the models say their part before people come. What is said is stored at once, so a new try carries on."""

import time
from collections.abc import Sequence

from django.db import transaction

from crowd.actions.log import Subject, record
from crowd.chat import bots
from crowd.errands.errand import find_errand, start_errand
from crowd.errands.models import Errand
from crowd.graph.walks import dialogue_up_to
from crowd.projects.models import Project
from crowd.studies.asking import next_lines, note_ending
from crowd.studies.models import HUMAN, Conversation, Study, Trial
from crowd.studies.slots import chat_slots, rating_slots
from crowd.work.locks import lock_reshaping
from crowd.work.models import Slot
from dialoguegraph.errors import Refused

# Few, so that people who are chatting do not wait long behind them.
BATCH = 4
# Seconds between tries while a model is unavailable: enough for its process to come back.
WAITS = (1, 2, 4, 8, 15, 30, 60)


def start_preparing(study: Study) -> None:
    if _needs_preparing(study):
        Study.objects.filter(pk=study.pk).update(problem="")
        errand = start_errand(study.project, prepare_in_errand, study_id=study.pk)
        Study.objects.filter(pk=study.pk).update(errand=errand.name)
        study.refresh_from_db()


def resume_preparing(study: Study) -> None:
    if _needs_preparing(study):
        record(study.project, Subject.MODELS, f"Resumed preparing study {study.pk}.")
        start_preparing(study)


def _needs_preparing(study: Study) -> bool:
    return study.state == Study.State.PREPARING and not is_being_prepared(study)


def is_being_prepared(study: Study) -> bool:
    try:
        return find_errand(study.project, prepare_in_errand, study.errand).is_running
    except Refused:
        return False


def prepare_in_errand(project: Project, errand: Errand, study_id: int) -> None:
    Study.objects.filter(pk=study_id).update(errand=errand.name)
    prepare(project.studies.get(pk=study_id))


def prepare(study: Study) -> None:
    """Leave the study paused and ready to open, or else with the `problem` that stopped it."""
    trials = list(study.trials.select_related("item").order_by("number"))
    for model in study.bots:
        try:
            if study.rules.live:
                # Only to find a model that does not work before a person does.
                _patiently(study, model, [(trials[0], [trials[0].item.text])])
            else:
                said = set(Conversation.objects.filter(trial__study=study, model=model).values_list("trial", flat=True))
                missing = [trial for trial in trials if trial.pk not in said]
                for start in range(0, len(missing), BATCH):
                    _converse(study, model, missing[start : start + BATCH])
        except Refused as refusal:
            Study.objects.filter(pk=study.pk).update(problem=f"{model}: {refusal}")
            return
    if study.human:
        controls = (Conversation(trial=trial, model=HUMAN) for trial in trials)
        Conversation.objects.bulk_create(controls, ignore_conflicts=True)
    _add_slots(study)


def context_of(study: Study, trial: Trial) -> list[str]:
    """What the models and the raters are given."""
    dialogue = [utterance.text for utterance in dialogue_up_to(trial.item)]
    return dialogue[:-1] if study.rules.single_reply else dialogue


def _converse(study: Study, model: str, trials: Sequence[Trial]) -> None:
    conversations = [Conversation(trial=trial, model=model) for trial in trials]
    contexts = [context_of(study, trial) for trial in trials]
    for _turn in range(study.turns):
        so_far = [(each.trial, context + each.lines) for each, context in zip(conversations, contexts, strict=True)]
        for conversation, line in zip(conversations, _patiently(study, model, so_far), strict=True):
            conversation.lines.append(line)
    if not study.rules.single_reply:
        for conversation in conversations:
            note_ending(study, conversation)
    Conversation.objects.bulk_create(conversations, ignore_conflicts=True)


def _patiently(study: Study, model: str, dialogues: Sequence[tuple[Trial, Sequence[str]]]) -> list[str]:
    for seconds in WAITS:
        try:
            return next_lines(study, model, dialogues)
        except bots.Unavailable:
            time.sleep(seconds)
    return next_lines(study, model, dialogues)


@transaction.atomic
def _add_slots(study: Study) -> None:
    # Keeps out removals, which would miss the new slots.
    lock_reshaping(study.project)
    if Study.objects.filter(pk=study.pk, state=Study.State.PREPARING).update(state=Study.State.PAUSED, problem=""):
        slots = []
        for trial in study.trials.select_related("item").prefetch_related("conversations"):
            slots += chat_slots(trial) if study.rules.live else rating_slots(trial, list(trial.conversations.all()))
        Slot.objects.bulk_create(slots)
