import shutil

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from crowd.exports.snapshots import take_snapshot
from crowd.jobs.archives import upload_model
from crowd.jobs.attempts import claim_job
from crowd.jobs.models import Job, TrainedModel
from crowd.jobs.progress import pack_progress
from dialoguegraph.recipes import Progress, Stage
from tests.factories import api_headers, grow, make_project, signed_in
from tests.jobs.samples import ACTS, TOPIC, fresh, make_job, make_model, model_files, offer, unzipped, zipped


@pytest.fixture
def admin(db, client):
    return signed_in(client)


def progress(step=40, **fields):
    stage = Stage("acts", 100, step, [(20, 1.5), (step, 0.9)], [(step, 1.1)])
    return pack_progress(Progress(stages={"acts": stage}, **fields))


def test_with_no_broker_the_job_waits_and_says_so_while_writing_goes_on(transactional_db, admin):
    project = make_project()
    page = admin.post(reverse("jobs", args=[project.slug]), {"recipe": "topic", "preset": "tiny"}, follow=True).text
    assert "The broker that hands out jobs is not running" in page
    assert "./run worker" in page
    assert "Next in the queue" in page
    grow(project)
    assert project.utterances.count() == 7


def test_a_bad_setting_comes_back_with_the_form_as_it_was_typed(project, admin):
    typed = {"recipe": "acts", "preset": "tiny", "set_epochs": "many", "set_seed": "77"}
    page = admin.post(reverse("jobs", args=[project.slug]), typed).text
    assert "epochs must be a whole number" in page
    assert 'value="77"' in page
    assert not Job.objects.exists()


def test_a_snapshot_of_another_project_cannot_be_chosen(project, admin):
    own, other = take_snapshot(project, "own"), take_snapshot(make_project(), "other")
    for snapshot in (other, own):
        admin.post(
            reverse("jobs", args=[project.slug]), {"recipe": "acts", "preset": "tiny", "snapshot": snapshot.name}
        )
    assert Job.objects.get().snapshot == own


def test_a_running_job_shows_its_device_curves_time_and_log_as_text(project, admin):
    job = make_job(project, progress=progress(seconds_left=4000), log="<script>alert(1)</script>")
    claim_job(job.pk, "GPU 0 of lab")
    page = admin.get(reverse("job", args=[project.slug, job.pk])).text
    for text in ("GPU 0 of lab", "Step 40 of 100", "Time left in this stage: 66.7 min", "&lt;script&gt;alert(1)"):
        assert text in page
    assert page.count("<polyline") == 2


def test_jobs_are_compared_by_metrics_and_the_settings_that_differ(project, admin):
    jobs = [
        make_job(project, state="done", settings={"seed": seed}, progress=progress(metrics={"accuracy": accuracy}))
        for seed, accuracy in ((1, 0.5), (2, 0.75))
    ]
    url, stranger = reverse("compare_jobs", args=[project.slug]), make_job(make_project())
    shown = admin.get(url, {"job": [job.pk for job in (*jobs, stranger)]}).context
    assert (shown["jobs"], shown["settings"]) == (jobs, {"seed": [1, 2]})
    assert [[figure.text for figure in row] for row in shown["metrics"]] == [["50.0%", "75.0%"], ["–", "–"]]
    assert [len(chart.series) for chart in shown["charts"]] == [2, 2]
    assert "Tick from 2 to 8" in admin.get(url, {"job": [jobs[0].pk, "x"]}, follow=True).text


@pytest.mark.parametrize("count", [1, 3])
def test_lists_take_the_same_queries_at_any_length(project, admin, count, django_assert_max_num_queries):
    for _ in range(count):
        make_job(project, state="done", model=make_model(project), progress=progress(metrics=ACTS["metrics"]))
    for name, queries in (("jobs", 7), ("models", 4)):
        with django_assert_max_num_queries(queries):
            assert admin.get(reverse(name, args=[project.slug])).text.count("85.0%") == count


def test_a_models_size_is_shown_without_a_look_at_its_files(project, admin):
    model = upload_model(project, zipped({**model_files(), "vocabulary.txt": bytes(3 * 2**20)}))
    shutil.rmtree(model.folder)
    assert "3.0\xa0MB" in admin.get(reverse("models", args=[project.slug])).text
    assert "Download (3.0\xa0MB)" in admin.get(reverse("model", args=[project.slug, model.name])).text


def test_an_act_classifier_is_shown_beside_its_baselines(project, admin):
    url = reverse("models", args=[project.slug])
    page = admin.post(url, {"file": zipped(model_files())}, follow=True).text
    for text in ("85.0%", "0.800", "70.0%", "90.0%", "&lt;b&gt;tell", "<svg", "ask → ask: 63%"):
        assert text in page
    assert "<b>tell" not in page
    assert "Remove run.py" in admin.post(url, {"file": zipped({**model_files(), "run.py": b""})}).text


