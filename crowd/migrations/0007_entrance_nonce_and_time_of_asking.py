import django.contrib.postgres.functions
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("crowd", "0006_job_builds_on"),
    ]

    operations = [
        migrations.AddField(
            model_name="entrance",
            name="nonce",
            field=models.UUIDField(
                db_default=django.contrib.postgres.functions.RandomUUID(), editable=False, unique=True
            ),
        ),
        migrations.AddField(
            model_name="conversation",
            name="asked_at",
            field=models.DateTimeField(null=True),
        ),
    ]
