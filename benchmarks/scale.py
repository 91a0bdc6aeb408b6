"""How much of the workers' speed remains in a large project, and with one annotator far ahead of the others.

The small and the large installation take turns, so that a change in the machine's load meets both.
"""

import argparse

from benchmarks.built import SLUG, add_options, served_campaign
from benchmarks.clients import TURNS, ApiWorker
from benchmarks.installation import Installation
from benchmarks.load import Run, drive
from benchmarks.usage import parts_of
from benchmarks.workers import WARM_UP, add_topics, dialogues_for, hire, measure, open_labelling

# The smallest campaign that has enough left to label.
SMALL = 50_000
ROUNDS = 2
AHEAD = "ahead"

# What one annotator leaves behind by labelling the next chains that nobody has begun. `audit` checks it.
RUN_AHEAD = """
    WITH leader AS (SELECT w.* FROM crowd_worker w JOIN crowd_project p ON p.id = project_id
                    WHERE slug = %(slug)s ORDER BY w.id LIMIT 1),
    done AS (
        UPDATE crowd_slot SET state = 'done', urgent = true, holder_id = (SELECT id FROM leader) WHERE id IN (
            SELECT id FROM crowd_slot
            WHERE project_id = (SELECT project_id FROM leader) AND number = 1 AND rank > (
                SELECT max(bookmark) FROM crowd_task WHERE project_id = (SELECT project_id FROM leader))
            ORDER BY rank LIMIT %(chains)s)
        RETURNING *),
    tasks AS (
        INSERT INTO crowd_task (project_id, worker_id, slot_id, item_id, kind, state, size, price, consent_version,
                                bookmark, started_at, expires_at, ended_at)
        SELECT project_id, holder_id, id, item_id, 'label', 'accepted', size, size, 0, rank,
               now() + rank * interval '1 microsecond', now() + interval '10 minutes', now() + interval '1 second'
        FROM done RETURNING *),
    labels AS (
        INSERT INTO crowd_judgment (project_id, utterance_id, question, worker_id, choice, task_id)
        SELECT t.project_id, unnest(chain), 'act', worker_id, 'O', t.id FROM tasks t JOIN done ON done.id = slot_id),
    paid AS (
        INSERT INTO crowd_entry (project_id, worker_id, reason, amount, task_id)
        SELECT project_id, worker_id, 'task', price, id FROM tasks)
    UPDATE crowd_worker SET answered = answered + (SELECT count(*) FROM tasks),
                            earned = earned + (SELECT sum(price) FROM tasks)
    WHERE id = (SELECT id FROM leader)
"""


def report(title: str, before: Run, after: Run) -> None:
    print(
        f"{title}: {after.rate / before.rate:.0%} of the cycles a second, "
        f"and {before.cpu_ms / after.cpu_ms:.0%} of the cycles for the server's CPU time\n",
        flush=True,
    )


def compare_sizes(installations: dict[int, Installation], kind: str, workers: int, seconds: float) -> None:
    crowds: dict[int, list[ApiWorker]] = {}
    for rows, installation in installations.items():
        if kind == "write":
            add_topics(installation, SLUG)
        else:
            installation.run("open_labelling", SLUG, "--sample", dialogues_for(seconds))
        crowds[rows] = hire(installation, SLUG, kind, workers)
        drive(crowds[rows], WARM_UP)
    runs = dict.fromkeys(installations, Run())
    for _ in range(ROUNDS):
        for rows, installation in installations.items():
            runs[rows] += drive(crowds[rows], seconds / ROUNDS, parts=parts_of(installation))
    for rows, run in runs.items():
        print(f"{f'{kind}, {rows:,} utterances':28}{run}")
    report(f"{kind} in the large project", *runs.values())


def compare_lead(installation: Installation, ahead: int, workers: int, seconds: float) -> None:
    # The others gain on the leader while they are timed.
    spare = dialogues_for(seconds)
    chains = ahead // TURNS + spare
    open_labelling(installation, AHEAD, chains + 3 * spare)
    crowd, parts = hire(installation, AHEAD, "label", workers), parts_of(installation)
    level = measure("all level", crowd, seconds, parts)
    first = measure("one alone, level", crowd[:1], seconds / 3, parts)
    values = {"slug": AHEAD, "chains": chains}
    installation.python(
        "from django.db import connection; cursor = connection.cursor(); "
        f"cursor.execute({RUN_AHEAD!r}, {values!r}); cursor.execute('VACUUM ANALYZE')"
    )
    report(f"The one who is {ahead:,} ahead", first, measure("one alone, ahead", crowd[:1], seconds / 3, parts))
    report(f"All, with one {ahead:,} ahead", level, measure("all, with one ahead", crowd, seconds, parts))
    installation.run("audit", AHEAD)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_options(parser)
    parser.add_argument("--ahead", type=int, default=100_000, help="the leader's lead, in utterances")
    parser.add_argument("--workers", type=int, default=60)
    parser.add_argument("--seconds", type=float, default=8, help="of each timed scenario")
    options = parser.parse_args()
    with served_campaign(SMALL, options.keep) as small:
        with served_campaign(options.rows, options.keep) as large:
            for kind in ("write", "label"):
                compare_sizes({SMALL: small, options.rows: large}, kind, options.workers, options.seconds)
        compare_lead(small, options.ahead, options.workers, options.seconds)


if __name__ == "__main__":
    main()
