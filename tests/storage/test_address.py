import pytest

from crowd.storage.address import StorageAddress, parse_copies_limit, parse_storage_url
from dialoguegraph.errors import Refused


def test_a_url_gives_the_server_the_place_and_the_key_and_shows_no_secret():
    address = parse_storage_url("s3://KEY:a%2Fb+c@s3.example.org:9000/data/lab/2/?region=auto", has_database=True)
    assert address == StorageAddress("https://s3.example.org:9000", "data", "lab/2", "auto", "KEY", "a/b+c")
    assert (str(address), "a/b" in repr(address)) == ("s3://data/lab/2", False)
    assert parse_storage_url("s3+http://k:s@[::1]/data", has_database=True).endpoint == "http://[::1]"


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("https://k:hush@host/data", "must start with s3://"),
        ("s3://data", "needs an access key"),
        ("s3://k@host/data", "needs an access key"),
        ("s3://k:hush/hush@host/data", "cannot be read"),
        ("s3://k:hush@/data", "host name"),
        ("s3://k:hush@host", "bucket's name"),
        ("s3://k:hush@host/data/../other", "bucket's name"),
        ("s3://k:hush@host/data?secret=hush", "one option"),
        ("s3://k:hush@host/data?region=", "one option"),
        ("s3://k:hush@host/data", "set DATABASE_URL too"),
    ],
)
def test_a_bad_url_is_explained_without_being_quoted(url, cause):
    with pytest.raises(Refused, match=cause) as refusal:
        parse_storage_url(url, has_database=False)
    assert "hush" not in str(refusal.value)


def test_the_limit_on_copies_is_a_number_of_gigabytes():
    assert parse_copies_limit("0.5") == 2**29
    with pytest.raises(Refused, match="LOCAL_COPIES_GB"):
        parse_copies_limit("20GB")
