from django.urls import path
from drf_spectacular.views import SpectacularJSONAPIView

urlpatterns = [path("api/v1/schema", SpectacularJSONAPIView.as_view(authentication_classes=[]), name="api_schema")]
