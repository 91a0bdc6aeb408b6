from django.urls import path

from crowd.projects import api, views

urlpatterns = [
    path("", views.projects, name="projects"),
    path("new", views.new_project, name="new_project"),
    path("p/<slug:slug>/settings", views.settings, name="settings"),
    path("p/<slug:slug>/topics", views.topics, name="topics"),
    path("p/<slug:slug>/topics/starters", views.starter_topics, name="starter_topics"),
    path("p/<slug:slug>/topics/openers/<int:opener_id>", views.change_opener, name="change_opener"),
    path("api/v1/projects", api.Projects.as_view()),
    path("api/v1/projects/<slug:slug>", api.Settings.as_view()),
    path("api/v1/projects/<slug:slug>/topics", api.Topics.as_view()),
    path("api/v1/projects/<slug:slug>/topics/starters", api.Starters.as_view()),
]
