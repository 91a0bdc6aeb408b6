"""The agreement report and the consensus, against Crowd-Kit's Dawid-Skene.

python -m benchmarks.agreement speed [--labels 1000000]
python -m benchmarks.agreement accuracy [FOLDER …] [--seeds 20]     each folder holds labels.csv and gold.csv
python -m benchmarks.agreement pages [--labels 1000000] [--utterances 1700000]
"""

import argparse
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa

from benchmarks.corpus import synthetic_corpus, synthetic_labels
from benchmarks.crowds import CROWDS, Crowd, accuracy, majority_vote
from benchmarks.installation import throwaway_installation
from dialoguegraph.agreement import consensus, measure
from dialoguegraph.reading import read_columns, read_labels
from dialoguegraph.writing.tables import save_table

Method = Callable[[pa.Table], pa.Table]


def methods() -> dict[str, Method]:
    from crowdkit.aggregation import DawidSkene

    def crowd_kit(labels: pa.Table) -> pa.Table:
        agreed = DawidSkene().fit_predict(labels.to_pandas())
        return pa.table({"task": agreed.index.tolist(), "label": agreed.tolist()})

    return {"majority vote": majority_vote, "Crowd-Kit": crowd_kit, "consensus": consensus}


@contextmanager
def timed(name: str) -> Iterator[list[float]]:
    """Print the block's time, and leave the seconds that passed in the list."""
    seconds: list[float] = []
    wall, cpu = time.perf_counter(), time.process_time()
    yield seconds
    seconds.append(time.perf_counter() - wall)
    print(f"{name:44}{seconds[0]:8.3f} s{time.process_time() - cpu:8.3f} s of this process's CPU", flush=True)


def speed(labels: int) -> None:
    table, truth = Crowd(items=labels // 3, raters=60, spammers=0.1).label()
    with timed(f"report on {table.num_rows:,} labels"):
        measure(table)
    took = {}
    for name, method in methods().items():
        with timed(name) as took[name]:
            agreed = method(table)
        print(f"  accuracy {accuracy(agreed, truth):.4f}")
    print(f"The consensus is {took['Crowd-Kit'][0] / took['consensus'][0]:.1f} times as fast as Crowd-Kit.")


def compare(folders: list[Path], seeds: int) -> None:
    compared = methods()

    def score(name: str, samples: list[tuple[pa.Table, pa.Table]]) -> None:
        means = (np.mean([accuracy(method(rows), truth) for rows, truth in samples]) for method in compared.values())
        print(f"{name:32}", *(f"{mean:14.4f}" for mean in means), flush=True)

    print(" " * 32, *(f"{name:>14}" for name in compared))
    for folder in folders:
        labels, gold = read_labels(folder / "labels.csv"), read_columns(folder / "gold.csv", ["task", "label"]).table
        score(folder.name, [(labels, gold)])
        score(f"{folder.name}, 3 labels an item", [(_thin(labels, 3, seed), gold) for seed in range(seeds)])
    for name, crowd in CROWDS.items():
        score(name, [crowd.label(seed) for seed in range(seeds)])


def _thin(labels: pa.Table, per_item: int, seed: int) -> pa.Table:
    shuffled = labels.to_pandas().sample(frac=1, random_state=seed)
    return labels.take(shuffled.groupby("task").head(per_item).index.to_numpy())


def pages(labels: int, utterances: int) -> None:
    with throwaway_installation() as installation:
        installation.set_up_django()
        from django.db import connection
        from django.test import Client

        from crowd.projects.setup import create_project
        from tests.factories import signed_in

        create_project("large")
        corpus = synthetic_corpus(utterances)
        for kind, table in [("dialogues", corpus), ("labels", synthetic_labels(corpus["id"][: labels // 3]))]:
            save_table(table, path := installation.folder / f"{kind}.parquet")
            installation.run(f"import_{kind}", "large", path)
        with connection.cursor() as cursor:
            cursor.execute("VACUUM ANALYZE")

        with timed("the command `agreement large --json`"):
            installation.json("agreement", "large")
        client = signed_in(Client(headers={"Host": "localhost"}))
        client.get("/p/large/agreement")
        for page in ("agreement", "agreement/disputes", "agreement/acts"):
            for step, query in [("page", ""), ("figures", "?wait=1"), ("figures again", "?wait=1")]:
                with timed(f"{page}: {step}"):
                    assert client.get(f"/p/large/{page}{query}").status_code == 200


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=["speed", "accuracy", "pages"])
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--labels", type=int, default=1_000_000)
    parser.add_argument("--utterances", type=int, default=1_700_000)
    parser.add_argument("--seeds", type=int, default=20)
    options = parser.parse_args()
    if options.part == "speed":
        speed(options.labels)
    elif options.part == "accuracy":
        compare(options.folders, options.seeds)
    else:
        pages(options.labels, options.utterances)


if __name__ == "__main__":
    main()
