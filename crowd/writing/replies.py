"""Writing: a reply to one utterance."""

from collections.abc import Iterable, Mapping
from typing import Any, TypedDict

import regex
from django.utils.translation import gettext as _

from crowd.accounts.models import Worker
from crowd.graph.models import new_key
from crowd.graph.text import check_text
from crowd.projects.models import Project
from crowd.quality.checks import suspicions
from crowd.work import sql
from crowd.work.kind import Lease, Range, Standing, Work
from crowd.work.models import QUEUES, Kind, Queue, Slot
from crowd.writing.growth import next_speaker, ranks_below, writing_ranges
from crowd.writing.holdout import split_below_trunk
from dialoguegraph.errors import Refused

ROLE_QUEUES: dict[str, list[Queue]] = {
    Worker.Role.A: [Queue.A],
    Worker.Role.B: [Queue.B],
    Worker.Role.ANY: QUEUES[Kind.WRITE],
}
_VISIBLE = regex.compile(r"[^\s\p{Cc}\p{Default_Ignorable_Code_Point}]")


class Reply(TypedDict):
    text: str
    pasted: bool


def read_text(project: Project, body: Mapping[str, Any]) -> str:
    text = check_text(body.get("text", ""), "text").strip()
    if not _VISIBLE.search(text):
        raise Refused(_("Write a reply first."), field="text")
    if len(text) > project.max_length:
        message = _("A reply can have at most %(most)d characters, and this one has %(length)d.")
        raise Refused(message % {"most": project.max_length, "length": len(text)}, field="text")
    return text


class Writing(Work[Reply]):
    kind = Kind.WRITE

    def rate(self, project: Project) -> int:
        return project.pay_write

    def ranges(self, worker: Worker, standing: Standing) -> Iterable[Range]:
        return writing_ranges(worker.project, ROLE_QUEUES.get(worker.role, []), standing)

    def ranges_of_others(self, worker: Worker, standing: Standing) -> Iterable[Range]:
        queues = [queue for queue in QUEUES[self.kind] if queue not in ROLE_QUEUES.get(worker.role, [])]
        return writing_ranges(worker.project, queues, standing)

    def may_start(self, project: Project) -> bool:
        return project.state != Project.State.WINDING_DOWN

    def describe(self, project: Project, queue: str, targets: list[str]) -> dict[str, Any]:
        return {"speaker": queue, "max_length": project.max_length}

    def read(self, project: Project, lease: Lease, body: Mapping[str, Any]) -> Reply:
        return {"text": read_text(project, body), "pasted": body.get("pasted") is True}

    def store(self, worker: Worker, lease: Lease, answer: Reply) -> int:
        """Add the reply with its flags, and open the slots below it. The first inherits the branch's reservation."""
        project, text = worker.project, answer["text"]
        parent = sql.parent_of_reply.first(parent=lease.item_id, worker=worker.pk, text=text)
        if text == parent.text:
            raise Refused(_("This only repeats the line before. Write a reply to it."), field="text")
        turn = parent.turn + 1
        split, in_trunk = split_below_trunk(project, turn) if parent.in_trunk else (parent.split, False)
        flags = suspicions(project, text, answer["pasted"], lease.seconds_taken, parent.written_before)
        holds_back = flags and project.hold_flagged and lease.slot_state == Slot.State.OPEN
        stored = sql.store_reply.first(
            key=new_key(),
            parent=lease.item_id,
            worker=worker.pk,
            speaker=lease.queue,
            text=text,
            split=split,
            in_trunk=in_trunk,
            number=lease.number,
            can_end=turn == project.depth,
            queue=next_speaker(lease.queue),
            state=Slot.State.HELD_BACK if holds_back else lease.slot_state,
            continued=lease.slot_state != Slot.State.CLOSED,
            length=lease.length - 1,
            ranks=ranks_below(project, turn, lease.rank - turn),
            reasons=list(flags),
            details=list(flags.values()),
        )
        if stored is None:
            raise Refused(_("Someone has already written exactly this reply. Try another."), field="text")
        return stored.id
