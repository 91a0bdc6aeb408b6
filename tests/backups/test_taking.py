import csv
import gzip
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from crowd.actions.log import Via, acting
from crowd.actions.models import Action
from crowd.backups import tables
from crowd.backups.history import Occasion, known_backups
from crowd.backups.taking import keep_backup, keep_daily_backup, save_backup
from crowd.backups.unpacking import unpacked
from crowd.exports.snapshots import delete_snapshot, take_snapshot
from crowd.jobs.catalogue import delete_model
from crowd.management.commands.backup import Command
from crowd.recruiting.erasure import erase_worker, find_traces
from crowd.storage import copies
from crowd.writing.openers import add_openers
from dialoguegraph.errors import Refused
from tests.factories import make_workers, signed_in, write


def rows_in(backup, table):
    with gzip.open(backup.path / "tables" / f"crowd_{table}.csv.gz", "rt", newline="") as file:
        return len(list(csv.DictReader(file)))


def test_work_and_deletions_go_on_during_a_backup_and_stay_out_of_it(project, monkeypatch):
    add_openers(project, [("Pets", "Cat or dog?")])
    [writer] = make_workers(project, "B")
    before = [project.utterances.count(), project.entries.count(), 1, 1]

    def meanwhile():
        write(writer)
        delete_snapshot(project.snapshots.get())
        delete_model(project.trained_models.get())
        connection.close()

    def dump_afterwards(folder, dump=tables.dump_tables):
        ThreadPoolExecutor().submit(meanwhile).result(timeout=60)
        dump(folder)

    monkeypatch.setattr(tables, "dump_tables", dump_afterwards)
    backup = keep_backup(Occasion.DAILY)
    assert [rows_in(backup, table) for table in ["utterance", "entry", "snapshot", "trainedmodel"]] == before
    assert project.utterances.count() == before[0] + 1
    with unpacked(backup.path, backup.manifest) as folder:
        assert {"weights", "utterances.parquet"} <= {path.name for path in folder.rglob("*")}


def test_history_is_bounded_and_holds_each_model_once(project, history, settings):
    settings.BACKUP_DAYS = 2
    (history / ".unfinished-killed").mkdir(parents=True)
    kept = [keep_backup(occasion).path for occasion in [Occasion.UPGRADE, *[Occasion.DAILY] * 3]]
    del kept[1]
    assert [backup.path for backup in known_backups()] == kept == sorted(history.iterdir())
    assert (project.trained_models.get().folder / "backbone" / "weights").stat().st_nlink == 1 + len(kept)


def test_a_disk_that_is_nearly_full_gets_no_backup_and_keeps_the_last(project, history, monkeypatch):
    last = keep_backup(Occasion.DAILY)
    monkeypatch.setattr(copies, "SPARE_BYTES", shutil.disk_usage(history).total)
    with pytest.raises(Refused, match="Make room"):
        keep_backup(Occasion.DAILY)
    assert list(history.iterdir()) == [last.path]


def test_a_backup_names_the_model_whose_files_are_missing_and_holds_the_rest(project, tmp_path):
    shutil.rmtree(project.trained_models.get().folder)
    result = Command().run(tmp_path / "all.zip", daily=False, list=False)
    assert ["lacks the model tagger" in note for note in result.notes] == [True]
    assert [held["name"] for held in known_backups()[0].manifest.held] == ["v1"]


def test_the_file_is_private_and_replaces_only_a_backup(project, tmp_path):
    for _ in range(2):
        save_backup(tmp_path / "all.zip")
    assert ((tmp_path / "all.zip").stat().st_mode & 0o777, len(known_backups())) == (0o600, 1)
    with zipfile.ZipFile(tmp_path / "thesis.zip", "w") as thesis:
        thesis.writestr("chapter", "mine")
    for taken in (tmp_path / "thesis.zip", tmp_path):
        with pytest.raises(Refused, match="not a backup file"):
            save_backup(taken)


def test_erasing_lists_the_backups_that_hold_the_worker(client, project, tmp_path):
    add_openers(project, [("Pets", "Cat or dog?")])
    keep_backup(Occasion.DAILY)
    [writer] = make_workers(project, "B")
    write(writer)
    holding = [save_backup(tmp_path / "all.zip")]
    save_backup(tmp_path / "moved.zip").path.unlink()
    erase_worker(writer, erase_text=False)
    holding.append(keep_backup(Occasion.DAILY))
    snapshot = take_snapshot(project, "v2")
    erase_worker(writer, erase_text=True)
    holding.append(keep_backup(Occasion.DAILY))
    delete_snapshot(snapshot)
    keep_backup(Occasion.DAILY)
    traces = find_traces(writer)
    assert (traces.backups, traces.moved_backups) == ([str(backup.path) for backup in holding], 1)
    assert "all.zip" in signed_in(client).get(f"/p/chat/people/workers/{writer.pseudonym}/erase").text


def test_a_daily_backup_is_logged_only_when_an_admin_asks_for_it(project):
    with acting("Owner", Via.COMMAND):
        scheduled, not_due, asked = (keep_daily_backup(if_due=if_due) for if_due in (True, True, False))
    assert (scheduled.exists(), not_due) == (True, None)
    assert [action.text for action in Action.objects.all()] == [f"Made the backup {asked.path.name}."]
