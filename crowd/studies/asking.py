"""Getting a study's lines from its models. No transaction may be open meanwhile."""

from collections.abc import Sequence

from crowd.chat import bots
from crowd.graph.text import storable
from crowd.studies.models import Conversation, Study, Trial
from dialoguegraph.chat import Prompt
from dialoguegraph.studies.order import derive_seed
from dialoguegraph.studies.repetition import first_repeat


def next_lines(study: Study, model: str, dialogues: Sequence[tuple[Trial, Sequence[str]]]) -> list[str]:
    """A model's reply to each dialogue. Every model gets the same seed for the same turn of the same item."""
    prompts = [Prompt(turns, seed=derive_seed(study.seed, trial.number, len(turns))) for trial, turns in dialogues]
    return [storable(reply.text).strip() for reply in bots.ask(bots.find_bot(study.project, model), prompts)]


def note_ending(study: Study, conversation: Conversation) -> None:
    """After a model's line, set the ending and length if the conversation is over."""
    rules, dialogue = study.rules, [conversation.trial.item.text, *conversation.lines]
    repeat = first_repeat(dialogue, both_speakers=not rules.live)
    at_limit = sum(map(rules.by_model, range(1, len(dialogue)))) >= study.turns
    if repeat is not None and (at_limit or rules.open_ended):
        conversation.ending, conversation.length = Conversation.Ending.REPEATED, repeat + 1
    elif at_limit:
        conversation.ending, conversation.length = Conversation.Ending.LIMIT, len(dialogue)
