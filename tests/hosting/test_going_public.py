import errno
import shlex
import socket
import sys

import pytest
from django.test import RequestFactory

from crowd.hosting.caddy import Site
from crowd.hosting.listening import listen
from crowd.hosting.systemd import OPEN_VARIABLES, secret_variables
from crowd.management.commands.systemd_unit import Command
from crowd.web.access import go_back
from dialoguegraph.errors import Refused


@pytest.mark.parametrize("url", ["http://a.example", "https://192.0.2.1", "https://[::1]", "https://a}b.example"])
def test_https_needs_an_https_address_with_a_name(url):
    with pytest.raises(Refused, match="--https needs PUBLIC_URL"):
        Site.at(url)


@pytest.mark.parametrize(
    ("url", "ports", "is_local"),
    [
        ("https://talk.example.org", [443, 80], False),
        ("https://localhost.example.org:8443", [8443, 80], False),
        ("https://localhost", [443, 80], True),
        ("https://localhost:8443", [8443], True),
    ],
)
def test_caddy_opens_only_what_the_name_needs_and_changes_nothing_else(url, ports, is_local):
    site = Site.at(url)
    lines = {line.strip() for line in site.caddyfile("127.0.0.1:8000").splitlines()}
    assert site.ports == ports
    assert {"admin off", "skip_install_trust", "request delete", "reverse_proxy 127.0.0.1:8000"} <= lines
    assert ("default_bind 127.0.0.1" in lines) == is_local
    assert ("auto_https disable_redirects" in lines) == (80 not in ports)


def test_a_port_that_is_taken_or_needs_a_privilege_is_named_with_the_remedy(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as other, pytest.raises(Refused, match=r"in use.*leave out --https"):
        Site("localhost", other.getsockname()[1]).require_ports()

    def forbid(*arguments, **options):
        raise OSError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(socket, "create_server", forbid)
    with pytest.raises(Refused, match=r"Port 443 needs a privilege.*systemd_unit"):
        listen("127.0.0.1", 443)


def test_going_back_works_behind_a_proxy_that_rewrites_the_host(settings):
    settings.PUBLIC_URL = "https://talk.example.org"
    page = f"{settings.PUBLIC_URL}/p/a/pay?page=2"

    def back(method, referrer):
        return go_back(RequestFactory().generic(method, "/p/a/pay?page=2", headers={"Referer": referrer})).url

    assert [back("POST", page), back("GET", page), back("POST", "https://other.example/")] == [page, "/", "/"]


def test_unit_has_this_installation_and_none_of_its_secrets(settings, monkeypatch, tmp_path):
    for name in (*OPEN_VARIABLES, *secret_variables()):
        monkeypatch.delenv(name, raising=False)
    settings.HOME, settings.PUBLIC_URL = tmp_path / '100% "data"', "https://talk.example.org"
    monkeypatch.setenv("PUBLIC_URL", settings.PUBLIC_URL)
    monkeypatch.setenv("DATABASE_URL", "postgres://me:hunter2@db.example/data")
    result = Command().run(host="127.0.0.1", port=8000, https=True)
    entries = [line.split("=", 1) for line in result.text.splitlines() if "=" in line]
    unit, home = dict(entries), str(settings.HOME).replace("%", "%%")
    variables = [shlex.split(value)[0] for key, value in entries if key == "Environment"]
    assert variables == ["PUBLIC_URL=https://talk.example.org", f"DIALOGUEGRAPH_HOME={home}"]
    assert shlex.split(unit["ExecStart"]) == [
        sys.executable,
        *shlex.split("-m crowd serve --host=127.0.0.1 --port=8000 --https"),
    ]
    assert (unit["EnvironmentFile"], unit["AmbientCapabilities"]) == (f"{home}/environment", "CAP_NET_BIND_SERVICE")
    assert "hunter2" not in result.text + "".join(result.notes)
    assert [note.split()[0] for note in result.notes] == ["DATABASE_URL"]
    assert "AmbientCapabilities" not in Command().run(host="127.0.0.1", port=8000, https=False).text
