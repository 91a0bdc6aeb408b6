"""Installations that hold a simulated campaign. A large one takes minutes to build, so builds can be kept."""

import argparse
import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx

from benchmarks.corpus import synthetic_corpus
from benchmarks.installation import Installation, installation_in, throwaway_installation
from dialoguegraph.writing.tables import save_table

SLUG = "campaign"
MODEL_FILE = "tiny-model.zip"
# The small one is a single full tree.
SMALL, LARGE = 9_841, 1_700_000


def add_options(parser: argparse.ArgumentParser, rows: int = LARGE) -> None:
    parser.add_argument("--rows", type=int, default=rows, help="utterances in the large project")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep built projects here, and work on copies")


@contextmanager
def served_campaign(rows: int, keep: Path | None) -> Iterator[Installation]:
    """The project `SLUG`, with ten labels to 17 utterances. Whatever is done to it is thrown away afterwards."""
    with throwaway_installation(BACKUP_DAYS="0") as installation:
        if keep is None:
            _build(installation, rows)
        else:
            shutil.copytree(_kept(keep / f"campaign-{rows}", rows), installation.home / "database")
            installation.home.chmod(0o711)
        # Or the disk would still be writing all that while commits are timed.
        os.sync()
        installation.serve()
        yield installation


def tiny_model(keep: Path | None) -> bytes:
    """The file of a generator that has learnt next to nothing, for the pages that show one."""
    if keep and (keep / MODEL_FILE).exists():
        return (keep / MODEL_FILE).read_bytes()
    with throwaway_installation() as installation:
        url = installation.serve()
        save_table(synthetic_corpus(1000, "linear"), corpus := installation.folder / "corpus.parquet")
        installation.run("create_project", "tiny")
        installation.run("import_dialogues", "tiny", corpus)
        name = installation.json("train", "tiny", "plato", "--preset", "tiny", "--wait")["model"]
        token = {"Authorization": f"Bearer {installation.json('api_token')}"}
        model = (
            httpx.get(f"{url}/api/v1/projects/tiny/models/{name}/download", headers=token).raise_for_status().content
        )
    if keep:
        keep.mkdir(parents=True, exist_ok=True)
        (keep / MODEL_FILE).write_bytes(model)
    return model


def _kept(folder: Path, rows: int) -> Path:
    """The folder of a stopped database with the current tables."""
    if not (folder / "complete").exists():
        shutil.rmtree(folder, ignore_errors=True)
    with installation_in(folder) as installation:
        if (folder / "complete").exists():
            installation.python("pass")
        else:
            _build(installation, rows)
            (folder / "complete").touch()
        return installation.home / "database"


def _build(installation: Installation, rows: int) -> None:
    started, labels = time.perf_counter(), rows * 10 // 17
    installation.python(f"from benchmarks.campaign import build_campaign; build_campaign({SLUG!r}, {rows}, {labels})")
    print(f"Built {rows:,} utterances and {labels:,} labels in {time.perf_counter() - started:.0f} s", file=sys.stderr)
