"""Every address. Each subject lists its own pages and API calls in its `urls` module."""

from django.urls import include, path

urlpatterns = [
    path("", include("crowd.hosting.urls")),
]
