"""Several machines: two `serve`s and a `worker --queue gpu` share PostgreSQL, Valkey and an S3 server.

Each has an empty data folder of its own. Where torch finds no GPU, that worker says so and trains on the CPU.
"""

import io
import json
import re
import subprocess
import tempfile
import time
import zipfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import httpx

from benchmarks.corpus import synthetic_corpus, synthetic_labels
from benchmarks.installation import Installation, throwaway_installation
from checks.outside import OutsidePostgres, OutsideValkey, S3Server, free_port
from checks.people import Person
from checks.verdicts import confirm, wait_until
from crowd.hosting.home import Home
from dialoguegraph.writing.tables import save_table

# Enough for exports to be prepared by an errand.
LARGE = 21_000
TRAINING_SECONDS = 900


class Machines:
    def __init__(self, folder: Path, stack: ExitStack) -> None:
        self.folder, self.stack, self.port = folder, stack, free_port()
        self.database, broker = OutsidePostgres(Home(folder / "servers")), OutsideValkey(Home(folder / "servers"))
        stack.enter_context(self.database.running())
        stack.enter_context(broker.running())
        self.s3 = stack.enter_context(S3Server(folder).running())
        self.variables = {
            "DATABASE_URL": self.database.new_database("campaign"),
            "BROKER_URL": broker.url,
            "STORAGE_URL": self.s3.url("campaign"),
            "PUBLIC_URL": f"http://127.0.0.1:{self.port}",
            "AWS_EC2_METADATA_DISABLED": "true",
            "WEB_CONCURRENCY": "1",
            "OMP_NUM_THREADS": "1",
        }
        self.one, self.two, self.gpu = self.new(), self.new(), self.new()
        self.admin = stack.enter_context(Person(self.variables["PUBLIC_URL"]))
        # A first chat waits for PyTorch to start.
        self.admin.timeout = httpx.Timeout(180)
        self.token = ""

    def new(self, **changes: str) -> Installation:
        return self.stack.enter_context(throwaway_installation(**self.variables | changes))

    def stored(self, folder: str) -> list[Path]:
        return self.s3.files(f"campaign/{folder}")

    def send(self, machine: Installation, method: str, path: str, body: object = None) -> httpx.Response:
        url = machine.url + (path if path.startswith("/") else f"/api/v1/projects/small/{path}")
        return self.admin.request(method, url, json=body, headers={"Authorization": f"Bearer {self.token}"})

    def call(self, machine: Installation, path: str, body: object = None) -> Any:
        response = self.send(machine, "GET" if body is None else "POST", path, body)
        if response.is_error:
            confirm(f"{path} is answered", False, f"{response.text}\n{machine.log}")
        return response.json()

    def post_form(self, machine: Installation, path: str, fields: dict[str, str], **options: Any) -> str:
        """The path that the browser is sent on to."""
        fields = {**fields, "csrfmiddlewaretoken": self.admin.cookies["csrftoken"]}
        return self.admin.post(machine.url + path, data=fields, follow_redirects=False, **options).headers["Location"]

    def page_with(self, machine: Installation, path: str, text: str) -> str:
        def look() -> str | None:
            return page if text in (page := self.admin.get(machine.url + path).text) else None

        return wait_until(f"{path} shows {text!r}", look) or ""

    def ended(self, job: dict[str, Any]) -> dict[str, Any]:
        def look() -> Any:
            time.sleep(1)
            return found if (found := self.call(self.two, f"jobs/{job['job']}"))["finished_at"] else None

        return wait_until(f"job {job['job']} ends", look, TRAINING_SECONDS)

    def chat(self, machine: Installation, model: str) -> str:
        body = {"model": model, "messages": [{"role": "user", "content": "Hello."}], "seed": 1}
        return self.call(machine, "/v1/chat/completions", body)["choices"][0]["message"]["content"]

    @contextmanager
    def gpu_worker(self) -> Iterator[None]:
        """It is killed at the end, as by a power cut."""
        command = self.gpu.command("worker", "--queue", "gpu")
        with subprocess.Popen(command, env=self.gpu.environment, stdout=subprocess.DEVNULL) as worker:
            try:
                offered = "from crowd.jobs.routing import gpu_is_offered; print(gpu_is_offered())"
                wait_until("the worker offers its queue", lambda: "True" in self.one.python(offered))
                yield
            finally:
                worker.kill()


