"""Going public: `serve --https`, and `serve` behind someone's own proxy.

The name is always localhost, for which Caddy's local authority signs. No outside authority is contacted.
"""

import os
import socket
import ssl
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
from playwright.sync_api import expect

from benchmarks.installation import Installation, throwaway_installation
from checks.parts import kill, processes_of
from checks.people import Person, browser_page, start_writing
from checks.verdicts import confirm, wait_until
from crowd.hosting.caddy import CADDY, Site
from crowd.hosting.programs import find_program

SLUG = "public"
TRUST_STORES = ("/etc/ssl/certs", "/usr/local/share/ca-certificates", "/etc/pki/ca-trust", "~/.pki/nssdb")
WITHOUT_PROTO = "header_up -X-Forwarded-Proto\n"
REWRITING_HOST = "header_up Host {upstream_hostport}\nheader_up -X-Forwarded-Host\n"
PROXIES = {
    "a proxy that keeps Host and sends X-Forwarded-Proto": "",
    "a proxy that keeps Host and sends no X-Forwarded-Proto": WITHOUT_PROTO,
    "a proxy that rewrites Host and sends X-Forwarded-Proto": REWRITING_HOST,
    "a proxy that rewrites Host and sends no X-Forwarded-Proto": REWRITING_HOST + WITHOUT_PROTO,
}


def trust_stores() -> dict[Path, int]:
    files = (path for store in TRUST_STORES for path in Path(store).expanduser().rglob("*"))
    return {path: path.lstat().st_mtime_ns for path in files}


class Public:
    def __init__(self, installation: Installation, site: Site) -> None:
        self.installation, self.site = installation, site
        self.url = installation.environment["PUBLIC_URL"]
        self.folder = installation.home / "https"
        self.authority = self.folder / "caddy/pki/authorities/local/root.crt"

    def person(self) -> Person:
        return Person(self.url, verify=ssl.create_default_context(cafile=self.authority))

    def invite(self) -> str:
        return self.installation.json("invite", SLUG, "--role", "any")[0]["url"]

    def admin_link(self) -> str:
        return self.installation.run("admin_link").stdout.strip()

    def certificate(self) -> str:
        return ssl.get_server_certificate((self.site.host, self.site.port))


def use(public: Public, front: str) -> None:
    with public.person() as admin:
        home = admin.submit(public.admin_link())
        confirm(f"Behind {front}, with the certificate verified, an admin signs in", home.url == f"{public.url}/")
        confirm("  cookies are for https alone", {cookie.secure for cookie in admin.cookies.jar} == {True})
        page = f"{public.url}/p/empty/playground"
        back = admin.submit(page, f"{page}/first-model")
        confirm("  a refusal leads back to its page", back.url == page, back.url)
    with public.person() as writer:
        confirm("  a writer joins and answers", writer.do_task(public.invite(), SLUG, "write") == "accepted")


def use_in_browser(public: Public) -> None:
    # Chromium takes another authority only from a trust store, so `use` is what verifies the certificate.
    with browser_page(ignore_https_errors=True) as page:
        page.goto(public.admin_link())
        page.get_by_role("button", name="Sign in").click()
        page.wait_for_url(f"{public.url}/")
        start_writing(page, public.invite(), f"Written at {time.time()}")
        page.keyboard.press("Enter")
        expect(page.locator("#earned")).to_have_text("¥4")
        confirm("  so do an admin and a writer in Chromium", page.url.startswith(f"{public.url}/w/"))


