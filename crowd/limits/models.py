from django.db import models


class Allowance(models.Model):
    """What one network address has used of one limit. It is in the database, which every web process shares."""

    # A keyed digest, so that no address is stored.
    key = models.CharField(max_length=64, primary_key=True)
    # When it will be whole again. Each use moves this later, and a row whose time has passed is deleted.
    whole_at = models.DateTimeField(db_index=True)
