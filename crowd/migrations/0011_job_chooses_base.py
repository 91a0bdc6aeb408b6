from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("crowd", "0010_shared_storage_and_errands"),
    ]

    operations = [
        migrations.AddField(
            model_name="job",
            name="chooses_base",
            field=models.BooleanField(default=False),
        ),
    ]
