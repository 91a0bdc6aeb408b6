import dataclasses
import random
import time
from contextlib import closing, suppress
from urllib.parse import quote, urlsplit
from urllib.request import Request, urlopen

import pytest
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from benchmarks.installation import throwaway_installation
from crowd.accounts.links import invite
from crowd.audit.rules import audit
from crowd.backups import restoring
from crowd.backups.history import KEPT_BEFORE_CHANGES, Occasion, known_backups
from crowd.backups.manifest import MANIFEST
from crowd.backups.restoring import restore_backup
from crowd.backups.tables import last_migrations, own_tables, project_slugs, query
from crowd.backups.taking import keep_backup, save_backup
from crowd.backups.unpacking import read_manifest, unpacked
from crowd.exports.exporting import stream_export
from crowd.exports.snapshots import take_snapshot
from crowd.hosting import schema
from crowd.hosting.schema import known_migrations, migrate, update_schema
from crowd.jobs.catalogue import delete_model
from crowd.models import Endpoint
from crowd.recruiting.entrances import entrance_url, find_entrance, open_entrances
from crowd.writing.openers import add_openers
from dialoguegraph.errors import Refused
from dialoguegraph.writing.catalogue import Export
from tests.factories import make_project


@pytest.fixture
def alone(monkeypatch):
    """Earlier tests' threads may have left connections, which a restore in this process must not mind."""
    monkeypatch.setattr(restoring, "APPLICATION", "nobody")


def every_row():
    return {table: query(f"SELECT row::text FROM {table} row ORDER BY 1") for table in own_tables()}


def test_work_goes_on_in_a_new_installation_with_the_same_links_and_exports(project, tmp_path):
    add_openers(project, [("Pets", "Cat or dog?")])
    project.jobs.create(recipe="dagm", preset="tiny", state="done", builds_on=project.trained_models.first())
    [invitation], [entrance] = invite(project, "B"), open_entrances(project, "open")
    save_backup(tmp_path / "all.zip")
    with throwaway_installation(WEB_CONCURRENCY="1") as new:
        assert new.json("restore", tmp_path / "all.zip")["projects"] == ["chat"]
        url = new.serve()
        new.run("export", "chat", "huggingface", "--out", tmp_path / "export.zip")
        assert (tmp_path / "export.zip").read_bytes() == b"".join(stream_export(project, Export("huggingface")))
        assert next(new.home.glob("files/models/*/backbone/weights")).read_bytes() == b"weights" * 1000
        assert urlopen(url + urlsplit(entrance_url(entrance)).path).status == 200
        headers = {"Authorization": f"Bearer {invitation.token}", "Content-Type": "application/json"}
        assert (
            b"Cat or dog?" in urlopen(Request(f"{url}/api/v1/projects/chat/next", b'{"kind": "write"}', headers)).read()
        )
        assert "already being served" in new.run("restore", tmp_path / "all.zip", "--replace", check=False).stderr
        deadline = time.monotonic() + 60
        while not list(new.home.glob("backups/daily-*")):
            assert time.monotonic() < deadline, new.log
            time.sleep(0.1)


def test_an_outside_database_takes_a_backup_beside_other_tables_but_not_while_in_use(project, tmp_path):
    save_backup(tmp_path / "all.zip")
    query("CREATE DATABASE outside")
    outside = connection.copy()
    outside.settings_dict["NAME"] = "outside"
    url = f"postgres://{outside.settings_dict['USER']}@{quote(outside.settings_dict['HOST'], safe='')}/outside"
    with throwaway_installation(DATABASE_URL=url, SECRET_KEY="another") as new, closing(outside):
        outside.cursor().execute("CREATE TABLE notes AS SELECT 'mine'")
        assert "is using the database" in new.run("restore", tmp_path / "all.zip", check=False).stderr
        outside.close()
        assert new.run("restore", tmp_path / "all.zip").stderr.startswith("SECRET_KEY differs")
        new.run("backup", tmp_path / "again.zip")
        outside.cursor().execute("SELECT FROM notes")
    changing = dict.fromkeys(["secret-key", "tables/crowd_action.csv.gz"])
    first, second = (read_manifest(tmp_path / name).checksums | changing for name in ("all.zip", "again.zip"))
    assert first == second


def test_data_is_replaced_only_when_asked_and_is_then_kept(project, alone):
    rows, backup = every_row(), keep_backup(Occasion.DAILY)
    weights = project.trained_models.get().folder / "backbone" / "weights"
    delete_model(project.trained_models.get())
    later = take_snapshot(make_project("later"))
    [undone] = open_entrances(project, "open")
    with pytest.raises(Refused, match="projects here already: chat, later"):
        restore_backup(backup.path)
    earlier = restore_backup(backup.path, replace=True).earlier
    assert (every_row(), audit(project), weights.exists(), later.folder.exists()) == (rows, [], True, False)
    assert earlier.manifest.projects == ["chat", "later"]
    assert (earlier.path / "files" / "snapshots" / later.path.hex / "utterances.parquet").exists()
    assert make_project().pk == project.pk + 1
    [successor] = open_entrances(project, "open")
    assert (successor.pk, find_entrance(entrance_url(undone).rpartition("/")[2])) == (undone.pk, None)


