"""Reading STORAGE_URL and the limit on local copies."""

import re
from dataclasses import dataclass, field
from importlib.util import find_spec
from urllib.parse import parse_qsl, unquote, urlsplit

from dialoguegraph.errors import Refused

SCHEMES = {"s3": "https", "s3+http": "http"}
HOST = re.compile(r"[a-z0-9]([a-z0-9.-]*[a-z0-9])?|[0-9a-f:]+")
PATH = re.compile(r"/(?P<bucket>[a-z0-9][a-z0-9.-]{1,61}[a-z0-9])(?P<folder>(/[\w-][\w.-]*)*)/?", re.ASCII)
REGION = re.compile(r"[A-Za-z0-9]([A-Za-z0-9-]{0,60}[A-Za-z0-9])?")


@dataclass(frozen=True)
class StorageAddress:
    endpoint: str
    bucket: str
    folder: str
    region: str
    key: str = field(repr=False)
    secret: str = field(repr=False)

    def __str__(self) -> str:
        """The same on every machine, by whatever name each reaches the server."""
        return f"s3://{self.bucket}/{self.folder}".rstrip("/")


def parse_storage_url(text: str, *, has_database: bool) -> StorageAddress:
    """No message quotes any of `text`, as a slip can put the secret in any part of it."""
    try:
        url = urlsplit(text.strip())
        host, _port = url.hostname or "", url.port
    except ValueError:
        raise _refusal("has a host or port that cannot be read") from None
    if url.scheme not in SCHEMES:
        raise _refusal("must start with s3://, or s3+http:// for a server without https")
    key, secret = unquote(url.username or ""), unquote(url.password or "")
    if not all(re.fullmatch(r"[!-~]+", part) for part in (key, secret)):
        raise _refusal("needs an access key and its secret")
    if not HOST.fullmatch(host):
        raise _refusal("needs the server's host name")
    if not (path := PATH.fullmatch(url.path)):
        raise _refusal("needs a bucket's name after the host, and then at most a folder of plain letters and digits")
    options = dict(parse_qsl(url.query, keep_blank_values=True))
    region = options.pop("region", "us-east-1")
    if options or url.fragment or not REGION.fullmatch(region):
        raise _refusal("takes one option, as in ?region=eu-west-1")
    if not has_database:
        raise Refused("STORAGE_URL is for machines that share a database, so set DATABASE_URL too.")
    if not (find_spec("storages") and find_spec("boto3")):
        raise Refused('STORAGE_URL needs libraries that are not installed here: pip install "dialoguegraph[s3]"')
    endpoint = f"{SCHEMES[url.scheme]}://{url.netloc.rpartition('@')[2]}"
    return StorageAddress(endpoint, path["bucket"], path["folder"].strip("/"), region, key, secret)


def parse_copies_limit(text: str) -> int:
    """In bytes."""
    if not re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", text):
        raise Refused(f"LOCAL_COPIES_GB must be how many gigabytes of stored files to keep at hand, not {text!r}.")
    return int(float(text) * 2**30)


def _refusal(fault: str) -> Refused:
    return Refused(
        f"STORAGE_URL {fault}. It looks like s3://KEY:SECRET@host/bucket, "
        "with any / ? # in the secret written as %2F %3F %23."
    )
