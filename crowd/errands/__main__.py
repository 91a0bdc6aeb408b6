"""An errand's process: `python -m crowd.errands DATABASE NAME`."""

import os
import sys
from typing import Any

import django
from django.db import connection
from django.db.models.functions import Now
from django.utils.module_loading import import_string

from dialoguegraph.errors import Refused
from dialoguegraph.logs import log_crashes
from dialoguegraph.progress import listener

HEARTBEAT_SECONDS = 0.5


def carry_out(name: str) -> None:
    # Models can be imported only once Django is set up.
    from crowd.actions.log import Actor, actor
    from crowd.errands.models import Errand
    from crowd.jobs.repeating import repeating
    from crowd.storage.files import publish, release

    errand = Errand.objects.get(name=name)
    actor.set(errand.actor and Actor(*errand.actor))
    progress: dict[str, Any] = {}
    listener.set(lambda activity, done, total: progress.update(activity=activity, done=done, total=total))
    # The thread has a connection of its own, so progress shows while the work's transaction is open.
    with repeating(lambda: errand.row.update(progress=dict(progress), seen_at=Now()), HEARTBEAT_SECONDS):
        try:
            outcome = {"result": import_string(errand.work)(errand.project, errand, **errand.arguments)}
            publish(errand.folder)
        except Refused as refusal:
            outcome = {"refused": str(refusal), "field": refusal.field}
        finally:
            release(errand.folder)
    errand.end(**outcome)


if __name__ == "__main__":
    os.nice(10)
    django.setup()
    log_crashes()
    connection.settings_dict["NAME"] = sys.argv[1]
    carry_out(sys.argv[2])
