"""The S3-compatible storage. Only an installation with STORAGE_URL imports this, and with it boto3."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import boto3
import botocore.session
from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from s3transfer.exceptions import RetriesExceededError
from storages.backends.s3 import S3Storage

from crowd.storage.address import StorageAddress
from dialoguegraph.errors import Unavailable

CLIENT = Config(
    s3={"addressing_style": "path"},
    signature_version="s3v4",
    connect_timeout=5,
    read_timeout=30,
    retries={"mode": "standard", "total_max_attempts": 3},
    # The mode "auto" would ask a cloud's metadata service where this machine is.
    defaults_mode="legacy",
    # Many servers other than Amazon's do not know its newer checksums.
    request_checksum_calculation="when_required",
    response_checksum_validation="when_required",
)
NO_PROFILE = {"profile": (None, None, None, None), "config_file": (None, None, os.devnull, None)}
WRONG_KEY = "Check the key, the secret and the region in STORAGE_URL, and that the key may read and write the bucket."
ADVICE = {"NoSuchBucket": "Create the bucket, or correct its name in STORAGE_URL."}


@dataclass(frozen=True)
class Stored:
    size: int
    written_at: float


class Bucket(S3Storage):
    """Raises FileNotFoundError for a file that is not there, and `Unavailable` for any other failure."""

    def __init__(self, address: StorageAddress) -> None:
        self.address = address
        super().__init__(
            endpoint_url=address.endpoint,
            bucket_name=address.bucket,
            location=address.folder,
            region_name=address.region,
            access_key=address.key,
            secret_key=address.secret,
            session_profile=None,
            client_config=CLIENT,
            # Otherwise a .gz file is marked as encoded, and some servers send it back unpacked.
            object_parameters={"ContentType": "application/octet-stream"},
        )

    def _create_session(self) -> boto3.Session:
        """With the given key alone, whatever AWS profile or token this machine's user has."""
        return boto3.Session(self.access_key, self.secret_key, botocore_session=botocore.session.Session(NO_PROFILE))

    @property
    def client(self) -> Any:
        """One for all threads. Making one for each would cost a tenth of a second and megabytes."""
        return self.bucket.meta.client

    def list_files(self, name: str = "") -> dict[str, Stored]:
        """The file with this name, or all the files below the folder with it. `listdir` gives one level, bare."""
        root, found = f"{self.location}/".lstrip("/"), {}
        with self._explaining():
            pages = self.client.get_paginator("list_objects_v2").paginate(Bucket=self.bucket_name, Prefix=root + name)
            for entry in (entry for page in pages for entry in page.get("Contents", ())):
                key = entry["Key"].removeprefix(root)
                if key and not key.endswith("/") and (name in ("", key) or key.startswith(f"{name}/")):
                    found[key] = Stored(entry["Size"], entry["LastModified"].timestamp())
        return found

    def upload(self, name: str, file: IO[bytes]) -> None:
        with self._explaining():
            self.save(name, file)

    def download(self, name: str, path: Path) -> None:
        """Straight to its place. `open` would first spool the whole file."""
        path.parent.mkdir(parents=True, exist_ok=True)
        with self._explaining(name):
            self.client.download_file(self.bucket_name, self._normalize_name(name), str(path))

    def read(self, name: str) -> bytes:
        with self._explaining(name):
            return self.client.get_object(Bucket=self.bucket_name, Key=self._normalize_name(name))["Body"].read()

    def delete(self, name: str) -> None:
        with self._explaining():
            super().delete(name)

    @contextmanager
    def _explaining(self, wanted: str = "") -> Iterator[None]:
        place = f"The storage {self.address} at {self.address.endpoint}"
        try:
            yield
        except ClientError as error:
            code, status = error.response["Error"].get("Code"), error.response["ResponseMetadata"]["HTTPStatusCode"]
            if wanted and code in ("404", "NoSuchKey"):
                raise FileNotFoundError(f"{self.address}/{wanted} is missing") from None
            advice = ADVICE.get(code, WRONG_KEY if status < 500 else "Try again in a moment.")
            raise Unavailable(f"{place} answered {code}. {advice}") from error
        except (BotoCoreError, Boto3Error, RetriesExceededError) as error:
            raise Unavailable(f"{place} does not answer ({type(error).__name__}). Try again once it does.") from error
