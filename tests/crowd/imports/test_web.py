import os
import shutil

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from crowd.imports.uploads import discard_old_uploads, find_upload, keep_upload
from dialoguegraph.errors import Refused
from tests.factories import api_headers, make_project


@pytest.fixture(autouse=True)
def uploads(settings):
    folder = settings.MEDIA_ROOT / "uploads"
    shutil.rmtree(folder, ignore_errors=True)
    return folder


def upload(content):
    return SimpleUploadedFile("data.csv", content.encode())


def test_the_api_imports_a_file_or_names_its_fault_and_keeps_no_copy(client, transactional_db, uploads):
    project = make_project(topics=0)

    def post(kind, content, **more):
        body = {"kind": kind, "file": upload(content), **more}
        return client.post(f"/api/v1/projects/{project.slug}/imports", body, headers=api_headers())

    assert post("topics", "topic,opener\na,b\n", dry_run=True).json()["stored"] is False
    assert post("dialogues", "id,parent_id,text\n1,,A\n").json()["added"] == 1
    refused = post("labels", "task,worker,label\n1,a,O\n1,,O\n")
    assert (refused.status_code, refused.json()) == (400, {"file": ["Row 3: worker is empty."]})
    assert list(post("poems", "text\na\n").json()) == ["kind"]
    assert [utterance.text for utterance in project.utterances.all()] == ["A"]
    assert list(uploads.iterdir()) == []


def test_an_upload_is_found_only_through_its_own_project(db):
    project, other = make_project(), make_project()
    path = keep_upload(project, upload("text"))
    assert find_upload(project, path.name).read_text() == "text"
    for owner, name in [(other, path.name), (project, f"../uploads/{path.name}")]:
        with pytest.raises(Refused, match="Choose the file again"):
            find_upload(owner, name)


def test_an_upload_that_nobody_confirmed_is_cleared_away(db, uploads):
    project = make_project()
    old, recent = keep_upload(project, upload("old")), keep_upload(project, upload("recent"))
    os.utime(old, (0, 0))
    discard_old_uploads()
    assert list(uploads.iterdir()) == [recent]