def test_an_installation_with_no_project_is_not_replaced_unasked(transactional_db, history, alone):
    backup = keep_backup(Occasion.DAILY)
    Endpoint.objects.create(name="big")
    with pytest.raises(Refused, match="outside endpoints here already"):
        restore_backup(backup.path)


def test_backups_go_only_after_a_restore_has_succeeded_and_never_the_one_that_it_read(project, alone, monkeypatch):
    source, oldest, *_rest = [keep_backup(Occasion.RESTORE).path for _ in range(KEPT_BEFORE_CHANGES + 1)]
    monkeypatch.setattr(restoring.tables, "replace_tables", lambda *arguments: query("SELECT 1 / 0"))
    with pytest.raises(Refused, match="is as it was"):
        restore_backup(source, replace=True)
    assert (source.exists(), oldest.exists()) == (True, True)
    monkeypatch.setattr(restoring.tables, "replace_tables", lambda *arguments: None)
    restore_backup(source, replace=True)
    assert (source.exists(), oldest.exists(), len(known_backups())) == (True, False, KEPT_BEFORE_CHANGES + 1)


def test_an_upgrade_backs_up_first_and_newer_data_can_be_taken_back_to_that(project, alone):
    rows, previous = every_row(), sorted(known_migrations())[-2]
    migrate({"sessions": "0001_initial", "crowd": previous})
    update_schema()
    [backup] = known_backups()
    assert (backup.path.name.startswith("before-upgrade"), backup.manifest.migrations["crowd"]) == (True, previous)
    MigrationRecorder(connection).record_applied("crowd", "9999_from_the_future")
    newer = restore_backup(backup.path, replace=True).earlier
    update_schema()
    assert every_row() == rows
    with pytest.raises(Refused, match="newer version"):
        restore_backup(newer.path, replace=True)


def test_an_upgrade_that_fails_part_way_changes_nothing_and_deletes_no_backup(project, monkeypatch):
    oldest, *_rest = [keep_backup(Occasion.UPGRADE).path for _ in range(KEPT_BEFORE_CHANGES)]
    behind = {"sessions": "0001_initial", "crowd": sorted(known_migrations())[-2]}
    migrate(behind)
    with monkeypatch.context() as patch:
        patch.setattr(schema, "migrate", lambda: (migrate(), query("SELECT 1 / 0")))
        with pytest.raises(Refused, match="is as it was"):
            update_schema()
    found = last_migrations(), oldest.exists()
    update_schema()
    assert (found, len(known_backups())) == ((behind, True), KEPT_BEFORE_CHANGES)


def test_rows_that_the_database_refuses_change_nothing(project, alone):
    backup = keep_backup(Occasion.DAILY)
    (backup.path / MANIFEST).write_text(dataclasses.replace(backup.manifest, last_ids={"crowd_project": -1}).to_json())
    make_project("later")
    with pytest.raises(Refused, match="is as it was"):
        restore_backup(backup.path, replace=True)
    assert project_slugs() == ["chat", "later"]


def test_a_damaged_cut_or_newer_backup_is_refused(project, tmp_path):
    whole, chance = save_backup(tmp_path / "all.zip"), random.Random(0)
    content, broken = whole.path.read_bytes(), tmp_path / "broken.zip"
    for copy in [
        b"",
        b"id,text",
        content[:-1],
        content[: len(content) // 2],
        content.replace(b"weightsw", b"heightsw"),
    ]:
        broken.write_bytes(copy)
        with pytest.raises(Refused, match="damaged, cut short or not a backup"):
            restore_backup(broken, replace=True)
    for place in chance.sample(range(len(content)), 40):
        broken.write_bytes(content[:place] + bytes([content[place] ^ 0xFF]) + content[place + 1 :])
        # A byte of the ZIP's own, such as a file's time, may change without harm.
        with suppress(Refused), unpacked(broken, read_manifest(broken)):
            assert read_manifest(broken) == whole.manifest

    folder = keep_backup(Occasion.DAILY).path
    manifest = (folder / MANIFEST).read_text()
    (folder / "secret-key").write_text("other")
    for text, cause in [
        (manifest, "secret-key has changed"),
        (manifest.replace('"chat"', '"chit"'), "backup.json has changed"),
        (manifest.replace('"format": 1', '"format": 2'), "newer version"),
        (dataclasses.replace(whole.manifest, checksums={"../x": {"size": 0}}).to_json(), "outside itself"),
    ]:
        (folder / MANIFEST).write_text(text)
        with pytest.raises(Refused, match=cause):
            restore_backup(folder, replace=True)
    assert (project_slugs(), audit(project)) == (["chat"], [])
