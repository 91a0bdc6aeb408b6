"""Consent texts. Each task records the version that its worker had accepted."""

from django.db import transaction
from django.db.models import Max
from django.utils.translation import gettext as _

from crowd.accounts.models import Worker
from crowd.projects.models import Project
from crowd.projects.setup import change_project
from crowd.recruiting.models import ConsentText
from crowd.work.locks import lock_reshaping
from dialoguegraph.errors import Refused


def consent_in_force(project: Project) -> ConsentText | None:
    return project.consent_texts.filter(version=project.consent_version).first()


@transaction.atomic
def publish_consent(project: Project, text: str) -> None:
    """Ask every worker to accept this text before their next task. An empty one stops the asking."""
    lock_reshaping(project)
    version = 0
    if text:
        last = project.consent_texts.aggregate(last=Max("version", default=0))["last"]
        unchanged = project.consent_texts.filter(version=last, text=text).exists()
        version = last if unchanged else project.consent_texts.create(version=last + 1, text=text).version
    change_project(project, consent_version=version)


def give_consent(worker: Worker, version: str) -> None:
    """Record that the worker accepts the version that they were shown."""
    current = worker.project.consent_version
    if version != str(current):
        raise Refused(_("The consent form has just changed. Please read it again."))
    Worker.objects.filter(pk=worker.pk, consent_version__lt=current).update(consent_version=current)
