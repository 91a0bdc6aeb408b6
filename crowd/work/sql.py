"""All the SQL of a worker's request. The ORM would halve the number of answers a second.

Every transaction here begins with `_plan`, `_share_project` or `_lock`. A statement that names none runs under a lease.
"""

from crowd.accounts.models import Link, Worker
from crowd.work.locks import PROJECT, WORKER
from crowd.work.models import MAX_CHAIN
from crowd.work.statement import Statement

# A plan outlives the table sizes that it was made for, so leave the planner only what suits a large table.
_PLANNING = {"plan_cache_mode": "force_generic_plan", "jit": "off"} | {
    f"enable_{method}": "off" for method in ["seqscan", "bitmapscan", "sort", "hashjoin", "mergejoin"]
}
_PLAN = "SELECT " + " || ".join(f"set_config('{name}', '{value}', true)" for name, value in _PLANNING.items())
_SHARE_PROJECT = f"{_PLAN}, pg_advisory_xact_lock_shared({PROJECT}, $project::int)"

_plan = Statement("plan", _PLAN)
_share_project = Statement("share_project", _SHARE_PROJECT)
# One worker's requests take turns, so two tabs cannot hold two tasks or store one answer twice.
_lock = Statement("lock_worker", f"{_SHARE_PROJECT}, pg_advisory_xact_lock({WORKER}, $worker::int)")


def _project_version(project_id: str) -> str:
    """A column whose value changes whenever the project's row does."""
    return f"(SELECT xmin::text || ctid::text FROM crowd_project WHERE id = {project_id}) AS project_version"


_LINK_COLUMNS = [field.attname for field in Link._meta.concrete_fields]
_WORKER_COLUMNS = [field.attname for field in Worker._meta.concrete_fields]
_find_link = Statement(
    "find_link",
    f"""
    SELECT {_project_version("w.project_id")},
           {", ".join([f"l.{column}" for column in _LINK_COLUMNS] + [f"w.{column}" for column in _WORKER_COLUMNS])}
    FROM crowd_link l, LATERAL (SELECT * FROM crowd_worker WHERE id = l.worker_id LIMIT 1) w
    WHERE l.digest = $digest AND NOT l.revoked
    """,
    after=_plan,
)


def find_link(digest: str) -> tuple[Link, str] | None:
    """A link with its worker, and its project's version."""
    row = _find_link.first(digest=digest)
    if row is None:
        return None
    split = 1 + len(_LINK_COLUMNS)
    link = Link.from_db("default", _LINK_COLUMNS, row[1:split])
    link.worker = Worker.from_db("default", _WORKER_COLUMNS, row[split:])
    return link, row.project_version


_STANDING = """
    SELECT w.answered, w.earned, b.utterances, b.money,
           held.id AS held_id, held.expires_at > statement_timestamp() AS held_in_time,
           (SELECT count(*) FROM crowd_task
            WHERE worker_id = $worker AND state = 'held' AND kind <> $kind AND expires_at > statement_timestamp()
           ) AS held_otherwise,
           coalesce((SELECT bookmark FROM crowd_task WHERE worker_id = $worker AND kind = $kind
                     ORDER BY started_at DESC LIMIT 1), 0) AS bookmark,
           (SELECT count(*) FROM (
               SELECT FROM crowd_slot
               WHERE project_id = $project AND state = 'open' AND queue = 'B' AND NOT urgent AND rank = 1
               LIMIT $most_topics) first_slots
           ) AS unstarted_topics
    FROM (SELECT * FROM crowd_worker WHERE id = $worker) w
    CROSS JOIN (SELECT * FROM crowd_budget WHERE project_id = $project) b
    LEFT JOIN (SELECT * FROM crowd_task WHERE worker_id = $worker AND kind = $kind AND state = 'held') held ON true
"""
standing = Statement("standing", _STANDING, after=_plan)

lapse = Statement(
    "lapse",
    """UPDATE crowd_task SET state = 'lapsed'
       WHERE id = $task AND state = 'held' AND expires_at <= statement_timestamp() RETURNING id""",
    after=_lock,
)

_RANGES = """unnest($queues::text[], $urgent::bool[], $low::float8[], $high::float8[], $keep::int[])
             WITH ORDINALITY r(queue, urgent, low, high, keep, preference)"""
