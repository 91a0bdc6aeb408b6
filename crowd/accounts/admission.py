"""What a worker must get past before they are given work."""

from django.utils.translation import gettext_lazy as _

from crowd.accounts.models import Worker

BARRIERS = {
    "blocked": _("You can no longer work on this project."),
    "consent": _("Please read and accept the consent form first."),
    "qualification": _("This project needs a passed qualification test."),
}


def barrier(worker: Worker) -> str | None:
    """The first of `BARRIERS` that stands in the worker's way."""
    return "blocked" if worker.blocked else missing_step(worker)


def missing_step(worker: Worker) -> str | None:
    """What the worker must do before a new task. One that they already hold can be finished without it."""
    project = worker.project
    if worker.consent_version < project.consent_version:
        return "consent"
    if project.needs_qualification and not worker.qualified:
        return "qualification"
    return None


def may_work(worker: Worker) -> bool:
    """Whoever has only a consent form or a first try at the test before them counts."""
    return not worker.blocked and not (worker.project.needs_qualification and worker.qualified is False)
