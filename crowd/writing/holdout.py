"""Which split a written reply belongs to.

Whole subtrees are held out, so that no validation or test utterance is the context of a training sample. They start at
the first turn wide enough to be shared 90/5/5. The utterances above them are the trunk, and count as train.
"""

import json
from itertools import accumulate
from operator import mul

from crowd.projects.models import Project
from crowd.work import sql
from dialoguegraph.splits import TRAIN, next_split

ENOUGH_SUBTREES = 60
# Subtrees grow unevenly under a budget, and more of them even that out. It is worth a trunk of this share of the data.
PLENTY_OF_SUBTREES = 400
SMALL_TRUNK = 0.05


def split_below_trunk(project: Project, turn: int) -> tuple[str, bool]:
    """The split of a reply to a trunk utterance, and whether the reply is in the trunk too."""
    openers = sql.trunk_openers.first(project=project.pk, most=PLENTY_OF_SUBTREES).openers
    widths = list(accumulate(project.branching, mul, initial=openers))
    planned = min(sum(widths), project.max_utterances or sum(widths))
    wanted = PLENTY_OF_SUBTREES if sum(widths[: turn + 1]) <= SMALL_TRUNK * planned else ENOUGH_SUBTREES
    # A turn that is as wide as the tree ever gets will do, too.
    if widths[turn] < min(wanted, widths[-1]):
        return TRAIN, True
    subtrees = json.loads(sql.lock_subtrees.first(project=project.pk).subtrees)
    split = next_split(subtrees)
    sql.save_subtrees(project=project.pk, subtrees=json.dumps({**subtrees, split: subtrees.get(split, 0) + 1}))
    return split, False
