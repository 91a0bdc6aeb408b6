from django.urls import include, path

from crowd.chat import api, endpoints, playground

pages = [
    path("load", playground.load, name="load_bot"),
    path("reply", playground.reply, name="bot_reply"),
    path("first-model", playground.first_model, name="first_model"),
    path("classifiers", playground.classifiers, name="classifiers"),
]
urlpatterns = [
    path("p/<slug:slug>/playground", playground.chat, name="playground"),
    path("p/<slug:slug>/playground/", include(pages)),
    path("endpoints", endpoints.endpoints, name="endpoints"),
    path("endpoints/<int:endpoint_id>/try", endpoints.try_endpoint, name="try_endpoint"),
    path("endpoints/<int:endpoint_id>/delete", endpoints.delete_endpoint, name="delete_endpoint"),
    path("v1/models", api.Models.as_view()),
    path("v1/models/<path:name>", api.OneModel.as_view()),
    path("v1/chat/completions", api.Completions.as_view()),
    path("v1/<path:rest>", api.Elsewhere.as_view()),
]
