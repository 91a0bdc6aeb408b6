import signal
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor

import psycopg2
import pytest
import redis

from crowd.hosting.home import Home
from crowd.hosting.postgres import Postgres
from crowd.hosting.processes import end_processes
from crowd.hosting.valkey import Valkey
from dialoguegraph.errors import Refused


@pytest.fixture
def home(awkward_installation):
    awkward_installation.stop()
    return Home(awkward_installation.home)


def query(postgres, sql):
    connection = psycopg2.connect(postgres.url)
    try:
        with connection, connection.cursor() as cursor:
            cursor.execute(sql)
            return cursor.fetchone()
    finally:
        connection.close()


def test_first_commands_that_overlap_share_one_database_and_leave_nothing_running(
    awkward_installation, home, processes_of
):
    count = "from crowd.models import Project; print(Project.objects.count())"
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(awkward_installation.python, [count] * 3)) == ["0\n"] * 3
    assert processes_of(home.path) == []


def test_server_outlives_the_user_that_started_it_while_another_needs_it(home):
    first, second = Valkey(home).running(), Valkey(home).running()
    first.__enter__()
    with second:
        first.__exit__(None, None, None)
        assert Valkey(home).is_listening()
    assert not Valkey(home).is_listening()


def test_users_that_come_and_go_never_find_the_server_down(home, processes_of):
    def visit(_):
        with Valkey(home).running(), redis.Redis(unix_socket_path=str(Valkey(home).socket)) as client:
            return client.ping()

    with ThreadPoolExecutor(3) as pool:
        assert all(pool.map(visit, range(12)))
    assert processes_of(home.path) == []


def test_database_is_durable_and_folds_the_case_of_any_script(home):
    postgres = Postgres(home)
    with postgres.running():
        names = ("fsync", "synchronous_commit", "full_page_writes", "jit")
        settings = ", ".join(f"current_setting('{name}')" for name in names)
        assert query(postgres, f"SELECT {settings}, lower('ÉΩЖ')") == ("on", "on", "on", "off", "éωж")


def test_servers_are_closed_to_other_users_and_never_run_as_root(home, processes_of):
    with Postgres(home).running(), Valkey(home).running():
        servers = processes_of(home.path)
        assert {process.name() for process in servers} == {"postgres", "valkey-server"}
        assert 0 not in {process.uids().effective for process in servers}
        assert query(Postgres(home), "SHOW listen_addresses") == ("",)
        with redis.Redis(unix_socket_path=str(Valkey(home).socket)) as client:
            assert client.config_get("port") == {"port": "0"}
    home.secret_key()
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in home.path.iterdir()} == {0}
    assert stat.S_IMODE(home.path.parent.stat().st_mode) == 0o700


def test_commits_survive_a_crash_whose_lock_file_names_a_living_stranger(home, processes_of):
    postgres = Postgres(home)
    with postgres.running(), subprocess.Popen(["cat"], stdin=subprocess.PIPE) as stranger:
        query(postgres, "CREATE TABLE kept AS SELECT 7 AS n; SELECT 1")
        end_processes(processes_of(home.path), signal.SIGKILL, 0)
        lock_file = postgres.folder / "postmaster.pid"
        lock_file.write_text(f"{stranger.pid}\n" + lock_file.read_text().partition("\n")[2])
        postgres.revive()
        assert query(postgres, "SELECT n FROM kept") == (7,)
        assert stranger.poll() is None


def test_server_that_cannot_start_shows_its_own_reason(home):
    postgres = Postgres(home)
    with postgres.running():
        overrides = postgres.folder / "postgresql.auto.conf"
    overrides.write_text("no_such_setting = 1\n")
    try:
        with pytest.raises(Refused, match=r"(?s)database did not start.*no_such_setting"), postgres.running():
            pass
    finally:
        overrides.write_text("")


def test_terminated_command_stops_its_database(awkward_installation, home, processes_of):
    command = awkward_installation.command("shell", "--no-imports", "-c", "print(flush=True); input()")
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, env=awkward_installation.environment, **pipes) as process:
        process.stdout.readline()
        process.terminate()
        assert (process.wait(), process.stderr.read()) == (130, b"")
    assert processes_of(home.path) == []