@pytest.mark.parametrize("base", [ACTS, TOPIC])
def test_a_model_without_a_test_split_gives_the_reason(project, admin, base):
    metrics = {**dict.fromkeys(base["metrics"]), "reason": "The test split is empty."}
    model = make_model(project, {**base, "metrics": metrics, "details": {}})
    page = admin.get(reverse("model", args=[project.slug, model.name])).text
    assert "The test split is empty." in page
    assert "None" not in page


def test_jobs_and_models_are_reached_only_through_their_project(project, admin):
    other = make_project()
    job, model = make_job(other), make_model(other)
    for base, headers in ((f"/p/{project.slug}/training", {}), (f"/api/v1/projects/{project.slug}", api_headers())):
        for path in (f"jobs/{job.pk}", f"models/{model.name}", f"models/{model.name}/download"):
            assert admin.get(f"{base}/{path}", headers=headers).status_code == 404
        for path in (f"jobs/{job.pk}/cancel", f"jobs/{job.pk}/resume", f"models/{model.name}/tag"):
            assert admin.post(f"{base}/{path}", headers=headers).status_code == 404


def test_the_api_queues_cancels_and_resumes(project, client):
    base, sent = f"/api/v1/projects/{project.slug}/jobs", {"headers": api_headers(), "content_type": "application/json"}
    refused = client.post(base, {"recipe": "acts", "settings": {"epochs": 0}}, **sent)
    assert (refused.status_code, list(refused.json())) == (400, ["settings"])
    take_snapshot(project, "v1")
    job = client.post(
        base, {"recipe": "acts", "preset": "gpu", "settings": {"epochs": 2}, "snapshot": "v1"}, **sent
    ).json()
    assert (job["state"], job["place"], job["settings"], job["snapshot"]) == ("queued", 1, {"epochs": 2}, "v1")
    assert job["obstacle"]["command"] == "./run worker --queue gpu"
    states = [client.post(f"{base}/{job['job']}/{verb}", **sent).json()["state"] for verb in ("cancel", "resume")]
    assert states == ["cancelled", "queued"]
    assert client.get(f"{base}/{job['job']}", **sent).json()["log"] == ""
    assert [listed["job"] for listed in client.get(base, **sent).json()] == [job["job"]]


def test_the_api_uploads_adjusts_downloads_and_deletes(project, client):
    base, headers = f"/api/v1/projects/{project.slug}/models", api_headers()
    client.post(base, {"file": zipped(model_files(TOPIC)), "name": "switch"}, headers=headers)
    moved = client.patch(f"{base}/switch", {"threshold": 0.3}, "application/json", headers=headers).json()
    assert moved["metrics"] == {"auc": 0.9, "threshold": 0.3, "precision": 0.65, "recall": 0.7}
    assert client.get(base, headers=headers).json() == [moved]
    files = unzipped(client.get(f"{base}/switch/download", headers=headers).streaming_content)
    assert set(files) == {f"switch/{name}" for name in model_files()}
    client.delete(f"{base}/switch", headers=headers)
    assert not TrainedModel.objects.exists()


def test_in_a_browser_settings_follow_the_recipe_a_job_updates_and_the_threshold_moves(live_server, page, client):
    project = make_project()
    offer()
    cookie = signed_in(client).cookies["sessionid"]
    page.context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": live_server.url}])
    page.goto(live_server.url + reverse("jobs", args=[project.slug]))
    page.get_by_text("Data and settings").click()
    page.get_by_label("seed").fill("5")
    page.get_by_label("Topic discriminator").check()
    expect(page.get_by_label("context")).to_have_css("font-weight", "400")
    page.get_by_label("context").fill("2")
    expect(page.get_by_label("context")).to_have_css("font-weight", "650")
    page.get_by_role("button", name="Start training").click()
    expect(page.locator("#state")).to_have_text("Queued")
    job = Job.objects.get()
    assert (job.recipe, job.settings) == ("topic", {"seed": 5, "context": 2})

    Job.objects.update(progress=progress(), log="A new line")
    claim_job(job.pk, "here")
    expect(page.locator("#log")).to_have_text("A new line", timeout=30_000)
    expect(page.locator("polyline")).to_have_count(2)
    Job.objects.update(state="done", model=make_model(project, TOPIC), progress=progress(metrics=TOPIC["metrics"]))
    page.get_by_role("link", name="See the model").click()

    page.get_by_label("Move the threshold").fill("0.7")
    expect(page.locator("#recall-now")).to_have_text("30.0%")
    page.get_by_role("button", name="Save the threshold").click()
    expect(page.get_by_text("The threshold is saved")).to_be_visible()
    assert fresh(job).model.threshold == 0.7
