from django.urls import include, path

from crowd.studies import api, chat_api, views

pages = [
    path("studies", views.studies, name="studies"),
    path("studies/new", views.new_study, name="new_study"),
    path("studies/<int:study_id>", views.study, name="study"),
    path("studies/<int:study_id>/change", views.change_study, name="change_study"),
    path("studies/<int:study_id>/dialogues", views.dialogues, name="study_dialogues"),
    path("studies/<int:study_id>/<slug:name>.<slug:extension>", views.download, name="study_file"),
]
calls = [
    path("studies", api.Studies.as_view()),
    path("studies/<int:study_id>", api.OneStudy.as_view()),
    path("studies/<int:study_id>/prepare", api.Preparation.as_view()),
    path("studies/<int:study_id>/end", api.Ending.as_view()),
    path("studies/<int:study_id>/results", api.Results.as_view()),
    path("studies/<int:study_id>/<slug:name>.<slug:extension>", api.Download.as_view()),
]
urlpatterns = [
    path("api/v1/tasks/<int:task_id>/say", chat_api.Say.as_view()),
    path("api/v1/tasks/<int:task_id>/listen", chat_api.Listen.as_view()),
    path("api/v1/tasks/<int:task_id>/give-up", chat_api.GiveUp.as_view()),
    path("p/<slug:slug>/", include(pages)),
    path("api/v1/projects/<slug:slug>/", include(calls)),
]
