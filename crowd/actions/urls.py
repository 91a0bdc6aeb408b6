from django.urls import path

from crowd.actions import api, views

urlpatterns = [
    path("actions", views.all_actions, name="all_actions"),
    path("p/<slug:slug>/actions", views.project_actions, name="actions"),
    path("api/v1/actions", api.AllActions.as_view()),
    path("api/v1/projects/<slug:slug>/actions", api.ProjectActions.as_view()),
]
