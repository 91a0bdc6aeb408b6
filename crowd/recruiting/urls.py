from django.urls import include, path

from crowd.recruiting import campaign_api, campaign_views, people_api, people_views, worker_views

pages = [
    path("people", people_views.people, name="people"),
    path("people/workers/<slug:pseudonym>", people_views.worker, name="worker"),
    path("people/workers/<slug:pseudonym>/access", people_views.worker_access, name="worker_access"),
    path("people/workers/<slug:pseudonym>/erase", people_views.erase, name="erase_worker"),
    path("people/links", campaign_views.shared_links, name="shared_links"),
    path("people/links/<int:entrance_id>", campaign_views.change_shared_link, name="change_shared_link"),
    path("people/marketplace", campaign_views.marketplace, name="marketplace"),
    path("people/marketplace/links.csv", campaign_views.one_use_links, name="one_use_links"),
    path("people/requirements", campaign_views.requirements, name="requirements"),
    path("people/questionnaire", campaign_views.feedback, name="feedback"),
]
calls = [
    path("invitations", people_api.Invitations.as_view()),
    path("workers", people_api.Workers.as_view()),
    path("workers/<slug:pseudonym>", people_api.OneWorker.as_view()),
    path("workers/<slug:pseudonym>/link", people_api.WorkerLink.as_view()),
    path("workers/<slug:pseudonym>/erasure", people_api.WorkerErasure.as_view()),
    path("entrances", campaign_api.Entrances.as_view()),
    path("entrances/<int:entrance_id>", campaign_api.OneEntrance.as_view()),
    path("code-check", campaign_api.CodeCheck.as_view()),
    path("consent", campaign_api.Consent.as_view()),
    path("qualification", campaign_api.QualificationTest.as_view()),
    path("questionnaire", campaign_api.FeedbackResults.as_view()),
]

urlpatterns = [
    path("enter/<str:key>", worker_views.enter, name="enter"),
    path("w/<slug:slug>/<slug:pseudonym>/consent", worker_views.consent, name="consent"),
    path("w/<slug:slug>/<slug:pseudonym>/qualification", worker_views.qualification, name="qualification"),
    path("w/<slug:slug>/<slug:pseudonym>/finish", worker_views.finish, name="finish"),
    path("p/<slug:slug>/", include(pages)),
    path("api/v1/projects/<slug:slug>/", include(calls)),
]
