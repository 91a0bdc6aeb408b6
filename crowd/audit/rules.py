"""Checks the rules that must always hold. It recounts from the rows, and shares no query with what it checks."""

from typing import NamedTuple

from django.db import connection

from crowd.graph.moment import frozen
from crowd.projects.models import Project

EXAMPLES = 10

_UTTERANCES = "crowd_utterance u WHERE u.project_id = %(project)s"
_WRITTEN = (
    "crowd_utterance u JOIN crowd_utterance p ON p.id = u.parent_id WHERE u.project_id = %(project)s AND u.number > 0"
)
_TASKS = "crowd_task t WHERE t.project_id = %(project)s"
_COLLECTED_JUDGMENTS = """crowd_judgment j JOIN crowd_utterance u ON u.id = j.utterance_id
                          JOIN crowd_task t ON t.id = j.task_id WHERE j.project_id = %(project)s"""
_RATINGS = """crowd_rating r JOIN crowd_conversation c ON c.id = r.conversation_id
              JOIN crowd_trial trial ON trial.id = c.trial_id JOIN crowd_study s ON s.id = trial.study_id
              WHERE s.project_id = %(project)s"""
_PROMISED = "crowd_slot WHERE project_id = %(project)s AND state <> 'done'"
_BUDGET = "crowd_budget b JOIN crowd_project p ON p.id = b.project_id WHERE p.id = %(project)s"

