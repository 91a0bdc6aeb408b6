from django.db import models


class Endpoint(models.Model):
    """A model behind someone else's OpenAI-compatible API. Only the installation's owner adds one."""

    name = models.SlugField(max_length=60, unique=True)
    # What comes before /chat/completions.
    url = models.CharField(max_length=500)
    # The model's id at that address.
    model = models.CharField(max_length=200)
    # Encrypted by `keys.seal_key`. The key is sent to that address alone, and never shown again.
    sealed_key = models.TextField(blank=True)
    instructions = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
