import errno
import os

import pytest
from django.db import connection

from crowd.exports.snapshots import take_snapshot
from crowd.hosting import disk
from tests.factories import make_project, signed_in
from tests.jobs.samples import make_model


def database_cannot_grow(execute, sql, *arguments):
    return execute("DO $$ BEGIN RAISE disk_full; END $$", *arguments)


def file_cannot_grow(execute, sql, *arguments):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize("fault", [database_cannot_grow, file_cannot_grow])
def test_a_full_disk_is_named_and_the_page_tries_again(client, db, fault):
    with connection.execute_wrapper(fault):
        reply = client.get("/healthz")
    assert (reply.status_code, reply.headers["Refresh"], "disk is full" in reply.text) == (503, "5", True)


def test_the_overview_warns_only_when_room_is_short(client, db, monkeypatch):
    page = f"/p/{make_project().slug}/"
    signed_in(client)
    for low, warns in [(0, False), (2**60, True)]:
        monkeypatch.setattr(disk, "LOW_BYTES", low)
        assert ("MB left" in client.get(page, follow=True).text) == warns


@pytest.mark.parametrize("make", [take_snapshot, make_model])
def test_files_that_a_row_names_are_on_the_disk(db, monkeypatch, make):
    flushed = set()
    monkeypatch.setattr(os, "fsync", lambda descriptor: flushed.add(os.fstat(descriptor).st_ino))
    folder = make(make_project()).folder
    assert {path.stat().st_ino for path in [*folder.iterdir(), folder, folder.parent]} <= flushed
