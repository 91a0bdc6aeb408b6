from django.urls import path
from django.views.i18n import set_language

from crowd.desk import views

urlpatterns = [
    path("join/<str:token>", views.join, name="join"),
    path("language", set_language, name="set_language"),
    path("w/<slug:slug>/<slug:pseudonym>/", views.desk, name="desk"),
    path("w/<slug:slug>/<slug:pseudonym>/earnings", views.earnings, name="earnings"),
]
