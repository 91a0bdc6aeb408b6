from django.urls import include, path

from crowd.quality import api, views

pages = [
    path("", views.queue, name="moderation"),
    path("removed", views.removed, name="removed"),
    path("workers", views.standings, name="standings"),
    path("decide", views.decide, name="decide"),
    path("<slug:pseudonym>/remove", views.decide_on_work, {"decision": "remove"}, name="remove_work"),
    path("<slug:pseudonym>/restore", views.decide_on_work, {"decision": "restore"}, name="restore_work"),
]
calls = [
    path("moderation", api.Queue.as_view()),
    path("standings", api.Standings.as_view()),
    path("workers/<slug:pseudonym>/remove-work", api.AllWork.as_view(), {"decision": "remove"}),
    path("workers/<slug:pseudonym>/restore-work", api.AllWork.as_view(), {"decision": "restore"}),
]
urlpatterns = [path("p/<slug:slug>/moderation/", include(pages)), path("api/v1/projects/<slug:slug>/", include(calls))]
