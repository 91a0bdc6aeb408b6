from django.urls import include, path

from crowd.recruiting import (
    entrance_api,
    entrance_views,
    feedback_api,
    feedback_views,
    people_api,
    people_views,
    requirement_api,
    requirement_views,
    worker_views,
)

pages = [
    path("people", people_views.people, name="people"),
    path("people/workers/<slug:pseudonym>", people_views.worker, name="worker"),
    path("people/workers/<slug:pseudonym>/access", people_views.worker_access, name="worker_access"),
    path("people/workers/<slug:pseudonym>/erase", people_views.erase, name="erase_worker"),
    path("people/links", entrance_views.shared_links, name="shared_links"),
    path("people/links/<int:entrance_id>", entrance_views.change_shared_link, name="change_shared_link"),
    path("people/marketplace", entrance_views.marketplace, name="marketplace"),
    path("people/marketplace/links.csv", entrance_views.one_use_links, name="one_use_links"),
    path("people/requirements", requirement_views.requirements, name="requirements"),
    path("people/questionnaire", feedback_views.feedback, name="feedback"),
]
calls = [
    path("invitations", people_api.Invitations.as_view()),
    path("workers", people_api.Workers.as_view()),
    path("workers/<slug:pseudonym>", people_api.OneWorker.as_view()),
    path("workers/<slug:pseudonym>/link", people_api.WorkerLink.as_view()),
    path("workers/<slug:pseudonym>/erasure", people_api.WorkerErasure.as_view()),
    path("entrances", entrance_api.Entrances.as_view()),
    path("entrances/<int:entrance_id>", entrance_api.OneEntrance.as_view()),
    path("code-check", entrance_api.CodeCheck.as_view()),
    path("consent", requirement_api.Consent.as_view()),
    path("qualification", requirement_api.QualificationTest.as_view()),
    path("questionnaire", feedback_api.FeedbackResults.as_view()),
]

urlpatterns = [
    path("enter/<str:key>", worker_views.enter, name="enter"),
    path("w/<slug:slug>/<slug:pseudonym>/consent", worker_views.consent, name="consent"),
    path("w/<slug:slug>/<slug:pseudonym>/qualification", worker_views.qualification, name="qualification"),
    path("w/<slug:slug>/<slug:pseudonym>/finish", worker_views.finish, name="finish"),
    path("p/<slug:slug>/", include(pages)),
    path("api/v1/projects/<slug:slug>/", include(calls)),
]