def copies(machine: Installation, pattern: str) -> list[Path]:
    return list(Home(machine.home).copies.glob(pattern))


def start(site: Machines) -> None:
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda machine, port: machine.serve(port=port), [site.one, site.two], [site.port, 0]))
    site.token = site.two.run("api_token").stdout.strip()
    site.admin.submit(site.two.run("admin_link").stdout.strip()).raise_for_status()
    for slug in ("small", "large"):
        site.call(site.one, "/api/v1/projects", {"slug": slug})
    confirm("two machines start at once, and share an admin's session", site.page_with(site.two, "/", "large"))
    corpus = synthetic_corpus(600, "linear")
    for kind, table in {"dialogues": corpus, "labels": synthetic_labels(corpus["id"])}.items():
        save_table(table, path := site.folder / f"{kind}.parquet")
        site.two.run(f"import_{kind}", "small", path)
    for fault, url, advice in [
        ("no STORAGE_URL", "", "keeps its files in s3://dialogues/campaign"),
        ("a wrong secret", site.s3.url("campaign").replace(site.s3.secret, "wrong"), "Check the key"),
    ]:
        told = site.new(STORAGE_URL=url).run("worker", check=False).stderr
        confirm(f"a worker with {fault} is refused", advice in told, told)


def import_and_export(site: Machines) -> None:
    save_table(synthetic_corpus(LARGE), path := site.folder / "large.parquet")
    files = {"file": (path.name, path.read_bytes())}
    outcome = site.post_form(site.one, "/p/large/imports", {"kind": "dialogues"}, files=files)
    upload = re.findall(r'name="upload" value="([\w-]+)"', site.page_with(site.two, outcome, 'name="upload"'))[0]
    outcome = site.post_form(site.two, "/p/large/imports/confirm", {"kind": "dialogues", "upload": upload})
    site.page_with(site.one, outcome, f"{LARGE:,} utterances")
    left = site.stored("uploads") + copies(site.one, "uploads/*") + copies(site.two, "uploads/*")
    confirm("an upload to one machine is previewed and confirmed on the other, and then deleted", not left, left)

    prepared = site.admin.get(f"{site.one.url}/p/large/exports/huggingface").url.path
    site.page_with(site.two, prepared, "?download")
    archive = zipfile.ZipFile(io.BytesIO(site.admin.get(f"{site.two.url}{prepared}?download").content))
    wait_until("the prepared export is deleted", lambda: not site.stored("errands"))
    confirm("an export that one machine prepared is downloaded from the other", archive.testzip() is None)


def train_and_serve(site: Machines) -> str:
    job = site.ended(site.call(site.one, "jobs", {"recipe": "dagm", "preset": "tiny"}))
    ran_on = [machine for machine in (site.one, site.two, site.gpu) if copies(machine, "jobs/*")]
    confirm("worker --queue gpu takes a job and finishes it", (job["state"], ran_on) == ("done", [site.gpu]), job)
    with ThreadPoolExecutor() as pool:
        replies = set(pool.map(lambda machine: site.chat(machine, job["model"]), [site.one, site.two]))
    confirm("both web machines answer alike with its model", len(replies) == 1 and "" not in replies, replies)
    log = site.admin.get(f"{site.two.url}/p/small/training/jobs/{job['job']}/log").content
    confirm("they give its whole log", log == copies(site.gpu, "jobs/*/log.txt")[0].read_bytes(), log)
    tagging = site.ended(site.call(site.two, f"models/{job['builds_on']}/tag", {}))
    rows = [json.loads(line) for line in site.send(site.one, "GET", "exports/utterances").iter_lines()]
    tagged = sum(bool(row["predicted_act"]) for row in rows)
    confirm("the classifier that the job trained on the way tags every utterance", tagged == 600, tagging)
    return job["model"]


