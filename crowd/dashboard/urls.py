from django.urls import path

from crowd.dashboard import api, views

urlpatterns = [
    path("p/<slug:slug>/", views.home),
    path("p/<slug:slug>/overview", views.overview, name="overview"),
    path("p/<slug:slug>/audit", views.check_rules, name="audit"),
    path("api/v1/projects/<slug:slug>/progress", api.Progress.as_view()),
    path("api/v1/projects/<slug:slug>/audit", api.Audit.as_view()),
]
