"""Every process's log: on standard error, as JSON lines or for a person to read, and without secrets."""

import logging
import os
import re
import sys
import threading
from datetime import datetime
from typing import Any

from pythonjsonlogger.core import RESERVED_ATTRS
from pythonjsonlogger.json import JsonFormatter

from dialoguegraph.errors import Refused

LEVELS = ("debug", "info", "warning", "error")
# A link, a header, a server's password, and a bare token.
SECRETS = re.compile(
    r"""(/(?:enter|join|sign-in)/+|\bBearer\ +) [^\s'"]+
      | (://[^\s/:@]*:) [^\s/]+ (?=@)
      | [0-9a-f]{40,}""",
    re.VERBOSE,
)


def hide_secrets(text: str) -> str:
    return SECRETS.sub(r"\1\2[hidden]", text)


class TextLines(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        return hide_secrets(super().format(record))


class JsonLines(JsonFormatter):
    def __init__(self) -> None:
        super().__init__(
            ["levelname", "name", "message", "process"],
            rename_fields={"levelname": "level", "name": "logger", "process": "pid", "exc_info": "traceback"},
            timestamp="time",
            # Django's request would show its query, and Celery's data a task's arguments.
            reserved_attrs=[*RESERVED_ATTRS, "request", "data"],
        )

    def process_log_record(self, log_data: dict[str, Any]) -> dict[str, Any]:
        return {
            name: value if isinstance(value, int | float | datetime | None) else hide_secrets(str(value))
            for name, value in log_data.items()
        }


def set_up_logs(levels: dict[str, str] | None = None) -> None:
    """`levels` are those of other programs' loggers, by name."""
    formats = {"text": TextLines, "json": JsonLines}
    format = os.environ.get("LOG_FORMAT", "").lower() or ("text" if sys.stderr.isatty() else "json")
    level = os.environ.get("LOG_LEVEL", "").lower() or "warning"
    if format not in formats or level not in LEVELS:
        raise Refused(f"LOG_FORMAT must be text or json, and LOG_LEVEL one of {', '.join(LEVELS)}.")
    handler = logging.StreamHandler()
    handler.setFormatter(formats[format]())
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    for name, own_level in {"crowd": level, "training": level, **(levels or {})}.items():
        logger = logging.getLogger(name)
        logger.handlers, logger.propagate = [], True
        logger.setLevel(own_level.upper())
    logging.captureWarnings(True)


def log_crashes() -> None:
    """For a process whose standard error is a log: even its last traceback is then one line of it."""
    sys.excepthook = _log_uncaught
    threading.excepthook = lambda caught: _log_uncaught(caught.exc_type, caught.exc_value, caught.exc_traceback)


def _log_uncaught(*exc_info: Any) -> None:
    if not issubclass(exc_info[0], SystemExit):
        logging.getLogger("uncaught").error("An unexpected error ended the work.", exc_info=exc_info)
