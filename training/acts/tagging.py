"""Tagging a whole corpus, a chunk at a time, so that it resumes where it stopped."""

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
def tag_corpus(run: Run, corpus: Corpus, model: ActClassifier) -> None:
    """Write every utterance's act. Each is encoded once, but for the few that border two chunks."""
    target = run.folder / TAGS_FILE
    if target.exists():
        return
    dialogues, parts = Dialogues.from_corpus(corpus), chunks(depth_first(corpus))
    paths = [run.checkpoints / f"tags-{number}.safetensors" for number in range(len(parts))]
    pace = Pace(run, "tagging", sum(path.exists() for path in paths), len(parts))
    acts, confidence = np.full(len(corpus), -1), np.zeros(len(corpus), np.float32)
    for step, (rows, path) in enumerate(zip(parts, paths, strict=True), start=1):
        if not path.exists():
            with run.hardware.autocast():
                best = torch.from_numpy(model.predict(dialogues, rows, acts)[:, BOTH]).max(dim=1)
            save_tensors(path, {"acts": best.indices, "confidence": best.values})
            pace.reach(step)
        saved = load_file(path)
        acts[rows], confidence[rows] = saved["acts"], saved["confidence"]
    names = pa.array(model.acts, pa.string()).take(acts)
    draft = run.checkpoints / TAGS_FILE
    pq.write_table(pa.table({"id": corpus.utterances["id"], "act": names, "confidence": confidence}), draft)
    draft.replace(target)
