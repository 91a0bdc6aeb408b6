from django.urls import include, path

from crowd.explorer import api, views

of_utterance = [
    path("branch", views.branch),
    path("acts", views.acts),
    path("details", views.details),
    path("remove", views.remove, name="remove_subtree"),
    path("restore", views.restore, name="restore_subtree"),
    path("continue", views.make_opener, name="make_opener"),
]
urlpatterns = [
    path("p/<slug:slug>/dialogues", views.explore, name="explore"),
    path("p/<slug:slug>/dialogues/corpus", views.corpus, name="corpus"),
    path("p/<slug:slug>/dialogues/<int:utterance_id>", views.tree, name="tree"),
    path("p/<slug:slug>/dialogues/<int:utterance_id>/", include(of_utterance)),
    path("api/v1/projects/<slug:slug>/search", api.Search.as_view()),
    path("api/v1/projects/<slug:slug>/statistics", api.CorpusStatistics.as_view()),
]
