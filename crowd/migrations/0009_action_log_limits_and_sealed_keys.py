import django.db.models.deletion
import django.db.models.functions.datetime
from django.db import migrations, models

GUARD = """
CREATE FUNCTION guard_actions() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE integrity_constraint_violation USING MESSAGE = 'The action log can only be added to.';
END $$;
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE ON crowd_action FOR EACH ROW EXECUTE FUNCTION guard_actions();
"""


class Migration(migrations.Migration):
    dependencies = [
        ("crowd", "0008_ended_studies"),
    ]

    operations = [
        migrations.CreateModel(
            name="Allowance",
            fields=[
                ("key", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("whole_at", models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.RemoveField(
            model_name="endpoint",
            name="key",
        ),
        migrations.AddField(
            model_name="endpoint",
            name="sealed_key",
            field=models.TextField(blank=True),
        ),
        migrations.CreateModel(
            name="Action",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("admin", models.CharField(max_length=200)),
                (
                    "via",
                    models.CharField(choices=[("page", "Page"), ("api", "API"), ("command", "Command")], max_length=10),
                ),
                (
                    "subject",
                    models.CharField(
                        choices=[
                            ("access", "Admins and access"),
                            ("settings", "Settings"),
                            ("people", "People"),
                            ("pay", "Pay"),
                            ("data", "Dialogues and labels"),
                            ("exports", "Exports and backups"),
                            ("models", "Models and studies"),
                        ],
                        max_length=10,
                    ),
                ),
                ("text", models.TextField()),
                ("created_at", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                (
                    "project",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="actions",
                        to="crowd.project",
                    ),
                ),
            ],
        ),
        migrations.RunSQL([GUARD], "DROP FUNCTION guard_actions CASCADE"),
    ]
