"""The systemd unit that runs `serve` as it would run here and now."""

import os
import pwd
import re
import sys
from pathlib import Path

from django.conf import settings

from crowd.hosting.home import Home
from crowd.hosting.server import STOP_SECONDS
from crowd.hosting.serving import MODEL_OPTIONS
from dialoguegraph.errors import Refused

# Every user of a machine can read a unit, so only these go into it. The others may hold passwords.
OPEN_VARIABLES = (
    "PUBLIC_URL",
    "BACKUP_DAYS",
    "WEB_CONCURRENCY",
    "LOG_FORMAT",
    "LOG_LEVEL",
    "LOCAL_COPIES_GB",
    *MODEL_OPTIONS,
)
SECRET_VARIABLES = re.compile(r"DATABASE_URL|BROKER_URL|SECRET_KEY|STORAGE_URL|AWS_\w+")
UNIT = """\
[Unit]
Description=DialogueGraph
Wants=network-online.target
After=network-online.target
StartLimitIntervalSec=0

[Service]
User={user}
WorkingDirectory={code}
{environment}
ExecStart={command}
Restart=always
RestartSec=5
# serve stops its own processes, the database last.
KillMode=mixed
TimeoutStopSec={stop_seconds}
# A training job that runs out of memory must not take the rest with it.
OOMPolicy=continue
# Standard output has the admin's sign-in link, which does not belong in the journal.
StandardOutput=null
StandardError=journal
NoNewPrivileges=yes
{capabilities}
[Install]
WantedBy=multi-user.target
"""


def secret_variables() -> list[str]:
    return sorted(name for name, value in os.environ.items() if value and SECRET_VARIABLES.fullmatch(name))


def unit(serve_options: list[str], *, low_ports: bool) -> str:
    variables = {name: value for name in OPEN_VARIABLES if (value := os.environ.get(name))}
    variables["DIALOGUEGRAPH_HOME"] = str(settings.HOME)
    lines = [f"Environment={_quoted(f'{name}={value}')}" for name, value in variables.items()]
    # Without the dash, the service fails for want of the file, and does not start on an empty database.
    lines.append(f"EnvironmentFile={'' if secret_variables() else '-'}{_literal(Home(settings.HOME).environment)}")
    return UNIT.format(
        user=pwd.getpwuid(os.geteuid()).pw_name,
        code=_literal(settings.PACKAGE.parent),
        environment="\n".join(lines),
        command=" ".join([_quoted(sys.executable), "-m", "crowd", "serve", *map(_quoted, serve_options)]),
        stop_seconds=STOP_SECONDS + 60,
        capabilities="AmbientCapabilities=CAP_NET_BIND_SERVICE\n" if low_ports else "",
    )


def _literal(value: Path | str) -> str:
    if "\n" in str(value):
        raise Refused(f"A unit cannot hold the line break in {str(value)!r}.")
    return str(value).replace("%", "%%")


def _quoted(value: str) -> str:
    return '"' + _literal(value).replace("\\", "\\\\").replace('"', '\\"') + '"'
