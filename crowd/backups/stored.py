"""The history of backups of machines that share a storage. It is kept there, so that no machine's disk matters.

A bucket has no hard links. So `backups/NAME/` holds a backup without its snapshots, models and logs, and those are
kept once for all backups below `backed-up/`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from crowd.backups.manifest import FILES, MANIFEST, Checksum, Manifest
from crowd.backups.tables import query
from crowd.storage.files import bucket, delete_all, is_shared
from dialoguegraph.errors import Refused, Unavailable

HISTORY, POOL, NOTES = "backups", "backed-up", "saved-backups"
HISTORY_LOCK = 0x6261636B757073


@contextmanager
def changing_history() -> Iterator[None]:
    """Machines take turns, or one would delete from the pool what another's unfinished backup counts on."""
    if not is_shared():
        yield
        return
    query("SELECT pg_advisory_lock(%s)", HISTORY_LOCK)
    try:
        yield
    finally:
        query("SELECT pg_advisory_unlock(%s)", HISTORY_LOCK)


def stored_manifests() -> dict[str, Manifest]:
    """By the backup's name. One that is damaged, unfinished or from a newer version is left out."""
    manifests = {}
    for name in stored_names():
        try:
            manifests[name] = Manifest.parse(read_stored(name, MANIFEST))
        except Unavailable:
            raise
        except (FileNotFoundError, ValueError, Refused):
            continue
    return manifests


def stored_names() -> set[str]:
    return {key.split("/")[1] for key in bucket().list_files(HISTORY) if key.endswith(f"/{MANIFEST}")}


def read_stored(name: str, file: str) -> bytes:
    return bucket().read(_key(name, file))


def download_stored(name: str, file: str, folder: Path) -> None:
    bucket().download(_key(name, file), folder / file)


def pooled_folders() -> dict[str, dict[str, Checksum]]:
    """The folders that earlier backups hold whole, with their files' checksums. They need not be read again."""
    sizes, folders = {key: stored.size for key, stored in bucket().list_files(POOL).items()}, {}
    for manifest in stored_manifests().values():
        for folder in (held["folder"] for held in manifest.held):
            files = {name: each for name, each in manifest.checksums.items() if name.startswith(f"{FILES}/{folder}/")}
            if files and all(sizes.get(_key("", name)) == checksum["size"] for name, checksum in files.items()):
                folders[folder] = files
    return folders


def store_backup(draft: Path, manifest: Manifest, name: str) -> None:
    """The manifest goes last, as it is what makes this a backup. What the draft lacks is in the pool already."""
    for file in [*manifest.checksums, MANIFEST]:
        if (draft / file).exists():
            with (draft / file).open("rb") as content:
                bucket().upload(_key(name, file), content)


def delete_stored(names: list[str]) -> None:
    """Also what interrupted backups left, and the files that no backup holds any more."""
    for name in names:
        bucket().delete(_key(name, MANIFEST))
    kept, manifests = stored_names(), stored_manifests()
    for name in {key.split("/")[1] for key in bucket().list_files(HISTORY)} - kept:
        delete_all(f"{HISTORY}/{name}")
    # A manifest that cannot be read here may hold anything.
    if kept == set(manifests):
        held = {_key(name, file) for name, manifest in manifests.items() for file in manifest.checksums}
        for key in set(bucket().list_files(POOL)) - held:
            bucket().delete(key)


def _key(name: str, file: str) -> str:
    return POOL + file.removeprefix(FILES) if file.startswith(f"{FILES}/") else f"{HISTORY}/{name}/{file}"
