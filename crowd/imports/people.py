"""Authors and raters who are known only by a name in a file."""

import hmac
import re

import pyarrow as pa
import pyarrow.compute as pc

from crowd.accounts.models import Worker
from crowd.projects.models import Project
from dialoguegraph.reading.rows import map_distinct

PSEUDONYM = r"^w-[0-9a-f]{10}$"
# The rater of an `act` column is nobody in particular, and so is the same in every project.
ACT_COLUMN = "w-0000000000"


def pseudonym_of(project: Project, name: str) -> str:
    """A name that is a pseudonym already is kept, so that an export means the same wherever it is imported."""
    if re.fullmatch(PSEUDONYM, name):
        return name
    return f"w-{hmac.digest(project.salt.encode(), name.encode(), 'sha256').hex()[:10]}"


def pseudonyms_of(project: Project, names: pa.ChunkedArray) -> pa.ChunkedArray:
    return map_distinct(names, lambda name: pseudonym_of(project, name))


def enrol(project: Project, names: pa.ChunkedArray) -> pa.ChunkedArray:
    """The worker id for each name. People who are new to the project are added."""
    pseudonyms = {name: pseudonym_of(project, name) for name in pc.unique(names).drop_null().to_pylist()}
    ids = dict(project.workers.values_list("pseudonym", "id"))
    new = {
        pseudonym: Worker(project=project, role=Worker.Role.IMPORTED, pseudonym=pseudonym, outside_id=_note(name))
        for name, pseudonym in pseudonyms.items()
        if pseudonym not in ids
    }
    ids |= {worker.pseudonym: worker.pk for worker in Worker.objects.bulk_create(new.values(), batch_size=2_000)}
    return map_distinct(names, lambda name: ids[pseudonyms[name]], pa.int64())


def _note(name: str) -> str:
    return "The act column of imported dialogues" if name == ACT_COLUMN else name[:200]
