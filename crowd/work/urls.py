from django.urls import path

from crowd.work import api

urlpatterns = [
    path("api/v1/tasks/<int:task_id>/answer", api.Answer.as_view(), name="api_answer"),
    path("api/v1/tasks/<int:task_id>/skip", api.Skip.as_view(), name="api_skip"),
    path("api/v1/tasks/<int:task_id>/report", api.Report.as_view(), name="api_report"),
    path("api/v1/projects/<slug:slug>/next", api.Next.as_view(), name="api_next"),
]
