"""What the default classifier reads around an utterance."""

from dataclasses import dataclass

import numpy as np

from training.dialogues import Dialogues

EARLIER = 2


@dataclass(frozen=True)
class Windows:
    tokens: list[list[int]]
    """Each different text, once."""
    links: np.ndarray
    """For each utterance: itself, the EARLIER ones and its replies, as places in `tokens` from 1, and 0 for none."""
    same_speaker: np.ndarray


def window_links(dialogues: Dialogues, rows: np.ndarray) -> np.ndarray:
    return np.hstack([dialogues.ancestors(rows, EARLIER), dialogues.replies[rows]])