def check_own_caddy(public: Public) -> None:
    installation, before = public.installation, trust_stores()
    with socket.create_server(("127.0.0.1", public.site.port)):
        refusal = installation.run("serve", "--port", 0, "--https", check=False)
    confirm("A port that is taken is named", f"Port {public.site.port} is in use" in refusal.stderr, refusal.stderr)

    installation.serve(options=("--https",))
    use(public, "serve --https")
    use_in_browser(public)
    with public.person() as person:
        confirm("Browsers are told to keep to https", "strict-transport-security" in person.get("/healthz").headers)
    (caddy,) = processes_of(installation, "https server")
    ports = {held.laddr for held in caddy.net_connections("all") if held.laddr and not held.raddr}
    confirm("Caddy listens on the one port, with no admin endpoint", ports == {("127.0.0.1", public.site.port)}, ports)
    confirm("Its keys are closed to other users", public.folder.stat().st_mode & 0o077 == 0)
    check_error_log(public)

    certificate, started = public.certificate(), time.monotonic()
    kill([caddy])
    wait_until("Caddy comes back", lambda: processes_of(installation, "https server") not in ([], [caddy]))
    wait_until("Caddy answers", public.site.has_certificate)
    confirm(f"Killed, it is back in {time.monotonic() - started:.1f} s", public.certificate() == certificate)

    installation.server.kill()
    installation.server.wait()
    installation.serve(options=("--https",))
    confirm(
        "After serve is killed, the next one takes the port and the certificate", public.certificate() == certificate
    )
    (caddy,) = processes_of(installation, "https server")
    confirm("Stopping serve stops Caddy", installation.stop() == 0 and not caddy.is_running())
    confirm("The system's trust stores are as they were", trust_stores() == before)


def check_error_log(public: Public) -> None:
    """The web server dies with a request in hand, which Caddy logs as an error."""
    installation, link = public.installation, public.invite()
    token = link.rpartition("/")[2]
    headers = {"Referer": link, "Origin": public.url, "Authorization": f"Bearer {token}"}
    headers |= {"Content-Type": "application/x-www-form-urlencoded", "Content-Length": "20000"}

    def body_that_kills() -> Iterator[bytes]:
        yield b"a" * 10_000
        time.sleep(1)
        kill(processes_of(installation, "web server"))
        time.sleep(1)
        yield b"a" * 10_000

    with public.person() as person:
        person.submit(link)
        with suppress(httpx.TransportError):
            person.post(link, content=body_that_kills(), headers=headers)
        wait_until("Caddy logs the failed request", lambda: "http.log.error" in installation.log, 20)
        person.get("/healthz").raise_for_status()
    kept = [path for folder in (public.folder, installation.home / "state") for path in folder.rglob("*")]
    written = installation.log.encode() + b"".join(path.read_bytes() for path in kept if path.is_file())
    confirm("A failed request is logged without its token", token.encode() not in written, installation.log)


@contextmanager
def own_proxy(public: Public, directives: str) -> Iterator[None]:
    upstream = f"{public.installation.url} {{\n{directives}}}"
    config = public.installation.folder / "Caddyfile"
    config.write_text(public.site.caddyfile(upstream))
    environment = {**os.environ, "XDG_DATA_HOME": str(public.folder), "XDG_CONFIG_HOME": str(public.folder)}
    command = [find_program("caddy", CADDY), "run", f"--config={config}"]
    with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as proxy:
        try:
            wait_until("The proxy starts", public.site.has_certificate)
            yield
        finally:
            proxy.terminate()


def check_unit(installation: Installation) -> None:
    unit = installation.folder / "dialoguegraph.service"
    unit.write_text(installation.run("systemd_unit", "--https").stdout)
    try:
        verdict = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    except FileNotFoundError:
        print("skipped The unit was not verified, as this machine has no systemd-analyze")
        return
    confirm("systemd-analyze finds no fault in the unit", (verdict.returncode, verdict.stderr) == (0, ""), verdict)


def main() -> None:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        site = Site("localhost", probe.getsockname()[1])
    with throwaway_installation(PUBLIC_URL=f"https://localhost:{site.port}", WEB_CONCURRENCY="1") as installation:
        public = Public(installation, site)
        topics = installation.folder / "topics.csv"
        topics.write_text("topic,opener\nTea,Do you drink tea?\nRain,Is it raining there?\n")
        for command in (["create_project", "empty"], ["create_project", SLUG], ["import_topics", SLUG, topics]):
            installation.run(*command)
        check_own_caddy(public)
        installation.serve()
        for front, directives in PROXIES.items():
            with own_proxy(public, directives):
                use(public, front)
                use_in_browser(public)
        check_unit(installation)


if __name__ == "__main__":
    main()
