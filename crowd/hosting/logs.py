"""Log lines without secrets."""

import logging
import re

LINK_TOKEN = re.compile(r"(/(?:enter|join|sign-in)/+)[^\s/'\"]+")


class TokenHidingFormatter(logging.Formatter):
    """Works on the finished text, since a link can turn up in a traceback as well as in a message."""

    def format(self, record: logging.LogRecord) -> str:
        return LINK_TOKEN.sub(r"\1[hidden]", super().format(record))