_FREE = "(leased_until IS NULL OR leased_until <= statement_timestamp())"
HAS_EXPIRED_FUNDS = f"funds > 0 AND {_FREE}"
_IN_RANGE = f"""s.project_id = $project AND s.state = 'open' AND s.queue = r.queue AND s.urgent = r.urgent
                AND s.rank >= r.low AND s.rank < r.high AND ($may_start OR s.continues OR NOT {_FREE})"""
# It names every column of `one_task_per_item` as the index does, so that the plan is one look-up.
_ELIGIBLE = """$worker::bigint <> ALL(s.barred) AND NOT EXISTS (
                   SELECT FROM crowd_task t
                   WHERE t.item_id = s.item_id AND t.kind = $kind AND t.worker_id = $worker AND t.state <> 'lapsed'
                     AND coalesce(t.trial_id, 0) = coalesce(s.trial_id, 0)
                   OFFSET 0)"""


def _granted(source: str) -> str:
    """Subqueries that draw `source`'s `utterances` and `money` from the budget, leaving `keep` utterances in it.

    `granted` has a row if that fits. The budget's row is touched only under a cap, as all workers queue for it.
    """
    return f"""
    need AS (
        SELECT CASE WHEN p.max_utterances IS NULL THEN 0 ELSE wanted.utterances END AS utterances,
               CASE WHEN p.max_spend IS NULL THEN 0 ELSE wanted.money END AS money,
               p.max_utterances - wanted.keep AS max_utterances, p.max_spend
        FROM {source} wanted, crowd_project p WHERE p.id = $project),
    drawn AS (
        UPDATE crowd_budget b SET utterances = b.utterances + need.utterances, money = b.money + need.money
        FROM need
        WHERE b.project_id = $project AND (need.utterances, need.money) <> (0, 0)
          AND (need.utterances <= 0 OR b.utterances + need.utterances <= need.max_utterances)
          AND (need.money <= 0 OR b.money + need.money <= need.max_spend)
        RETURNING 1),
    granted AS (SELECT 1 FROM need WHERE (utterances, money) = (0, 0) OR EXISTS (SELECT FROM drawn))"""


draw = Statement(
    "draw",
    f"""WITH {_granted("(SELECT $utterances::int AS utterances, $money::bigint AS money, 0 AS keep)")}
        SELECT * FROM granted""",
    after=_plan,
)

# An open slot that was given out is urgent, which spares this a pass over all the fresh ones.
free_expired_funds = Statement(
    "free_expired_funds",
    f"""
    WITH expired AS (
        SELECT id, funds FROM crowd_slot s
        WHERE project_id = $project AND (state = 'open' AND urgent OR state IN ('held_back', 'closed'))
          AND {HAS_EXPIRED_FUNDS} AND id <> $spared::bigint
        FOR UPDATE SKIP LOCKED),
    {_granted("(SELECT 0 AS utterances, -coalesce(sum(funds), 0)::bigint AS money, 0 AS keep FROM expired)")}
    UPDATE crowd_slot SET funds = 0 WHERE id = ANY(ARRAY(SELECT id FROM expired)) RETURNING id
    """,
    after=_share_project,
)

# A rating task can be larger than any chain, and gets the time of as many chains as it would fill.
_LEASES = f"(1 + (size - 1) / {MAX_CHAIN})"

# It commits in the same round trip, so that the budget's row is never locked while the web server is busy.
_claim = Statement(
    "claim",
    f"""
    WITH picked AS (
        SELECT s.*, s.length - s.reserved AS utterances, s.size * $rate::bigint - s.funds AS money, r.keep
        FROM {_RANGES}, LATERAL (
            SELECT s.id, s.item_id, s.trial_id, s.size, s.length, s.reserved, s.funds, s.urgent, s.rank, s.queue
            FROM crowd_slot s
            WHERE {_IN_RANGE} AND {_FREE} AND s.size * $rate::bigint - s.funds <= $money_left::bigint AND {_ELIGIBLE}
            ORDER BY s.rank LIMIT 1 FOR UPDATE SKIP LOCKED) s
        WHERE NOT EXISTS (SELECT FROM crowd_task WHERE worker_id = $worker AND kind = $kind AND state = 'held')
        ORDER BY r.preference LIMIT 1),
    {_granted("picked")},
    leased AS (
        UPDATE crowd_slot
        SET holder_id = $worker, leased_until = statement_timestamp() + {_LEASES} * $lease::int * interval '1 second',
            urgent = true, reserved = length, funds = size * $rate::bigint
        WHERE id = (SELECT id FROM picked) AND EXISTS (SELECT FROM granted)
        RETURNING funds, leased_until)
    INSERT INTO crowd_task (project_id, worker_id, slot_id, item_id, kind, state, size, price, consent_version,
                            trial_id, bookmark, expires_at)
    SELECT $project, $worker, picked.id, picked.item_id, $kind, 'held', picked.size, leased.funds, $consent_version,
           picked.trial_id,
           CASE WHEN picked.urgent OR picked.queue = 'gold' THEN $bookmark ELSE picked.rank END, leased.leased_until
    FROM picked, leased
    ON CONFLICT (item_id, kind, worker_id, coalesce(trial_id, 0)) DO UPDATE
    SET slot_id = excluded.slot_id, state = 'held', size = excluded.size, price = excluded.price,
        consent_version = excluded.consent_version, bookmark = excluded.bookmark, expires_at = excluded.expires_at,
        started_at = statement_timestamp()
    """,
    after=_lock,
)


