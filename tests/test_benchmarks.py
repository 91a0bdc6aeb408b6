"""The load benchmarks count what was really stored, and their plans name what really exists."""

from concurrent.futures import ThreadPoolExecutor

from benchmarks import commands, load
from benchmarks.calls import LOOK, PLAN
from benchmarks.load import Run
from benchmarks.pages import addresses
from benchmarks.usage import parts_of
from benchmarks.workers import exported, hire
from crowd.cli import list_commands


def drive(*arguments, **options):
    """In a thread, since Playwright keeps an event loop running in this one."""
    with ThreadPoolExecutor() as pool:
        return pool.submit(load.drive, *arguments, **options).result()


def test_each_counted_cycle_is_a_stored_reply_and_a_failure_is_counted_apart(installation):
    installation.run("create_project", "load", "--starters")
    clients = hire(installation, "load", "write", 2, "pages")
    run = drive(clients, 0.7, parts=parts_of(installation))
    replies = [row for row in exported(installation, "load", "utterances") if row["parent_id"]]
    assert len(run.cycles) == len(replies) > 0
    assert all(run.cpu[part] > 0 for part in ("web", "database"))

    clients[0].headers["Authorization"] = "Bearer revoked"
    failing = drive(clients[:1], 0.2, pause=0.01, into=Run())
    assert (failing.cycles, list(failing.errors)) == ([], ["status 401"])


def test_every_planned_call_has_an_address():
    known = set(addresses())
    planned = {(call.method, call.route) for call in PLAN if call is not LOOK}
    assert {
        (method, route) for method, route in planned - known if "/api/" in route or ("GET", route) not in known
    } == set()


def test_every_command_is_timed():
    timed = {line.split()[0] for line in commands.only_started() + commands.QUICK + commands.HEAVY}
    assert timed == {"help", *(line.split()[0] for line in list_commands().splitlines() if line.startswith("  "))}
