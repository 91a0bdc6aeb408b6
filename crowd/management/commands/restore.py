from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from crowd.management import base


class Command(base.Command):
    help = "Bring back everything in a backup. Stop serve first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="a file or folder, or a name from backup --list")
        parser.add_argument("--replace", action="store_true", help="replace the data here, after backing it up")

    def needs_database(self, options: dict[str, Any]) -> bool:
        # It starts the database itself, which must be neither migrated nor refused for its version.
        return False

    def run(self, file: Path, replace: bool, **options: Any) -> base.Result:
        from crowd.backups.restoring import restore_backup

        restored = restore_backup(file, replace=replace)
        manifest, earlier = restored.manifest, restored.earlier and str(restored.earlier.path)
        lines = [
            f"Restored {', '.join(manifest.projects) or 'no projects'} as of {manifest.time:%Y-%m-%d %H:%M} UTC.",
            f"Serve it at {manifest.public_url}, and people's links work as before.",
            "Any later erasure or payout is undone: erase those workers again, and take care not to pay twice.",
            *([f"The data that was here is kept in {earlier}."] if earlier else []),
        ]
        secret = (
            "SECRET_KEY differs from the backup's key, so open, Prolific and one-use links fail until you unset it."
        )
        summary = {"projects": manifest.projects, "created_at": manifest.time, "url": manifest.public_url}
        notes = manifest.warnings + ([] if restored.same_secret else [secret])
        if restored.earlier:
            notes += [f"Of the data that was replaced: {warning}" for warning in restored.earlier.manifest.warnings]
        return base.Result({**summary, "replaced": earlier}, "\n".join(lines), notes=notes)
