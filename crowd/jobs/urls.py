from django.urls import include, path

from crowd.jobs import api, model_views, views

pages = [
    path("jobs/<int:job_id>", views.job, name="job"),
    path("jobs/<int:job_id>/log", views.log, name="job_log"),
    path("jobs/<int:job_id>/cancel", views.cancel, name="cancel_job"),
    path("jobs/<int:job_id>/resume", views.resume, name="resume_job"),
    path("jobs/<int:job_id>/delete", views.delete, name="delete_job"),
    path("compare", views.compare, name="compare_jobs"),
    path("models", model_views.models, name="models"),
    path("models/<slug:name>", model_views.model, name="model"),
    path("models/<slug:name>/download", model_views.archive, name="download_model"),
    path("models/<slug:name>/tag", model_views.tag, name="tag"),
    path("models/<slug:name>/threshold", model_views.threshold, name="move_threshold"),
    path("models/<slug:name>/delete", model_views.delete, name="delete_model"),
]
calls = [
    path("jobs", api.Jobs.as_view()),
    path("jobs/<int:job_id>", api.OneJob.as_view()),
    path("jobs/<int:job_id>/cancel", api.CancelJob.as_view()),
    path("jobs/<int:job_id>/resume", api.ResumeJob.as_view()),
    path("models", api.Models.as_view()),
    path("models/<slug:name>", api.OneModel.as_view()),
    path("models/<slug:name>/download", api.ModelArchive.as_view()),
    path("models/<slug:name>/tag", api.Tag.as_view()),
]
urlpatterns = [
    path("p/<slug:slug>/training", views.jobs, name="jobs"),
    path("p/<slug:slug>/training/", include(pages)),
    path("api/v1/projects/<slug:slug>/", include(calls)),
]