def _any_slot(condition: str) -> str:
    return f"""EXISTS (SELECT FROM {_RANGES}, LATERAL (
                   SELECT FROM crowd_slot s WHERE {_IN_RANGE} AND {condition} ORDER BY s.rank LIMIT 1) s)"""


survey = Statement(
    "survey",
    f"""
    SELECT {_any_slot(f"{_FREE} AND {_ELIGIBLE}")} AS free_for_me,
           {_any_slot(f"r.urgent AND NOT {_FREE} AND {_ELIGIBLE}")} AS held_from_me,
           EXISTS (SELECT FROM crowd_task WHERE worker_id = $worker AND kind = $kind AND state = 'held') AS holds_one
    """,
    after=_plan,
)

work_left = Statement(
    "work_left",
    f"""
    SELECT {_any_slot("s.queue <> 'gold'")} OR EXISTS (
               SELECT FROM crowd_slot WHERE project_id = $project AND queue = ANY($queues) AND state = 'held_back'
           ) AS any_at_all,
           {_any_slot("s.length > 1")} AS leads_on
    """,
    after=_plan,
)


def _shown(which: str) -> str:
    """A task with the newest utterances of its dialogue. Only imported dialogues are longer than the limit."""
    return f"""
    WITH RECURSIVE task AS (
        SELECT t.id, t.expires_at, t.size, s.queue, coalesce(s.chain[t.size], t.item_id) AS last_id
        FROM crowd_task t, LATERAL (SELECT * FROM crowd_slot WHERE id = t.slot_id LIMIT 1) s WHERE {which}),
    line AS (
        SELECT parent_id, key, speaker, text, topic_id, 1 AS step
        FROM crowd_utterance WHERE id = (SELECT last_id FROM task)
        UNION ALL
        SELECT u.parent_id, u.key, u.speaker, u.text, u.topic_id, line.step + 1
        FROM line, LATERAL (SELECT * FROM crowd_utterance WHERE id = line.parent_id LIMIT 1) u WHERE line.step < 200)
    SELECT id, expires_at, size, queue,
           (SELECT name FROM crowd_topic WHERE id = (SELECT topic_id FROM line LIMIT 1)) AS topic,
           (SELECT array_agg(ARRAY[key, speaker, text]) FROM line) AS newest_first
    FROM task
    """


show_task = Statement("show_task", _shown("t.id = $task"), after=_plan)
claim_and_show = Statement(
    "show_held_task",
    _shown("t.worker_id = $worker AND t.kind = $kind AND t.state = 'held' AND t.expires_at > statement_timestamp()"),
    after=_claim,
)

lease = Statement(
    "lease",
    f"""
    SELECT t.id, t.kind, t.state, t.item_id, t.price, t.started_at,
           extract(epoch FROM statement_timestamp() - t.started_at)::float8 AS seconds_taken,
           extract(epoch FROM statement_timestamp() - t.expires_at)::float8 AS seconds_over,
           s.id AS slot_id, s.state AS slot_state, s.queue, s.number, s.rank, s.length, s.reserved, s.funds,
           s.continues, s.holder_id IS NOT DISTINCT FROM t.worker_id AS slot_is_mine, {_FREE} AS slot_is_free,
           s.chain[1:t.size] AS target_ids,
           ARRAY(SELECT (SELECT key FROM crowd_utterance WHERE id = target) FROM unnest(s.chain[1:t.size]) target)
               AS target_keys,
           {_project_version("t.project_id")}
    FROM crowd_task t, LATERAL (SELECT * FROM crowd_slot WHERE id = t.slot_id FOR UPDATE) s
    WHERE t.id = $task AND t.worker_id + 0 = $worker
    """,
    after=_lock,
)

