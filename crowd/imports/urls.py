from django.urls import path

from crowd.imports import api, views

urlpatterns = [
    path("p/<slug:slug>/imports", views.imports, name="imports"),
    path("p/<slug:slug>/imports/confirm", views.confirm_import, name="confirm_import"),
    path("p/<slug:slug>/imports/outcome/<slug:errand_name>", views.import_outcome, name="import_outcome"),
    path("api/v1/projects/<slug:slug>/imports", api.ImportsView.as_view(), name="api_imports"),
]
