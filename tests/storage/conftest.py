import secrets

import pytest

from checks.outside import S3Server
from crowd.hosting.home import Home
from crowd.storage.address import parse_storage_url
from crowd.storage.pairing import requiring_own_storage


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    with S3Server(tmp_path_factory.mktemp("s3")).running() as server:
        yield server


class Site:
    """Machines that share a folder of a real bucket. This process plays one of them at a time."""

    def __init__(self, settings, s3, tmp_path):
        self.settings, self.s3, self.homes, self.folder = settings, s3, tmp_path, secrets.token_hex(4)
        self.url = s3.url(self.folder)
        self.use(self.url)
        self.go_to("one")

    def use(self, url):
        self.settings.STORAGE = address = parse_storage_url(url, has_database=True)
        shared = {**self.settings.STORAGES["shared"], "OPTIONS": {"address": address}}
        self.settings.STORAGES = {**self.settings.STORAGES, "shared": shared}

    def go_to(self, machine):
        home = Home(self.homes / machine)
        home.prepare()
        self.settings.HOME, self.settings.MEDIA_ROOT = home.path, home.copies

    def start(self):
        with requiring_own_storage():
            pass

    def stored(self, folder):
        return [path.name for path in self.s3.files(f"{self.folder}/{folder}")]


@pytest.fixture
def site(settings, s3, tmp_path, monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    settings.SECRET_KEY = "given by serve"
    return Site(settings, s3, tmp_path)
