import contextlib
import http.client
import signal
import socket
import time
from urllib.parse import urlsplit

import psutil
import pytest

from checks.parts import role_of


@pytest.fixture
def serving(awkward_installation):
    if awkward_installation.server is None or awkward_installation.server.poll() is not None:
        awkward_installation.serve()
    return awkward_installation


def status_of(url, **headers):
    parts = urlsplit(url)
    with contextlib.closing(http.client.HTTPConnection(parts.netloc, timeout=60)) as connection:
        connection.request("GET", parts.path, headers=headers)
        return connection.getresponse().status


def leaders(processes):
    """The topmost process of each role."""
    roles = {}
    for process in processes:
        with contextlib.suppress(psutil.Error):
            roles[process.pid] = (role_of(process), process.ppid(), process)
    return {role: process for role, parent, process in roles.values() if roles.get(parent, [None])[0] != role}


def test_links_of_serve_and_of_other_commands_use_the_real_port(serving):
    ((who, link),) = serving.links
    assert (who, link.rpartition("/")[0]) == ("Admin", f"{serving.url}/sign-in")
    assert serving.python("from django.conf import settings; print(settings.PUBLIC_URL)") == f"{serving.url}\n"
    assert status_of(f"{serving.url}/healthz") == 200


def test_serve_listens_on_loopback_and_answers_only_to_its_own_name(serving):
    (listener,) = [held for held in psutil.Process(serving.server.pid).net_connections() if held.status == "LISTEN"]
    assert listener.laddr.ip == "127.0.0.1"
    assert status_of(f"{serving.url}/healthz", Host="elsewhere.example") == 400


def test_second_serve_of_one_folder_points_to_the_first_and_leaves_it_alone(serving):
    result = serving.run("serve", "--port", 0, check=False)
    assert result.returncode == 1
    assert f"already being served at {serving.url}" in result.stderr
    assert status_of(f"{serving.url}/healthz") == 200


def test_every_part_that_is_killed_comes_back(serving, processes_of, eventually):
    for _ in range(10):  # Gives the web threads connections that are about to break.
        status_of(f"{serving.url}/healthz")
    before = processes_of(serving.home)
    killed = leaders(before)
    assert set(killed) == {"postgres", "valkey-server", "web server", "job worker", "model process"}

    def has_new(role):
        return leaders(set(processes_of(serving.home)) - set(before)).get(role)

    killed.pop("postgres").kill()
    eventually(lambda: has_new("postgres") and status_of(f"{serving.url}/healthz") == 200)
    assert [status_of(f"{serving.url}/healthz") for _ in range(20)] == [200] * 20

    for process in killed.values():
        process.kill()
    eventually(lambda: all(map(has_new, killed)))
    assert status_of(f"{serving.url}/healthz") == 200
    assert set(before) & set(processes_of(serving.home)) == set()


def test_start_after_serve_was_killed_takes_the_same_port_and_clears_the_orphans(serving, processes_of):
    url = serving.url
    serving.stop(signal.SIGKILL)
    orphans = leaders(processes_of(serving.home))
    assert serving.serve(port=urlsplit(url).port) == url
    assert {orphans[role] for role in ("web server", "job worker", "model process")}.isdisjoint(
        processes_of(serving.home)
    )


def test_ctrl_c_stops_everything_even_when_repeated(serving, processes_of):
    web = leaders(processes_of(serving.home))["web server"]
    web.suspend()  # Holds the stopping up, so that the second signal arrives in the middle of it.
    for _ in range(2):
        serving.server.send_signal(signal.SIGINT)
        time.sleep(0.3)
    web.resume()
    assert serving.server.wait(60) == 0
    assert processes_of(serving.home) == []


def test_demo_prints_links_that_open_and_sigterm_stops_it(awkward_installation, processes_of):
    awkward_installation.stop()
    awkward_installation.serve("demo")
    assert {who.split()[0] for who, _ in awkward_installation.links} == {"Admin", "Writer", "Annotator"}
    assert {status_of(link) for _, link in awkward_installation.links} <= {200, 302}
    assert awkward_installation.stop(signal.SIGTERM) == 0
    assert processes_of(awkward_installation.home) == []


def test_port_in_use_is_named(awkward_installation, processes_of):
    awkward_installation.stop()
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        result = awkward_installation.run("serve", "--port", port, check=False)
    assert (result.returncode, result.stderr) == (
        1,
        f"Port {port} is in use by another program. Stop that, or choose one with --port.\n",
    )
    assert processes_of(awkward_installation.home) == []
