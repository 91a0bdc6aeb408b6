from django.urls import path

from crowd.hosting import views

urlpatterns = [path("healthz", views.healthz, name="healthz")]
