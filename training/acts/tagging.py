"""Tagging many utterances, a chunk at a time, so that it resumes where it stopped."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import torch
from safetensors.numpy import load_file

from dialoguegraph.corpus import Corpus
from dialoguegraph.recipes import TAGS_FILE
from training.acts.classifier import BOTH, ActClassifier
from training.dialogues import Dialogues, chunks, depth_first
from training.engine.checkpoints import save_tensors
from training.engine.pace import Pace
from training.engine.run import Run


@torch.no_grad()
def tag_rows(
    run: Run, model: ActClassifier, dialogues: Dialogues, rows: np.ndarray, acts: np.ndarray, view: int
) -> np.ndarray:
    """Fill in `acts` at the rows, which come parents first, and return the confidence by row.

    Each utterance is encoded once, but for the few that border two chunks.
    """
    parts, confidence = chunks(rows), np.zeros(len(acts), np.float32)
    paths = [run.checkpoints / f"tags-{number}.safetensors" for number in range(len(parts))]
    done = sum(path.exists() for path in paths)
    pace = Pace(run, "tagging", done, len(parts)) if done < len(parts) else None
    for step, (part, path) in enumerate(zip(parts, paths, strict=True), start=1):
        if pace and not path.exists():
            with run.hardware.autocast():
                best = torch.from_numpy(model.predict(dialogues, part, acts)[:, view]).max(dim=1)
            save_tensors(path, {"acts": best.indices, "confidence": best.values})
            pace.reach(step)
        saved = load_file(path)
        acts[part], confidence[part] = saved["acts"], saved["confidence"]
    return confidence


def tag_corpus(run: Run, corpus: Corpus, model: ActClassifier) -> None:
    """Write every utterance's act."""
    target = run.folder / TAGS_FILE
    if target.exists():
        return
    acts = np.full(len(corpus), -1)
    confidence = tag_rows(run, model, Dialogues.from_corpus(corpus), depth_first(corpus), acts, BOTH)
    names = pa.array(model.acts, pa.string()).take(acts)
    draft = run.checkpoints / TAGS_FILE
    pq.write_table(pa.table({"id": corpus.utterances["id"], "act": names, "confidence": confidence}), draft)
    draft.replace(target)