def start_long_job(site: Machines) -> dict[str, Any]:
    settings = {"steps": 100_000, "validations": 1000}
    job = site.call(site.one, "jobs", {"recipe": "acts", "preset": "tiny", "settings": settings})
    log = f"{site.one.url}/p/small/training/jobs/{job['job']}/log"

    def has_stored_steps() -> bool:
        time.sleep(1)
        saved = any(".safetensors" in path.name for path in site.stored("checkpoints"))
        return saved and site.admin.get(log).text.count("validation loss") > 1

    wait_until("a checkpoint is stored", has_stored_steps, TRAINING_SECONDS)
    return job


def resume_elsewhere(site: Machines, job: dict[str, Any]) -> None:
    def first_steps() -> list[int]:
        files = copies(site.one, "jobs/*/events.jsonl") + copies(site.two, "jobs/*/events.jsonl")
        steps = re.findall(r'"planned","stage":"\w+","step":(\d+)', files[0].read_text() if files else "")
        return [int(step) for step in steps] if len(steps) > 1 else []

    steps = wait_until("another worker takes the job", first_steps, TRAINING_SECONDS)
    confirm(f"after that worker is killed, another resumes its job at step {steps[-1]}", steps[-1] > 0, steps)
    site.call(site.two, f"jobs/{job['job']}/cancel", {})
    site.send(site.one, "DELETE", f"jobs/{job['job']}").raise_for_status()
    time.sleep(5)
    claim = "deleting the job deletes its checkpoints"
    confirm(claim, wait_until(claim, lambda: not site.stored("checkpoints"), 30))


def lose_storage(site: Machines, model: str) -> None:
    link = site.two.json("invite", "large", "--role", "annotator")[0]["url"]
    site.two.run("open_labelling", "large", "--sample", 1)
    site.s3.stop()
    with Person(site.variables["PUBLIC_URL"]) as person:
        outcome = person.do_task(link, "large", "label")
    confirm("while the storage is down, people work and chat", outcome == "accepted" and site.chat(site.two, model))
    refusal = site.send(site.one, "DELETE", f"models/{model}")
    is_kept = site.call(site.one, f"models/{model}")
    confirm("a deletion is then refused, and names the storage", "storage" in refusal.text and is_kept, refusal.text)
    site.s3.start()


def back_up_and_restore(site: Machines, model: str) -> None:
    files = unzip(site.send(site.one, "GET", f"models/{model}/download").content)
    entrance = urlsplit(site.call(site.one, "entrances", {"kind": "open"})[0]["url"]).path
    daily = site.two.json("backup", "--daily")["path"]
    site.new().run("backup", file := site.folder / "all.zip")
    listed = [backup["path"] for backup in site.new().json("backup", "--list")]
    confirm("any machine makes backups, and any other lists them", listed == [daily, str(file)], listed)
    for each in site.call(site.two, "models"):
        site.send(site.two, "DELETE", f"models/{each['name']}").raise_for_status()
    confirm("deleting the models deletes their files", not site.stored("models"), site.stored("models"))
    site.one.stop()
    site.two.stop()
    site.new().run("restore", daily, "--replace")
    single = site.new(DATABASE_URL="", BROKER_URL="", STORAGE_URL="")
    single.run("restore", file)
    moved = {"DATABASE_URL": site.database.new_database("moved"), "STORAGE_URL": site.s3.url("moved")}
    site.new(**moved).run("restore", single.json("backup", "--daily")["path"])
    for title, machine in [
        ("the daily backup", site.new()),
        ("the file on a single machine", single),
        ("that machine's backup into a new database and bucket", site.new(**moved)),
    ]:
        machine.serve(port=site.port)
        download = site.send(machine, "GET", f"models/{model}/download").content
        found = unzip(download), site.admin.get(entrance).status_code
        confirm(f"restoring {title} brings back the model and the links", found == (files, 200))
        machine.run("audit", "small")
        machine.stop()


def unzip(content: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="dialoguegraph-") as folder, ExitStack() as stack:
        Path(folder).chmod(0o711)
        machines = Machines(Path(folder).resolve(), stack)
        start(machines)
        import_and_export(machines)
        with machines.gpu_worker():
            model = train_and_serve(machines)
            job = start_long_job(machines)
        resume_elsewhere(machines, job)
        lose_storage(machines, model)
        back_up_and_restore(machines, model)


if __name__ == "__main__":
    main()
