"""A study knows its models by name, so one that it has yet to ask must not go, or another could take the name."""

from crowd.studies.models import Study
from crowd.work.models import Queue, Slot
from dialoguegraph.errors import Refused


def require_unneeded(name: str) -> None:
    """Refuse if a study still needs the model or endpoint that goes by `name`, or a variant of it."""
    for study in Study.objects.select_related("project").order_by("pk"):
        if name not in (bot.partition(":")[0] for bot in study.bots):
            continue
        which = f"The study “{study.title}” in {study.project.slug}"
        if study.state == Study.State.PREPARING:
            raise Refused(f"{which} is being prepared with {name}. Let that finish, or delete the study first.")
        if Slot.objects.filter(trial__study=study, queue=Queue.CHAT, state=Slot.State.OPEN).exists():
            raise Refused(f"{which} has chats with {name} still to be held. Let it finish, or delete it first.")
