"""An errand's process: `python -m crowd.errands FOLDER`."""

import os
import sys
from pathlib import Path

import django
from django.db import connection
from django.utils.module_loading import import_string

from dialoguegraph.errors import Refused
from dialoguegraph.logs import log_crashes
from dialoguegraph.progress import listener


def carry_out(folder: Path) -> None:
    # Models can be imported only once Django is set up.
    from crowd.actions.log import Actor, actor
    from crowd.errands.errand import Errand
    from crowd.projects.setup import find_project

    errand = Errand(folder)
    order = errand.read("order")
    connection.settings_dict["NAME"] = order["database"]
    actor.set(order["actor"] and Actor(*order["actor"]))
    listener.set(lambda activity, done, total: errand.write("progress", activity=activity, done=done, total=total))
    try:
        result = import_string(order["work"])(find_project(order["slug"]), errand, **order["arguments"])
    except Refused as refusal:
        errand.write("outcome", refused=str(refusal), field=refusal.field)
    else:
        errand.write("outcome", result=result)
    finally:
        if errand.is_withdrawn:
            errand.discard()


if __name__ == "__main__":
    os.nice(10)
    django.setup()
    log_crashes()
    carry_out(Path(sys.argv[1]))
