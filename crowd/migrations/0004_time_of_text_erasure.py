from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("crowd", "0003_endpoints")]
    operations = [
        migrations.AddField("erasure", "text_erased_at", models.DateTimeField(null=True)),
        migrations.RunSQL(
            "UPDATE crowd_erasure SET text_erased_at = now() WHERE text_erased",
            "UPDATE crowd_erasure SET text_erased = text_erased_at IS NOT NULL",
        ),
        migrations.RemoveField("erasure", "text_erased"),
    ]
