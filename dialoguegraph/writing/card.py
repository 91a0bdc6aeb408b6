"""The README of a Hugging Face dataset folder: YAML that names its files, then a description."""

import json
import re
from collections.abc import Mapping

from dialoguegraph.selection import Selection
from dialoguegraph.source import SCHEMAS, Source
from dialoguegraph.splits import SPLITS
from dialoguegraph.writing.catalogue import KINDS

Counts = Mapping[tuple[str, str], int]
SIZES = ["n<1K", "1K<n<10K", "10K<n<100K", "100K<n<1M", "1M<n<10M", "10M<n<100M", "100M<n<1B"]

CARD = """\
---
{metadata}
---

# {name}

{summary}

```python
from datasets import load_dataset

dataset = load_dataset("path/to/this/folder", "utterances")
```

## Configs

| Config | Rows | Columns | train | validation | test |
| --- | --- | --- | ---: | ---: | ---: |
{configs}

The dialogues form trees: an utterance may have several replies, and `parent_id` names the one that it answers.
In `topic-pairs`, `label` is 1 for a true reply and 0 for one from another topic, or from another tree where a split
has fewer than two topics. They were drawn with seed {seed}.

## Splits

A sample belongs to the split of its last utterance. Whole subtrees or conversations are held out, so no validation or
test utterance appears in a training sample, as target or as context.
Utterances near a root may be context in all three.

## Labels

{labels}

## People and licence

In data from a DialogueGraph project, `author` and `worker` are pseudonyms. The texts and `speaker` are as they were
written or imported, and may name people or places.
No licence is stated here. Before publishing, add `license` to the block at the top, and credit any imported data.
"""
LABELS = """\
The acts are {acts}. `labels` holds each person's own label, and `act` is their consensus or an admin's ruling.
`predicted_act`, where present, is a model's."""


def data_file(kind: str, split: str) -> str:
    return f"{kind}/{split}.parquet"


def dataset_card(source: Source, selection: Selection, seed: int, counts: Counts) -> str:
    totals = {kind: sum(counts.get((kind, split), 0) for split in SPLITS) for kind in SCHEMAS}
    kinds = [kind for kind in SCHEMAS if totals[kind]]
    summary = [
        f"{totals['utterances']:,} utterances and {totals['paths']:,} complete dialogues, exported by DialogueGraph.",
        selection.topic and f"It holds only the topic {_markdown(selection.topic)}.",
        selection.split and f"It holds only the {selection.split} split.",
        source.origin,
    ]
    acts = ", ".join(map(_markdown, source.acts))
    return CARD.format(
        metadata="\n".join(_metadata(source, kinds, counts, totals["utterances"])),
        name=_markdown(source.name),
        summary=" ".join(filter(None, summary)),
        configs="\n".join(_config_row(kind, counts) for kind in kinds),
        seed=seed,
        labels=LABELS.format(acts=acts) if totals["labels"] else "No person has labelled these utterances.",
    )


def _metadata(source: Source, kinds: list[str], counts: Counts, utterances: int) -> list[str]:
    # The Hub takes bare ISO 639 codes, so zh-Hans is zh. A JSON string is also a YAML one.
    lines = [
        f"pretty_name: {json.dumps(source.name, ensure_ascii=False)}",
        f"language: [{json.dumps(re.split('[-_]', source.language)[0].lower())}]",
        f"size_categories: [{SIZES[max(len(str(utterances)) - 3, 0)]}]",
        "task_categories: [text-generation, text-classification]",
        "tags: [dialogue, dialoguegraph]",
        "configs:",
    ]
    for kind in kinds:
        lines += [f"- config_name: {kind}", *(["  default: true"] if kind == "utterances" else []), "  data_files:"]
        for split in SPLITS:
            if (kind, split) in counts:
                lines += [f"  - split: {split}", f"    path: {data_file(kind, split)}"]
    return lines


def _config_row(kind: str, counts: Counts) -> str:
    columns = ", ".join(f"`{name}`" for name in SCHEMAS[kind].names)
    cells = [f"`{kind}`", KINDS[kind].description, columns, *(f"{counts.get((kind, split), 0):,}" for split in SPLITS)]
    return f"| {' | '.join(cells)} |"


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|#&]", r"\\\g<0>", " ".join(text.split()))
