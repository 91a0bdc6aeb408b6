"""What studies still need. They know their models by name, so one yet to be asked must not go and free its name."""

from django.db.models import Q, QuerySet
from django.db.models.functions import Now

from crowd.studies.models import Study
from crowd.work.models import Queue, Slot
from dialoguegraph.errors import Refused


def chats_to_hold() -> QuerySet[Slot]:
    """Of a study that has ended, only those that people have in hand."""
    wanted = ~Q(trial__study__state=Study.State.ENDED) | Q(leased_until__gt=Now())
    return Slot.objects.filter(wanted, queue=Queue.CHAT, state=Slot.State.OPEN)


def require_unneeded(name: str) -> None:
    """Refuse if a study still needs the model or endpoint that goes by `name`, or a variant of it."""
    for study in Study.objects.select_related("project").order_by("pk"):
        if name not in (bot.partition(":")[0] for bot in study.bots):
            continue
        which = f"The study “{study.title}” in {study.project.slug}"
        if study.state == Study.State.PREPARING:
            raise Refused(f"{which} is being prepared with {name}. Let that finish, or delete the study first.")
        if not chats_to_hold().filter(trial__study=study).exists():
            continue
        if study.state == Study.State.ENDED:
            raise Refused(f"{which} has ended, but someone is still chatting with {name}. Try again in a while.")
        raise Refused(f"{which} has chats with {name} still to be held. Let it finish, or end it first.")
