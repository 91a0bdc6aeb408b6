from django.urls import path

from crowd.api.schema import Schema

urlpatterns = [path("api/v1/schema", Schema.as_view(), name="api_schema")]
