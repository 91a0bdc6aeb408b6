"""A project with some of everything, so that generated calls get past "not found"."""

from typing import Any

from crowd.accounts.admins import new_api_token, owner, sign_in_link
from crowd.accounts.links import invite
from crowd.demo.seed import SLUG, seed_demo
from crowd.exports.snapshots import take_snapshot
from crowd.labelling.offers import open_judging
from crowd.labelling.scheme import act_names
from crowd.models import Endpoint, Job, Project
from crowd.pay.payouts import create_payout
from crowd.projects.starters import add_starters
from crowd.recruiting.entrances import open_entrances
from dialoguegraph.writing.catalogue import KINDS, TABLE_FORMATS
from tests.jobs.samples import TOPIC, make_job, make_model
from tests.studies import open_study

MOCK = "outside/mock"


def build_scene(mock_url: str) -> dict[str, Any]:
    """The tokens, and real values by parameter name: for addresses, for deleting, and for bodies."""
    seed_demo()
    project = Project.objects.get(slug=SLUG)
    add_starters(project)
    open_judging(project, "review")
    Endpoint.objects.create(name="mock", url=mock_url, model="mock")
    protocols = ["self-chat", "human-chat", "engagement"]
    studies = [open_study(project, protocol, [MOCK], items=30, turns=3).pk for protocol in protocols]
    (invitation,) = invite(project, "any", judges=True)
    project.workers.filter(pk=invitation.worker.pk).update(rates=True)
    paths = {
        "slug": [SLUG],
        "pseudonym": list(project.workers.filter(answered__gt=0).values_list("pseudonym", flat=True)),
        "payout_id": [create_payout(project).pk],
        "entrance_id": [open_entrances(project, kind)[0].pk for kind in ("open", "one_use")],
        "snapshot_id": [take_snapshot(project, "kept").pk],
        "job_id": [make_job(project, state=state).pk for state in (Job.State.QUEUED, Job.State.FAILED)],
        "study_id": studies,
        "name": [make_model(project).name, make_model(project, TOPIC).name],
        "extension": [*TABLE_FORMATS, "tex", "prolific"],
        "kind": list(KINDS),
    }
    spare = {
        "admin_id": [project.admins.create(name="Spare").pk],
        "snapshot_id": [take_snapshot(project, "spare").pk],
        "job_id": [make_job(project, state=Job.State.FAILED).pk],
        "study_id": [open_study(project, "self-chat", [MOCK], items=1, turns=1).pk],
        "name": [make_model(project).name],
    }
    keys = list(project.utterances.order_by("pk").values_list("key", flat=True)[:40])
    bodies = {
        **dict.fromkeys(["task", "ids"], keys),
        "label": act_names(project),
        "models": [MOCK],
        "snapshot": ["kept", ""],
        "builds_on": [*paths["name"], "new", ""],
        "currency": ["JPY", "USD"],
        "language": ["en", "ja"],
        "time_zone": ["UTC", "Asia/Tokyo"],
    }
    tokens = {"worker": invitation.token, "admin": new_api_token(owner())}
    return {"sign_in": sign_in_link(owner()), "tokens": tokens, "paths": paths, "spare": spare, "bodies": bodies}
