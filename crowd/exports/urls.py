from django.urls import path

from crowd.exports import api, views

urlpatterns = [
    path("p/<slug:slug>/exports", views.exports, name="exports"),
    path("p/<slug:slug>/exports/snapshots", views.new_snapshot, name="new_snapshot"),
    path("p/<slug:slug>/exports/snapshots/<int:snapshot_id>", views.snapshot_file, name="snapshot_file"),
    path("p/<slug:slug>/exports/snapshots/<int:snapshot_id>/delete", views.drop_snapshot, name="delete_snapshot"),
    path("p/<slug:slug>/exports/taken/<slug:errand_name>", views.taken_snapshot, name="taken_snapshot"),
    path("p/<slug:slug>/exports/prepared/<slug:errand_name>", views.prepared_export, name="prepared_export"),
    path("p/<slug:slug>/exports/<slug:kind>", views.export_file, name="export_file"),
    path("api/v1/projects/<slug:slug>/exports/<slug:kind>", api.ExportFile.as_view(), name="api_export"),
    path("api/v1/projects/<slug:slug>/snapshots", api.Snapshots.as_view(), name="api_snapshots"),
    path("api/v1/projects/<slug:slug>/snapshots/<int:snapshot_id>", api.OneSnapshot.as_view(), name="api_snapshot"),
]