_settle = Statement(
    "settle",
    """
    WITH ended AS (
        UPDATE crowd_task
        SET state = $state, ended_at = statement_timestamp(), reply_id = $reply, late_answer = $late_answer
        WHERE id = $task),
    filled AS (
        UPDATE crowd_slot SET state = 'done', reserved = 0, funds = 0, holder_id = $worker, leased_until = NULL
        WHERE id = $filled_slot),
    paid AS (
        INSERT INTO crowd_entry (project_id, worker_id, reason, amount, task_id)
        SELECT $project, $worker, 'task', $amount::bigint, $task WHERE $amount::bigint > 0)
    UPDATE crowd_worker
    SET answered = answered + 1, earned = earned + $amount::bigint, last_answer_at = statement_timestamp()
    WHERE id = $worker
    """,
)
# The name is that of `standing` because the SQL is the same, so a connection prepares and plans it once for both.
settle_and_standing = Statement("standing", _STANDING, after=_settle)

parent_of_reply = Statement(
    "parent_of_reply",
    """
    SELECT text, turn, split, in_trunk,
           (SELECT count(*) FROM (
               SELECT FROM crowd_utterance
               WHERE author_id = $worker AND md5(lower(text)) = md5(lower($text)) AND number IS NOT NULL LIMIT 10
           ) same) AS written_before
    FROM crowd_utterance WHERE id = $parent
    """,
)

trunk_openers = Statement(
    "trunk_openers",
    """SELECT count(*) AS openers FROM (
           SELECT FROM crowd_utterance WHERE project_id = $project AND turn = 0 AND in_trunk LIMIT $most) found""",
)
lock_subtrees = Statement("lock_subtrees", "SELECT subtrees FROM crowd_budget WHERE project_id = $project FOR UPDATE")
save_subtrees = Statement(
    "save_subtrees", "UPDATE crowd_budget SET subtrees = $subtrees WHERE project_id = $project RETURNING 1"
)

store_reply = Statement(
    "store_reply",
    """
    WITH reply AS (
        INSERT INTO crowd_utterance (project_id, key, parent_id, root_id, topic_id, author_id, depth, speaker, text,
                                     split, turn, number, in_trunk, can_end, hidden)
        SELECT project_id, $key, id, root_id, topic_id, $worker, depth + 1, $speaker, $text,
               $split, turn + 1, $number, $in_trunk, $can_end, hidden
        FROM crowd_utterance WHERE id = $parent
        ON CONFLICT (parent_id, md5(text)) WHERE number IS NOT NULL AND NOT removed DO NOTHING
        RETURNING id, project_id, author_id),
    opened AS (
        INSERT INTO crowd_slot (project_id, queue, item_id, number, state, chain, size, barred, rank, continues, urgent,
                                length, reserved, funds)
        SELECT project_id, $queue, id, number, $state, '{}', 1, ARRAY[author_id], rank, continues, continues,
               $length::int, continues::int * $length::int, 0
        FROM reply, unnest($ranks::float8[]) WITH ORDINALITY r(rank, number),
             LATERAL (SELECT number = 1 AND $continued AS continues) first),
    flagged AS (
        INSERT INTO crowd_flag (project_id, utterance_id, reason, detail)
        SELECT project_id, id, reason, detail FROM reply, unnest($reasons::text[], $details::text[]) f(reason, detail))
    SELECT id FROM reply
    """,
)

store_judgments = Statement(
    "store_judgments",
    """
    INSERT INTO crowd_judgment (project_id, utterance_id, question, worker_id, choice, task_id)
    SELECT $project, utterance, question, $worker, choice, $task
    FROM unnest($utterances::bigint[], $questions::text[], $choices::text[]) j(utterance, question, choice)
    ON CONFLICT (utterance_id, question, worker_id) DO UPDATE SET choice = excluded.choice, task_id = excluded.task_id
    RETURNING id
    """,
)

gold_items = Statement("gold_items", "SELECT utterance_id FROM crowd_ruling WHERE project_id = $project AND gold")
