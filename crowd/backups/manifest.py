"""What a backup says about itself. A backup is a folder with this manifest, or a ZIP of that folder."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TypedDict

from dialoguegraph.errors import Refused

FORMAT = 1
MANIFEST, SECRET, TABLES, FILES = "backup.json", "secret-key", "tables", "files"
NEWER = "This backup was made by a newer version of DialogueGraph. Upgrade to restore it."


class Checksum(TypedDict):
    size: int
    sha256: str


class Held(TypedDict):
    """A snapshot, a model, or a finished job's log."""

    # Its place below FILES, which starts with its kind.
    folder: str
    project: int
    name: str
    created_at: str


@dataclass(frozen=True)
class Manifest:
    created_at: str
    public_url: str
    projects: list[str]
    # The last one of each app.
    migrations: dict[str, str]
    # For each table, the last id that it gave out.
    last_ids: dict[str, int]
    held: list[Held]
    checksums: dict[str, Checksum]
    # The snapshots and models whose files were already gone.
    missing: list[str] = field(default_factory=list)
    format: int = FORMAT

    @classmethod
    def parse(cls, content: bytes) -> "Manifest":
        """Raises ValueError if this is no manifest."""
        try:
            fields = json.loads(content)
            if fields["format"] > FORMAT:
                raise Refused(NEWER)
            if fields.pop("seal") != _seal(fields):
                raise ValueError(f"{MANIFEST} has changed since it was written")
            return cls(**fields)
        except (KeyError, TypeError):
            raise ValueError(f"{MANIFEST} is incomplete") from None

    def to_json(self) -> str:
        fields = asdict(self)
        return json.dumps({**fields, "seal": _seal(fields)}, indent=1)

    @property
    def time(self) -> datetime:
        return datetime.fromisoformat(self.created_at)

    @property
    def warnings(self) -> list[str]:
        return [
            f"The backup lacks {each}, whose files were missing. An earlier backup may hold them."
            for each in self.missing
        ]

    @property
    def size(self) -> int:
        return sum(checksum["size"] for checksum in self.checksums.values())


def checksum_of(path: Path) -> Checksum:
    with path.open("rb") as file:
        return {"size": path.stat().st_size, "sha256": hashlib.file_digest(file, "sha256").hexdigest()}


def _seal(fields: dict[str, object]) -> str:
    return hashlib.sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()