# What would be wrong, and a query for the things of which it is true.
CHECKS = {
    "An utterance has more live replies than its branching": f"""
        SELECT p.key FROM {_WRITTEN} AND NOT u.removed GROUP BY p.id
        HAVING count(*) > coalesce((%(branching)s::int[])[p.turn + 1], 0)""",
    "An utterance has more opinions than were asked for": f"""
        SELECT u.key FROM {_COLLECTED_JUDGMENTS} AND NOT j.removed AND j.question <> 'gold' GROUP BY u.id, j.question
        HAVING count(DISTINCT t.item_id) > 1 OR count(DISTINCT t.slot_id) < count(*)""",
    "A writer replied twice to one utterance": f"""
        SELECT p.key FROM {_WRITTEN} GROUP BY p.id, u.author_id HAVING count(*) > 1""",
    "A writer replied to themselves": f"SELECT u.key FROM {_WRITTEN} AND u.author_id = p.author_id",
    "A reply is out of turn or by the wrong role": f"""
        SELECT u.key FROM {_WRITTEN} AND (u.speaker = p.speaker OR u.turn IS DISTINCT FROM p.turn + 1 OR NOT EXISTS (
            SELECT FROM crowd_worker w WHERE w.id = u.author_id AND w.role IN (u.speaker, 'any')))""",
    "Someone judged their own text": f"SELECT u.key FROM {_COLLECTED_JUDGMENTS} AND j.worker_id = u.author_id",
    "An accepted answer is not stored": f"""
        SELECT 'task ' || t.id FROM {_TASKS} AND t.state = 'accepted'
        AND NOT EXISTS (SELECT FROM crowd_utterance WHERE id = t.reply_id AND author_id = t.worker_id)
        AND NOT EXISTS (SELECT FROM crowd_judgment WHERE utterance_id = t.item_id AND worker_id = t.worker_id
                        AND t.kind <> 'write' AND t.trial_id IS NULL)
        AND NOT EXISTS (SELECT FROM crowd_rating WHERE task_id = t.id)
        AND NOT EXISTS (SELECT FROM crowd_trial WHERE task_id = t.id)""",
    "A late answer is lost or in the data": f"""
        SELECT 'task ' || t.id FROM {_TASKS} AND t.state = 'late' AND (t.late_answer IS NULL OR t.reply_id IS NOT NULL
            OR EXISTS (SELECT FROM crowd_judgment WHERE utterance_id = t.item_id AND task_id = t.id)
            OR EXISTS (SELECT FROM crowd_rating WHERE task_id = t.id))""",
    "A task is not paid its price, or is paid without an answer": """
        SELECT 'task ' || t.id FROM crowd_task t LEFT JOIN crowd_entry e ON e.task_id = t.id
        WHERE t.project_id = %(project)s AND coalesce(e.amount, 0) <> ALL (CASE t.state
            WHEN 'accepted' THEN ARRAY[t.price] WHEN 'late' THEN ARRAY[0, t.price] ELSE ARRAY[0::bigint] END)""",
    "A worker's totals differ from their tasks and the ledger": f"""
        SELECT w.pseudonym FROM crowd_worker w
        LEFT JOIN (SELECT worker_id, sum(amount) FROM crowd_entry WHERE project_id = %(project)s GROUP BY 1) e
               ON e.worker_id = w.id
        LEFT JOIN (SELECT worker_id, count(*) FROM {_TASKS} AND t.state IN ('accepted', 'late') GROUP BY 1) t
               ON t.worker_id = w.id
        WHERE w.project_id = %(project)s AND (w.earned, w.answered) <> (coalesce(e.sum, 0), coalesce(t.count, 0))""",
    "A payout differs from its ledger entries": """
        SELECT 'payout ' || payout_id FROM (
            SELECT payout_id, worker_id, amount FROM crowd_entry WHERE project_id = %(project)s AND payout_id > 0
            UNION ALL
            SELECT payout_id, worker_id, -amount FROM crowd_payoutline l JOIN crowd_payout p ON p.id = l.payout_id
            WHERE p.project_id = %(project)s) both_sides
        GROUP BY payout_id, worker_id HAVING sum(amount) <> 0""",
    "An utterance does not fit its parent (tree, depth, order or removal)": """
        SELECT u.key FROM crowd_utterance u
        LEFT JOIN crowd_utterance p ON p.id = u.parent_id AND p.project_id = %(project)s
        WHERE u.project_id = %(project)s AND ((u.parent_id IS NULL) <> (p.id IS NULL) OR p.id >= u.id
            OR u.root_id <> coalesce(p.root_id, u.id) OR u.depth <> coalesce(p.depth + 1, 0)
            OR u.hidden <> (u.removed OR coalesce(p.hidden, false)))""",
    "A validation or test utterance is the context of another split": """
        SELECT u.key FROM crowd_utterance u JOIN crowd_utterance p ON p.id = u.parent_id
        WHERE u.project_id = %(project)s AND p.project_id = %(project)s AND p.split NOT IN ('train', u.split)""",
    "A hidden utterance is still offered": """
        SELECT u.key FROM crowd_slot s JOIN crowd_utterance u ON u.id = s.item_id
        WHERE s.project_id = %(project)s AND s.state = 'open' AND u.hidden""",
    "A slot is filled without a reply, or open with one": """
        SELECT 'slot ' || s.id FROM crowd_slot s
        LEFT JOIN crowd_utterance u ON u.parent_id = s.item_id AND u.number = s.number AND NOT u.removed
        WHERE s.project_id = %(project)s AND s.queue IN ('A', 'B') AND (s.state = 'done') <> (u.id IS NOT NULL)""",
    "A row points at an utterance, topic or worker that is missing": f"""
        SELECT u.key FROM {_UTTERANCES} AND (
            u.author_id NOT IN (SELECT id FROM crowd_worker WHERE project_id = %(project)s) AND u.author_id > 0
            OR u.topic_id NOT IN (SELECT id FROM crowd_topic WHERE project_id = %(project)s) AND u.topic_id > 0)
        UNION ALL
        SELECT 'judgment ' || j.id FROM crowd_judgment j
        LEFT JOIN crowd_utterance u ON u.id = j.utterance_id AND u.project_id = %(project)s
        LEFT JOIN crowd_worker w ON w.id = j.worker_id AND w.project_id = %(project)s
        WHERE j.project_id = %(project)s AND (u.id IS NULL OR w.id IS NULL)""",
    "The budget of utterances is miscounted or exceeded": f"""
        SELECT b.utterances || ' of ' || p.max_utterances FROM {_BUDGET} AND p.max_utterances IS NOT NULL
        AND (b.utterances > p.max_utterances OR b.utterances <>
             (SELECT count(*) FROM {_UTTERANCES} AND u.number > 0 AND NOT u.hidden)
             + (SELECT coalesce(sum(reserved), 0) FROM {_PROMISED}))""",
    "The spending cap is miscounted or exceeded": f"""
        SELECT b.money || ' of ' || p.max_spend FROM {_BUDGET} AND p.max_spend IS NOT NULL
        AND (b.money > p.max_spend OR b.money <>
             (SELECT coalesce(sum(amount), 0) FROM crowd_entry WHERE project_id = %(project)s)
             + (SELECT coalesce(sum(funds), 0) FROM {_PROMISED}))""",
    "A model's line has more ratings than were asked for": f"""
        SELECT 'trial ' || c.trial_id FROM {_RATINGS} AND NOT r.removed
        GROUP BY c.id, r.turn, r.question, s.raters HAVING count(*) > s.raters""",
    "A rater rated their own text": f"""
        SELECT 'task ' || r.task_id FROM {_RATINGS} AND (s.protocol = 'human-chat' AND mod(r.turn, 2) = 1
            OR c.model = 'human' AND r.worker_id = (SELECT author_id FROM crowd_utterance WHERE id = trial.item_id))""",
    "A rating task does not cover every model alike": f"""
        SELECT 'task ' || task_id FROM (
            SELECT r.task_id, count(*) AS ratings, cardinality(s.bots) + s.human::int AS models FROM {_RATINGS}
            GROUP BY r.task_id, c.id, s.id) each_model
        GROUP BY task_id, models HAVING count(*) <> models OR min(ratings) <> max(ratings)""",
    "An accepted chat task lacks a finished chat with a model": """
        SELECT 'task ' || t.id FROM crowd_study s
        JOIN crowd_trial trial ON trial.study_id = s.id JOIN crowd_task t ON t.id = trial.task_id
        WHERE s.project_id = %(project)s AND t.state = 'accepted' AND cardinality(s.bots) <> (
            SELECT count(*) FROM crowd_conversation WHERE trial_id = trial.id AND ending <> '' AND lines <> '{}')""",
}


class Breach(NamedTuple):
    problem: str
    examples: list[str]

    def __str__(self) -> str:
        return f"{self.problem}: {', '.join(self.examples)}"


def audit(project: Project) -> list[Breach]:
    breaches = []
    with frozen(), connection.cursor() as cursor:
        for problem, query in CHECKS.items():
            cursor.execute(query, {"project": project.pk, "branching": project.branching})
            if rows := cursor.fetchmany(EXAMPLES):
                breaches.append(Breach(problem, [name for (name,) in rows]))
    return breaches
