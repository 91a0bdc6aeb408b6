"""Caddy in front of the web server. It gets and renews the certificate for PUBLIC_URL."""

import logging
import re
import socket
import ssl
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from django.conf import settings

from crowd.hosting.children import Child
from crowd.hosting.home import Home
from crowd.hosting.listening import listen
from crowd.hosting.programs import Programs, find_program
from dialoguegraph.errors import Refused

logger = logging.getLogger(__name__)

CADDY = Programs("Caddy", ("caddy >=2.10,<3",), "leave out --https and use a proxy of your own")
# Its last part begins with a letter, which no IP address's does.
HOST_NAME = re.compile(r"([a-z0-9-]+\.)*[a-z][a-z0-9-]*")
CERTIFICATE_SECONDS = 60
# An error's line would quote its request, whose address and referrer can both hold a token.
CADDYFILE = """\
{{
    admin off
    persist_config off
    skip_install_trust
    grace_period 10s
    log {{
        level ERROR
        format filter {{
            wrap json {{
                time_format rfc3339
            }}
            request delete
        }}
    }}
    {options}
}}
https://{site.host}:{site.port} {{
    reverse_proxy {upstream}
}}
"""


@dataclass(frozen=True)
class Site:
    host: str
    port: int

    @classmethod
    def at(cls, public_url: str) -> "Site":
        url = urlsplit(public_url)
        if url.scheme != "https" or not HOST_NAME.fullmatch(url.hostname or ""):
            raise Refused(
                "--https needs PUBLIC_URL to be https and a name that points to this machine, not an IP address, as "
                f"in PUBLIC_URL=https://dialogues.example.org. It is now {public_url}."
            )
        return cls(str(url.hostname), url.port or 443)

    @property
    def is_local(self) -> bool:
        """Caddy's own authority signs for these names, and no other machine can use them."""
        return self.host.rpartition(".")[2] == "localhost"

    @property
    def ports(self) -> list[int]:
        """Port 80 redirects to https, and is where an authority checks who has the name."""
        return [self.port] if self.is_local and self.port != 443 else [self.port, 80]

    def caddyfile(self, upstream: str) -> str:
        options = ["default_bind 127.0.0.1"] if self.is_local else []
        options += [] if 80 in self.ports else ["auto_https disable_redirects"]
        return CADDYFILE.format(site=self, upstream=upstream, options="\n    ".join(options))

    def require_ports(self) -> None:
        remedy = "leave out --https and have that program pass requests on to DialogueGraph"
        for port in self.ports:
            listen("127.0.0.1" if self.is_local else "0.0.0.0", port, remedy).close()

    def has_certificate(self) -> bool:
        # Only whether there is one matters here, and nothing is sent.
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        try:
            with socket.create_connection(("127.0.0.1", self.port), timeout=2) as connection:
                context.wrap_socket(connection, server_hostname=self.host).close()
        except OSError:
            return False
        return True


@dataclass
class Caddy(Child):
    name: str = "https server"

    @property
    def folder(self) -> Path:
        return Home(settings.HOME).https

    def configure(self, site: Site, upstream: str) -> None:
        site.require_ports()
        find_program("caddy", CADDY)
        self.folder.mkdir(0o700, exist_ok=True)
        (self.folder / "Caddyfile").write_text(site.caddyfile(upstream))

    def arguments(self) -> list[str]:
        return [str(find_program("caddy", CADDY)), "run", f"--config={self.folder / 'Caddyfile'}"]

    def variables(self) -> dict[str, str]:
        return {"XDG_DATA_HOME": str(self.folder), "XDG_CONFIG_HOME": str(self.folder)}


def warn_of_no_certificate(site: Site) -> None:
    logger.warning(
        "There is no certificate for %s yet, so the links do not work. Caddy keeps trying. Check that the name points "
        "to this machine, and that ports 80 and %s can be reached from the internet.",
        site.host,
        site.port,
    )
