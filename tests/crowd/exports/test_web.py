import io
import zipfile
from unittest.mock import Mock

from crowd.exports.downloads import download
from crowd.exports.exporting import export_download, stream_export
from crowd.exports.snapshots import take_snapshot
from dialoguegraph.writing.catalogue import Export
from tests.factories import api_headers, grow, make_project, signed_in

API = "/api/v1/projects/chat"


def test_the_page_and_the_api_send_what_the_command_writes(project, client):
    query = {"format": "csv", "split": "train", "topic": "Topic 1", "seed": 5}
    expected = b"".join(stream_export(project, Export("topic-pairs", **query)))
    for reply in (
        client.get(f"{API}/exports/topic-pairs", query, headers={**api_headers(), "Accept": "text/csv"}),
        signed_in(client).get("/p/chat/exports/topic-pairs", query),
    ):
        assert reply.getvalue() == expected
        assert reply["Content-Disposition"] == 'attachment; filename="chat-topic-pairs-Topic_1-train.csv"'
        assert reply["Content-Type"] == "text/csv; charset=utf-8"


def test_a_download_gives_its_memory_back_when_it_ends(project, monkeypatch):
    monkeypatch.setattr("pyarrow.default_memory_pool", Mock(return_value=(pool := Mock())))
    response = export_download(project, Export("paths"))
    assert pool.release_unused.call_count == 0
    response.getvalue()
    assert pool.release_unused.call_count == 1


def test_a_bad_request_is_a_message_and_not_a_file(project, client, monkeypatch):
    monkeypatch.setattr("dialoguegraph.writing.spreadsheets.EXCEL_ROWS", 5)
    signed_in(client)
    for address, field, message in [
        ("pairs?format=xlsx", "format", "Export as Parquet"),
        ("pairs?format=pdf", "format", "Choose from jsonl"),
        ("pairs?split=dev", "split", "valid choice"),
        ("pairs?topic=Sport", "topic", "no topic called"),
        ("pairs?topic=%00", "topic", "Null characters"),
        ("pairs?seed=-1", "seed", "greater than or equal to 0"),
        ("poems", "kind", "Choose from utterances"),
    ]:
        reply = client.get(f"{API}/exports/{address}", headers=api_headers())
        assert (reply.status_code, field in reply.text, message in reply.text) == (400, True, True)
        back = {"Referer": "http://testserver/p/chat/exports"}
        assert client.get(f"/p/chat/exports/{address}", headers=back).url == back["Referer"]
        assert message in client.get("/p/chat/exports").text


def test_snapshots_are_taken_listed_downloaded_and_deleted_by_api(project, client):
    headers = api_headers()
    taken = client.post(f"{API}/snapshots", {"name": "v1"}, "application/json", headers=headers).json()
    assert (taken["name"], taken["counts"]["paths"]) == ("v1", 8)
    assert client.get(f"{API}/snapshots", headers=headers).json() == [taken]
    archive = zipfile.ZipFile(io.BytesIO(client.get(f"{API}/snapshots/{taken['id']}", headers=headers).getvalue()))
    files = {path.name: path.read_bytes() for path in project.snapshots.get().folder.iterdir()}
    assert {name: archive.read(name) for name in archive.namelist()} == files
    assert client.delete(f"{API}/snapshots/{taken['id']}", headers=headers).status_code == 204
    assert not project.snapshots.exists()


def test_another_projects_snapshot_is_not_found(db, client):
    make_project("chat")
    other = take_snapshot(make_project("other")).pk
    signed_in(client)
    replies = [
        client.get(f"/p/chat/exports/snapshots/{other}"),
        client.post(f"/p/chat/exports/snapshots/{other}/delete"),
        client.get(f"{API}/snapshots/{other}", headers=api_headers()),
        client.delete(f"{API}/snapshots/{other}", headers=api_headers()),
    ]
    assert [reply.status_code for reply in replies] == [404] * 4


def test_an_empty_project_says_what_to_do(db, client):
    make_project("chat", topics=0)
    assert "Nothing to export yet" in signed_in(client).get("/p/chat/exports").text


def test_a_file_name_cannot_break_out_of_its_header():
    reply = download(b"<script>", '../猫"\r\nX: y.html')
    assert reply["Content-Disposition"] == "attachment; filename*=utf-8''.._%E7%8C%AB___X__y.html"
    assert reply["Content-Type"] == "application/octet-stream"


def test_the_api_waits_for_a_large_folder_or_for_its_refusal(transactional_db, client, monkeypatch):
    monkeypatch.setattr("crowd.web.recent.SMALL_PROJECT", 5)
    grow(project := make_project("chat", topics=2))
    reply = client.get(f"{API}/exports/convokit", headers=api_headers())
    assert reply.getvalue() == b"".join(stream_export(project, Export("convokit")))
    refused = client.get(f"{API}/exports/convokit?topic=Sport", headers=api_headers())
    assert refused.json() == {"topic": ["The project has no topic called 'Sport'."]}
