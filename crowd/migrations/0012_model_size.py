from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("crowd", "0011_job_chooses_base"),
    ]

    operations = [
        migrations.AddField(
            model_name="trainedmodel",
            name="size",
            field=models.PositiveBigIntegerField(null=True),
        ),
    ]
