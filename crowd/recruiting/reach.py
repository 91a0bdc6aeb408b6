"""Whether other people can open this installation's links."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from django.conf import settings


def links_are_local() -> bool:
    host = urlsplit(settings.PUBLIC_URL).hostname or ""
    try:
        address = ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified
