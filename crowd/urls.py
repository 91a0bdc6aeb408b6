"""Every address. Each subject lists its own pages and API calls in its `urls` module."""

from django.urls import URLPattern, URLResolver

urlpatterns: list[URLPattern | URLResolver] = []
