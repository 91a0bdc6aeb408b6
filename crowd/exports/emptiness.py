"""Why an export has no rows, in words for the admin."""

from django.db.models import QuerySet

from crowd.graph.models import Utterance
from crowd.projects.models import Project
from dialoguegraph.splits import SPLITS
from dialoguegraph.writing.catalogue import Export


def why_empty(project: Project, export: Export) -> str:
    """The reason, or "" if the export has rows."""
    asked = {name: value for name, value in [("split", export.split), ("topic__name", export.topic)] if value}
    place = "the project" if export.topic is None else f"the topic {export.topic!r}"
    if export.split:
        place = f"the {export.split} split of {place}"
    live = project.utterances.live()
    replies = live.exclude(parent=None)

    if not live.filter(**asked).exists():
        return f"There are no utterances in {place}."
    if export.kind == "labels" and not project.judgments.counted().filter(utterance__in=live.filter(**asked)).exists():
        return f"Nobody has labelled an utterance in {place}."
    if export.kind == "paths" and not project.utterances.dialogue_ends().filter(**asked).exists():
        return f"No complete dialogue ends in {place}."
    if export.kind in ("pairs", "topic-pairs", "trl", "knover") and not replies.filter(**asked).exists():
        return f"There are no replies in {place}."
    if export.kind == "topic-pairs":
        splits = (replies.filter(split=split) for split in SPLITS if export.split in (None, split))
        if not any(_spans_trees(split) and split.filter(**asked).exists() for split in splits):
            return "A false reply comes from another tree of the same split, and each split here has only one tree."
    return ""


def _spans_trees(utterances: QuerySet[Utterance]) -> bool:
    return any(utterances.exclude(root=root).exists() for root in utterances.values_list("root", flat=True)[:1])
