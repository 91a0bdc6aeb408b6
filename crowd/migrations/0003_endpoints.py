from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("crowd", "0002_append_only_ledger")]

    operations = [
        migrations.CreateModel(
            name="Endpoint",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.SlugField(max_length=60, unique=True)),
                ("url", models.CharField(max_length=500)),
                ("model", models.CharField(max_length=200)),
                ("key", models.CharField(blank=True, max_length=2000)),
                ("instructions", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
    ]
