"""One epoch of the act classifier against transformers' Trainer, and tagging against its pipeline.

python -m benchmarks.classifier DIALOGUES [--utterances 3000] [--backbone NAME] [--threads 0]

DIALOGUES is a snapshot or a file with acts. Every side gets the same backbone, texts, length limit, threads and
precision, and its time includes loading the model and tokenizing. Ours includes the n-gram model and the context.
"""

import argparse
import contextlib
import io
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import transformers

import dialoguegraph
from dialoguegraph.corpus import Corpus
from dialoguegraph.recipes import resolve_settings
from dialoguegraph.splits import TRAIN
from training.acts.recipe import train_acts
from training.acts.tagging import tag_corpus
from training.engine.hardware import fuses_attention
from training.engine.run import Run, open_run
from training.text.pretrained import with_dropout

BATCH = 32


def first_trees(corpus: Corpus, utterances: int) -> Corpus:
    """Whole trees from the start of a corpus, all in the train split."""
    starts = np.append(np.flatnonzero(corpus.parents < 0), len(corpus))
    table = corpus.utterances[: starts[min(np.searchsorted(starts, utterances), len(starts) - 1)]]
    table = table.set_column(table.column_names.index("split"), "split", pa.repeat(TRAIN, table.num_rows))
    return Corpus(table, corpus.labels, corpus.name, corpus.language, corpus.acts)


def their_epoch(run: Run, corpus: Corpus, tuned: bool) -> Any:
    """`tuned` borrows our economies: batches of like length, no dropout, a frozen word table, our kernel."""
    settings = run.settings
    tokenizer = transformers.AutoTokenizer.from_pretrained(settings.backbone)
    with run.hardware.autocast():
        kernel = {"attn_implementation": "eager"} if tuned and not fuses_attention(run.hardware.device) else {}
    config = transformers.AutoConfig.from_pretrained(settings.backbone, num_labels=len(corpus.acts))
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        settings.backbone, config=with_dropout(config, 0) if tuned else config, **kernel
    )
    model.get_input_embeddings().requires_grad_(not tuned)
    samples = [
        {
            **tokenizer(row["text"], truncation=True, max_length=settings.max_tokens),
            "label": corpus.acts.index(row["act"]),
        }
        for row in corpus.utterances.select(["text", "act"]).drop_null().to_pylist()
    ]
    arguments = transformers.TrainingArguments(
        str(run.folder / "trainer"),
        num_train_epochs=1,
        per_device_train_batch_size=BATCH,
        train_sampling_strategy="group_by_length" if tuned else "random",
        bf16=run.hardware.bf16,
        use_cpu=run.hardware.device.type == "cpu",
        save_strategy="no",
        disable_tqdm=True,
    )
    transformers.Trainer(model, arguments, train_dataset=samples, processing_class=tokenizer).train()
    return model


def their_tags(run: Run, corpus: Corpus, model: Any, batch: int) -> None:
    classify = transformers.pipeline("text-classification", model, tokenizer=run.settings.backbone, device=model.device)
    with run.hardware.autocast():
        texts = corpus.utterances["text"].to_pylist()
        classify(texts, batch_size=batch, truncation=True, max_length=run.settings.max_tokens)


def timed(name: str, work: Callable[[], Any], ours: float | None = None) -> tuple[Any, float]:
    started, used = time.perf_counter(), time.process_time()
    with contextlib.redirect_stdout(io.StringIO()):
        result = work()
    seconds, ratio = time.perf_counter() - started, ""
    if ours:
        ratio = f"  ours is {seconds / ours:.2f} times as fast"
    print(f"{name:38}{seconds:8.1f} s {time.process_time() - used:8.1f} s of CPU{ratio}", flush=True)
    return result, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dialogues", type=Path)
    parser.add_argument("--utterances", type=int, default=3000)
    parser.add_argument("--backbone", default="")
    parser.add_argument("--threads", type=int, default=0)
    options = parser.parse_args()
    corpus = first_trees(dialoguegraph.load(options.dialogues), options.utterances)
    overrides = {"backbone": options.backbone, "threads": options.threads, "epochs": 1, "minutes": 0}
    settings: Any = resolve_settings("acts", "cpu", overrides, corpus.language)
    # Download and import now, so that neither side pays for it.
    transformers.logging.set_verbosity_error()
    transformers.pipeline("feature-extraction", settings.backbone)
    with tempfile.TemporaryDirectory() as folder, open_run(Path(folder), settings, {}) as run:
        print(f"{len(corpus):,} utterances, {settings.backbone}")
        ours, epoch = timed("epoch: ours", lambda: train_acts(run, corpus, settings))
        theirs, _ = timed(f"epoch: Trainer, padded batches of {BATCH}", lambda: their_epoch(run, corpus, False), epoch)
        timed("epoch: Trainer, tuned", lambda: their_epoch(run, corpus, True), epoch)
        _, tagging = timed("tagging: ours", lambda: tag_corpus(run, corpus, ours))
        for batch in (1, BATCH):
            timed(
                f"tagging: pipeline, batches of {batch}",
                lambda batch=batch: their_tags(run, corpus, theirs, batch),
                tagging,
            )


if __name__ == "__main__":
    main()
