from django.db import models


class SharedStorage(models.Model):
    """Where the files that this database names are kept. With no row, they are in a data folder."""

    address = models.TextField(primary_key=True)
