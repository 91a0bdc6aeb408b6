import os
import time

import pytest
from django.core.files.base import ContentFile

from crowd.exports.snapshots import delete_snapshot, snapshot_download, take_snapshot
from crowd.imports.uploads import find_upload, keep_upload, uploads_of
from crowd.jobs.archives import pack_model
from crowd.jobs.catalogue import delete_model
from crowd.recruiting import erasure
from crowd.recruiting.erasure import erase_worker, find_traces
from crowd.storage.copies import HELD_SECONDS, KEPT_SECONDS, trim_copies
from crowd.storage.files import bucket, fetch, fetch_files
from crowd.storage.models import SharedStorage
from crowd.storage.secret import read_key
from crowd.storage.tidying import tidy
from dialoguegraph.errors import Refused, Unavailable
from tests.factories import make_project, make_workers
from tests.jobs.samples import make_model, model_files, unzipped


def test_what_one_machine_stores_another_sends_and_a_third_deletes(db, site, django_capture_on_commit_callbacks):
    project = make_project()
    snapshot, model = take_snapshot(project), make_model(project, name="tagger")
    written = {path.name: path.read_bytes() for path in snapshot.folder.iterdir()}
    site.go_to("two")
    assert take_snapshot(project) == snapshot
    assert {name.rpartition("/")[2]: each for name, each in unzipped(snapshot_download(snapshot)).items()} == written
    assert unzipped(pack_model(model))["tagger/model.safetensors"] == model_files()["model.safetensors"]
    site.go_to("three")
    with django_capture_on_commit_callbacks(execute=True):
        delete_snapshot(snapshot)
        delete_model(model)
    assert site.stored("") == []
    with pytest.raises(Refused, match="missing from s3://dialogues/"):
        fetch_files(model)


def test_an_upload_is_found_and_erased_from_another_machine(db, site, django_capture_on_commit_callbacks):
    project = make_project()
    name, other = (keep_upload(each, ContentFile(b"id,text")).name for each in (project, make_project()))
    site.go_to("two")
    assert fetch(find_upload(project, name)).read_bytes() == b"id,text"
    with django_capture_on_commit_callbacks(execute=True):
        erase_worker(make_workers(project, "B")[0], erase_text=True)
    assert (uploads_of(project), site.stored("uploads")) == ([], [other])


def test_nobody_is_erased_while_the_storage_is_down(api, site):
    [worker] = make_workers(make_project("chat"), "B")
    site.use(site.url.replace(site.s3.secret, "wrong"))
    api("post", f"/chat/workers/{worker.pseudonym}/erasure", {"erase_text": True}, status=503)
    site.use(site.url)
    assert not find_traces(worker).erased


def test_an_erasure_during_which_the_storage_fails_says_so_and_its_files_go_later(
    transactional_db, api, site, monkeypatch
):
    project = make_project("chat")
    [worker] = make_workers(project, "B")
    project.errands.create(name="export", outcome="{}")
    bucket().upload("errands/export/export.xlsx", ContentFile(b"their text"))
    monkeypatch.setattr(erasure, "lock_joining", lambda _: site.use(site.url.replace(site.s3.secret, "wrong")))
    reply = api("post", f"/chat/workers/{worker.pseudonym}/erasure", {"erase_text": True}, status=503)
    assert reply["detail"].startswith(f"{worker.pseudonym} is erased")
    site.use(site.url)
    tidy()
    assert (find_traces(worker).erased, site.stored("errands")) == (True, [])


def test_copies_go_by_age_and_then_by_size_but_not_while_in_use(db, site, settings):
    project = make_project()
    folders = [make_model(project).folder for _ in range(4)]
    for folder, idle in zip(folders, [KEPT_SECONDS + 1, 3 * HELD_SECONDS, 2 * HELD_SECONDS, 0], strict=True):
        os.utime(folder, (time.time() - idle,) * 2)
    size, left = sum(map(len, model_files().values())), []
    for limit in (4 * size, 2 * size, 0):
        settings.LOCAL_COPIES_BYTES = limit
        trim_copies()
        left.append(set(folders[0].parent.iterdir()))
    assert left == [set(folders[1:]), set(folders[2:]), set(folders[3:])]
    assert {path.name: path.read_bytes() for path in fetch(folders[0]).iterdir()} == model_files()
    settings.STORAGE = None
    os.utime(folders[0], (0, 0))
    trim_copies()
    assert folders[0].exists()


def test_a_storage_that_refuses_is_explained_and_no_row_is_made_or_lost(api, site):
    project = make_project("chat")
    make_model(project, name="tagger")
    site.use(site.url.replace(site.s3.secret, "wrong"))
    assert "Check the key" in api("delete", "/chat/models/tagger", status=503)["detail"]
    site.use(site.url.replace("/dialogues/", "/nowhere/"))
    with pytest.raises(Unavailable, match="Create the bucket"):
        take_snapshot(project)
    assert (project.trained_models.count(), project.snapshots.count()) == (1, 0)
    assert list(site.settings.MEDIA_ROOT.glob("snapshots/*")) == []


def test_only_the_given_key_and_server_are_used(site, monkeypatch):
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_PROFILE"):
        monkeypatch.setenv(name, "another")
    key = bucket()._create_session().get_credentials()
    assert (key.access_key, key.secret_key, key.token) == ("tester", site.s3.secret, None)
    assert (bucket().client.meta.endpoint_url, bucket().list_files()) == (f"http://127.0.0.1:{site.s3.port}", {})


def test_machines_get_one_secret_key_and_a_database_keeps_to_one_storage(db, site, settings):
    site.start()
    key = read_key()
    site.go_to("two")
    site.start()
    assert read_key() == key
    project = make_project()
    make_model(project)
    site.use(f"{site.url}-other")
    with pytest.raises(Refused, match=f"keeps its files in s3://dialogues/{site.folder},"):
        site.start()
    settings.STORAGE = None
    with pytest.raises(Refused, match="STORAGE_URL must name that"):
        site.start()
    site.use(site.url)
    SharedStorage.objects.all().delete()
    with pytest.raises(Refused, match="in a data folder"):
        site.start()


def test_a_new_database_does_not_take_over_another_installations_files(db, site):
    bucket().upload("models/theirs/model.json", ContentFile(b"{}"))
    with pytest.raises(Refused, match="already holds files"):
        site.start()
