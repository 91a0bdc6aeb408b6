"""The server programs, installed from conda-forge once for each user of a machine."""

import hashlib
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import platformdirs

from crowd.hosting.home import is_root
from crowd.hosting.locks import locked
from dialoguegraph.errors import Refused


class Programs(NamedTuple):
    """Packages that are installed together."""

    title: str
    packages: tuple[str, ...]
    # What someone can do who cannot download them.
    alternative: str = "do without"


# A data folder can be opened only by the major version of PostgreSQL that made it.
SERVERS = Programs(
    "PostgreSQL and Valkey",
    ("postgresql 18.*", "valkey-server"),
    "set DATABASE_URL and BROKER_URL to use other servers",
)


def find_program(name: str, programs: Programs = SERVERS) -> Path:
    """The path of a program such as `postgres` or `pg_dump`, after installing the packages if need be."""
    cache = Path("/var/cache/dialoguegraph") if is_root() else platformdirs.user_cache_path("dialoguegraph")
    prefix = cache / f"programs-{hashlib.sha256(repr(programs.packages).encode()).hexdigest()[:8]}"
    complete = prefix / "complete"
    if not complete.exists():
        # The account that root's servers run as must be able to read the programs.
        umask = os.umask(0o022)
        try:
            cache.mkdir(parents=True, exist_ok=True)
            with locked(cache / "install.lock"):
                if not complete.exists():
                    _install(programs, prefix)
                    complete.touch()
        except Exception as error:  # rattler's errors have no common base
            raise Refused(
                f"Could not install {programs.title} from conda-forge into {cache}: {error}\n"
                f"Check the network and try again, or {programs.alternative}."
            ) from error
        finally:
            os.umask(umask)
    return prefix / "bin" / name


def _install(programs: Programs, prefix: Path) -> None:
    import asyncio

    import rattler

    async def fetch(downloads: Path) -> None:
        records = await rattler.solve(
            ["conda-forge"],
            programs.packages,
            gateway=rattler.Gateway(cache_dir=downloads),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=downloads, show_progress=sys.stderr.isatty())

    print(f"Installing {programs.title} from conda-forge (first start only)...", file=sys.stderr)
    shutil.rmtree(prefix, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=prefix.parent) as downloads:
        asyncio.run(fetch(Path(downloads)))
