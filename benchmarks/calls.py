"""The requests of `benchmarks.pages` that take more than an address: a body, a query, or what another one made."""

from dataclasses import dataclass, field
from typing import Any

from dialoguegraph.writing.catalogue import KINDS

API, PAGE = "/api/v1/projects/{slug}", "/p/{slug}"
WORKER, TREE = f"{API}/workers/{{pseudonym}}", f"{PAGE}/dialogues/{{utterance_id}}"
# Common, rare and absent, in each script.
QUERIES = ["a", "RIGHT?", "no such words", "100%_'", "の", "鬱", "龘龘", "Éclair"]
KEY = f"u-{5:016}"
DIALOGUE = b"id,parent_id,text\nx,,Hello\ny,x,Hi\n"


@dataclass
class Call:
    method: str
    route: str
    body: Any = None
    query: str = ""
    # Values for the route, in place of those known so far.
    values: dict[str, Any] = field(default_factory=dict)
    # A name for later routes, and the keys that lead to its value in the reply.
    keeps: tuple[Any, ...] = ()
    # A file to upload: its name, and its content or the name of a known value.
    file: tuple[str, bytes | str] | None = None
    # It reads or rewrites the whole project.
    heavy: bool = False

    def __str__(self) -> str:
        shown = {name: f"{{{name}}}" for name in placeholders(self.route)} | self.values
        return f"{self.method} {self.route.format_map(shown)}{self.query}"


def placeholders(route: str) -> list[str]:
    return [part.partition("}")[0] for part in route.split("{")[1:]]


# Here, every address that has not been fetched yet is, if all its values are known.
LOOK = Call("", "")
# Ids in `benchmarks.campaign`: a reply to the first opener, with 3,279 utterances below it, and a leaf.
BRANCH, LEAF = {"utterance_id": 2}, {"utterance_id": 9841}

PLAN = [
    Call("GET", f"{API}/workers", keeps=("pseudonym", 0, "worker")),
    Call("POST", f"{API}/models", file=("model.zip", "model_file"), keeps=("name", "name")),
    Call("POST", f"{API}/entrances", {"kind": "open"}, keeps=("entrance_id", 0, "id")),
    Call("POST", f"{API}/admins", {"name": "Colleague"}, keeps=("admin_id", "id")),
    Call("POST", f"{API}/rulings", {"task": KEY, "label": "O"}),
    Call("POST", f"{WORKER}/link", keeps=("token", "token")),
    Call("POST", "/join/{token}"),
    *(Call("GET", f"{PAGE}/dialogues", query=query) for query in ["", "?topic=1", *(f"?q={q}" for q in QUERIES)]),
    Call("GET", f"{API}/search", query="?q=right"),
    *(Call("GET", TREE, values=place) for place in (BRANCH, LEAF)),
    *(Call("GET", f"{TREE}/branch", query=query) for query in ("", "?all")),
    Call("GET", f"{PAGE}/exports/{{kind}}", values={"kind": "utterances"}, heavy=True),
    *(Call("GET", f"{API}/exports/{{kind}}", values={"kind": kind}, heavy=kind != "paths") for kind in KINDS),
    Call("GET", f"{API}/audit", heavy=True),
    Call("GET", f"{API}/tasks.{{extension}}", heavy=True),
    Call("GET", f"{PAGE}/pay/tasks.{{extension}}", heavy=True),
    Call("POST", f"{API}/snapshots", {}, keeps=("snapshot_id", "id"), heavy=True),
    LOOK,
    Call("POST", f"{API}/payouts", keeps=("payout_id", "id"), heavy=True),
    LOOK,
    Call("POST", "/api/v1/projects", {"slug": "another"}),
    Call("PATCH", API, {"title": "Renamed"}),
    Call("PATCH", API, {"max_spend": "100000000"}, query="?caps"),
    Call("POST", f"{API}/topics", {"topics": [{"topic": "Tea", "opener": "Do you drink tea?"}]}),
    Call("POST", f"{API}/topics/starters", {}),
    Call("POST", f"{API}/imports", {"kind": "dialogues"}, file=("dialogue.csv", DIALOGUE)),
    Call("POST", f"{API}/gold", file=("gold.csv", f"task,label\n{KEY},O\n".encode())),
    Call("POST", f"{API}/rulings/withdraw", {"task": KEY}),
    Call("POST", f"{API}/judging", {"sample": 100}),
    Call("POST", f"{API}/invitations", {"role": "any", "count": 100}, keeps=("worker_token", 0, "token")),
    Call("POST", f"{API}/next", {"kind": "write"}, keeps=("task_id", "task", "id")),
    Call("POST", "/api/v1/tasks/{task_id}/skip", keeps=("task_id", "task", "id")),
    Call("POST", "/api/v1/tasks/{task_id}/answer", {"text": "Only in the morning."}),
    Call("POST", f"{API}/code-check", {"codes": ["ABCD1234"]}),
    Call("PATCH", f"{API}/entrances/{{entrance_id}}", {"closed": True}),
    Call("PUT", f"{API}/consent", {"text": "What you write will be published."}),
    Call("PUT", f"{API}/qualification", {"questions": [{"prompt": "2 + 2", "choices": ["4", "5"], "answer": "4"}]}),
    Call("POST", f"{API}/moderation", {"decision": "keep", "ids": [f"u-{400:016}"]}),
    Call("POST", f"{TREE}/remove", values=BRANCH),
    Call("POST", f"{TREE}/restore", values=BRANCH),
    Call("PATCH", WORKER, {"max_tasks": 100_000}),
    Call("POST", f"{WORKER}/bonus", {"amount": 100}),
    Call("POST", f"{WORKER}/withhold", {"amount": 1, "note": "A test"}),
    Call("POST", f"{WORKER}/remove-work", heavy=True),
    Call("POST", f"{WORKER}/restore-work", heavy=True),
    Call("DELETE", f"{WORKER}/link"),
    Call("POST", f"{WORKER}/erasure", {"erase_text": False}),
    Call("DELETE", f"{API}/admins/{{admin_id}}"),
    Call("DELETE", f"{API}/snapshots/{{snapshot_id}}"),
    # Last, as these set off work that goes on in the background.
    Call("POST", f"{API}/studies", {"protocol": "human-chat", "models": ["{name}"]}, keeps=("study_id", "id")),
    Call("GET", f"{API}/studies/{{study_id}}/{{name}}.{{extension}}", values={"name": "results"}),
    Call("GET", f"{PAGE}/studies/{{study_id}}/{{name}}.{{extension}}", values={"name": "ratings"}),
    LOOK,
    Call("DELETE", f"{API}/studies/{{study_id}}"),
    Call("POST", f"{API}/jobs", {"recipe": "acts", "preset": "tiny"}, keeps=("job_id", "job")),
    Call("POST", f"{API}/jobs/{{job_id}}/cancel"),
    LOOK,
    Call("POST", f"{API}/jobs/{{job_id}}/resume"),
    Call("POST", f"{PAGE}/training/jobs/{{job_id}}/cancel"),
    Call("DELETE", f"{API}/jobs/{{job_id}}"),
    Call("DELETE", f"{API}/models/{{name}}"),
]
