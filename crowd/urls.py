"""Every address. Each subject lists its own pages and API calls in its `urls` module."""

from django.urls import include, path

urlpatterns = [
    # First, as nearly every request is for one of these.
    path("", include("crowd.work.urls")),
    path("", include("crowd.api.urls")),
    path("", include("crowd.hosting.urls")),
    path("", include("crowd.desk.urls")),
    path("", include("crowd.imports.urls")),
    path("", include("crowd.exports.urls")),
    path("", include("crowd.agreement.urls")),
    path("", include("crowd.studies.urls")),
    path("", include("crowd.pay.urls")),
    path("", include("crowd.quality.urls")),
    path("", include("crowd.dashboard.urls")),
    path("", include("crowd.accounts.urls")),
    path("", include("crowd.actions.urls")),
    path("", include("crowd.projects.urls")),
    path("", include("crowd.recruiting.urls")),
    path("", include("crowd.jobs.urls")),
    path("", include("crowd.chat.urls")),
    path("", include("crowd.explorer.urls")),
]
