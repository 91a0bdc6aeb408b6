import pytest

from crowd.backups import restoring
from crowd.backups.history import Occasion, has_todays_backup, known_backups
from crowd.backups.restoring import restore_backup
from crowd.backups.taking import keep_backup
from crowd.backups.unpacking import read_manifest, unpacked
from crowd.hosting import services
from crowd.jobs.catalogue import delete_model
from crowd.jobs.checkpoints import save_checkpoints
from crowd.storage.files import delete_all, fetch
from crowd.storage.models import SharedStorage
from crowd.storage.secret import read_key, replace_key
from dialoguegraph.errors import Refused
from tests.factories import make_project
from tests.jobs.samples import make_job, make_model, model_files


@pytest.fixture
def project(transactional_db, site, settings, monkeypatch):
    monkeypatch.setattr(restoring, "APPLICATION", "nobody")
    site.start()
    settings.SECRET_KEY, settings.BACKUP_DAYS = read_key(), 2
    return make_project("chat")


def test_the_history_is_in_the_storage_is_bounded_and_holds_each_model_once(project, site, settings):
    doomed, _kept = make_model(project), make_model(project)
    keep_backup(Occasion.DAILY)
    delete_model(doomed)
    site.go_to("two")
    second = keep_backup(Occasion.DAILY)
    assert (site.stored("backed-up").count("model.json"), list(settings.MEDIA_ROOT.glob("*/*"))) == (2, [])
    delete_all("backed-up")
    with pytest.raises(Refused, match="damaged"), unpacked(second.path, read_manifest(second.path)):
        pass
    third = keep_backup(Occasion.DAILY)
    site.go_to("three")
    assert (known_backups(), has_todays_backup()) == ([second, third], True)
    assert site.stored("backed-up").count("model.json") == 1


def test_a_stored_backup_is_restored_by_name_on_another_machine(project, site):
    model, key = make_model(project), read_key()
    site.go_to("two")
    backup = keep_backup(Occasion.DAILY)
    delete_model(project.trained_models.get())
    make_model(project)
    replace_key("later")
    site.go_to("restoring")
    restore_backup(backup.path, replace=True)
    site.go_to("serving")
    site.start()
    assert (project.trained_models.get(), read_key(), site.stored("models").count("model.json")) == (model, key, 1)
    assert {path.name: path.read_bytes() for path in fetch(model.folder).iterdir()} == model_files()


def test_a_restore_deletes_the_checkpoints_of_the_jobs_that_it_undoes(project, site):
    def stopped_job(file):
        job = make_job(project, state="cancelled")
        job.folder.mkdir(parents=True)
        (job.folder / file).write_text("saved")
        save_checkpoints(job)
        return job

    kept, backup, undone = stopped_job("kept"), keep_backup(Occasion.DAILY), stopped_job("undone")
    restore_backup(backup.path, replace=True)
    assert [name.partition(".")[0] for name in site.stored("checkpoints")] == ["kept"]
    assert (kept.folder.exists(), undone.folder.exists()) == (True, False)


def test_a_new_database_does_not_take_over_a_storage_in_use_unasked(project, site, monkeypatch):
    backup = keep_backup(Occasion.DAILY)
    SharedStorage.objects.all().delete()
    monkeypatch.setattr(restoring.tables, "contents", lambda: "")
    site.go_to("staging")
    with pytest.raises(Refused, match="already holds an installation's files"):
        restore_backup(backup.path)


def test_a_machine_without_the_storage_is_refused_before_it_can_upgrade(project, settings, monkeypatch):
    settings.STORAGE = settings.EMBEDDED_DATABASE = None
    monkeypatch.setattr(services, "update_schema", lambda: pytest.fail("It upgraded."))
    with pytest.raises(Refused, match="STORAGE_URL must name that"), services.using_database():
        pass
