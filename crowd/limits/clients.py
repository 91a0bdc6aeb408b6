"""Which network a request comes from."""

from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address

from django.conf import settings
from django.http import HttpRequest


def client_network(request: HttpRequest) -> str | None:
    """The client's IPv4 address or IPv6 network. None if it is this machine, or a proxy that does not tell."""
    client = _parse(request.META.get("REMOTE_ADDR", ""))
    if client is None or _is_proxy(client):
        # A proxy appends the address that it saw. All before that is the client's own claim.
        client = _parse(request.headers.get("X-Forwarded-For", "").rpartition(",")[2])
    if client is None or client.is_loopback:
        return None
    # One subscriber has a whole /64 to choose from.
    return str(IPv6Network((int(client), 64), strict=False) if client.version == 6 else client)


def _is_proxy(peer: IPv4Address | IPv6Address) -> bool:
    # The web server speaks no TLS. So with an https address, a peer on the private network is the proxy.
    return peer.is_loopback or (settings.PUBLIC_URL.startswith("https:") and not peer.is_global)


def _parse(text: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(text.strip())
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address
