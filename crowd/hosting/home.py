"""The data folder of an installation: what is where in it. Asking for a path creates nothing."""

import contextlib
import hashlib
import os
import re
import secrets
import tempfile
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from dialoguegraph.errors import Refused

DEFAULT_ADDRESS = "http://127.0.0.1:8000"
# A socket's path may have 103 bytes on macOS, and goes unquoted into URLs and libpq's comma-separated host list.
FIT_FOR_SOCKETS = re.compile(r"[A-Za-z0-9_./-]{1,70}")


def is_root() -> bool:
    return os.geteuid() == 0


def default_home() -> Path:
    # Root's own folder is closed to the account that the servers run as.
    return Path("/var/lib/dialoguegraph") if is_root() else platformdirs.user_data_path("dialoguegraph")


def parse_backup_days(text: str) -> int:
    if not text.isdecimal():
        raise Refused(f"BACKUP_DAYS must be how many daily backups to keep, or 0 for none, not {text!r}.")
    return int(text)


@dataclass(frozen=True)
class Home:
    path: Path

    @property
    def files(self) -> Path:
        return self.path / "files"

    @property
    def copies(self) -> Path:
        """Takes the place of `files` with STORAGE_URL. It is apart, so that no original is ever taken for a copy."""
        return self.state / "copies"

    @property
    def backups(self) -> Path:
        return self.path / "backups"

    @property
    def https(self) -> Path:
        """Caddy's certificates and keys."""
        return self.path / "https"

    @property
    def environment(self) -> Path:
        """More variables for the systemd unit."""
        return self.path / "environment"

    @property
    def state(self) -> Path:
        """Locks, the servers' logs and the last address: nothing that a backup needs."""
        return self.path / "state"

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(bytes(self.path)).hexdigest()[:16]

    @property
    def short_path(self) -> Path:
        """The way to this folder for clients of its sockets: itself, or a link where its path would not do."""
        if FIT_FOR_SOCKETS.fullmatch(str(self.path)):
            return self.path
        return Path(f"/tmp/dialoguegraph-{os.geteuid()}") / self.fingerprint

    @property
    def model_socket(self) -> Path:
        return self.short_path / "state" / "models.sock"

    def prepare(self) -> None:
        """Create what is missing, closed to other users. A folder that exists keeps its permissions."""
        try:
            self.path.mkdir(0o711 if is_root() else 0o700, parents=True, exist_ok=True)
            self.files.mkdir(0o700, exist_ok=True)
            self.state.mkdir(0o700, exist_ok=True)
        except OSError as error:
            raise Refused(
                f"Cannot use {self.path} as the data folder: {error.strerror}. Set DIALOGUEGRAPH_HOME to another."
            ) from error
        if not os.access(self.state, os.W_OK):
            raise Refused(f"{self.path} belongs to another user. Run as that user, or set DIALOGUEGRAPH_HOME.")
        if self.short_path != self.path:
            self._link_short_path()

    def _link_short_path(self) -> None:
        links = self.short_path.parent
        links.mkdir(0o700, exist_ok=True)
        if links.lstat().st_uid != os.geteuid():
            raise Refused(f"{links} belongs to another user. Set DIALOGUEGRAPH_HOME to a short path without spaces.")
        with contextlib.suppress(FileExistsError):
            self.short_path.symlink_to(self.path)

    def secret_key(self) -> str:
        """The key that signs cookies, made on first use."""
        key = self.path / "secret-key"
        if not key.exists():
            self._offer_secret_key(secrets.token_urlsafe(48))
        return key.read_text()

    def replace_secret_key(self, secret: str) -> None:
        """The key that was here is set aside, in case it signs links for some other database."""
        key = self.path / "secret-key"
        if key.exists() and key.read_text() != secret:
            key.replace(self.state / "earlier-secret-key")
        self._offer_secret_key(secret)

    def _offer_secret_key(self, secret: str) -> None:
        self.prepare()
        with tempfile.NamedTemporaryFile("w", dir=self.state) as draft:
            draft.write(secret)
            draft.flush()
            os.fsync(draft.fileno())
            # Of several processes that start together, the first one's key stands.
            with contextlib.suppress(FileExistsError):
                os.link(draft.name, self.path / "secret-key")

    def address(self) -> str:
        """Where `serve` listens, or last did."""
        try:
            return (self.state / "address").read_text() or DEFAULT_ADDRESS
        except OSError:
            return DEFAULT_ADDRESS

    def record_address(self, url: str) -> None:
        (self.state / "address").write_text(url)
