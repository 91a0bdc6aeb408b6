"""The application that the web server runs."""

import os

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "crowd.settings")
application = get_wsgi_application()
# Import every view now, once for all web processes, and not during each one's first request.
get_resolver().reverse_dict  # noqa: B018
