import uuid

import django.contrib.postgres.fields
import django.core.validators
import django.db.models.deletion
import django.db.models.functions.datetime
import django.db.models.functions.text
from django.db import migrations, models

import crowd.accounts.tokens
import crowd.jobs.models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Project",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("slug", models.SlugField(unique=True)),
                ("title", models.CharField(blank=True, max_length=200)),
                ("language", models.CharField(default="en", max_length=20)),
                (
                    "state",
                    models.CharField(
                        choices=[("open", "Open"), ("winding_down", "Winding Down"), ("paused", "Paused")],
                        default="open",
                        max_length=20,
                    ),
                ),
                ("is_demo", models.BooleanField(default=False)),
                ("salt", models.CharField(default=crowd.accounts.tokens.new_token, editable=False, max_length=64)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "branching",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.PositiveSmallIntegerField(
                            validators=[
                                django.core.validators.MinValueValidator(1),
                                django.core.validators.MaxValueValidator(50),
                            ]
                        ),
                        max_length=100,
                        size=None,
                    ),
                ),
                ("max_utterances", models.PositiveIntegerField(blank=True, null=True)),
                (
                    "max_length",
                    models.PositiveIntegerField(
                        default=500,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(20000),
                        ],
                    ),
                ),
                (
                    "lease_seconds",
                    models.PositiveIntegerField(
                        default=600,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(604800),
                        ],
                    ),
                ),
                ("own_acts", models.JSONField(blank=True, default=list)),
                (
                    "raters",
                    models.PositiveSmallIntegerField(
                        default=3,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(100),
                        ],
                    ),
                ),
                (
                    "reviewers",
                    models.PositiveSmallIntegerField(
                        default=3,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(100),
                        ],
                    ),
                ),
                (
                    "gold_every",
                    models.PositiveSmallIntegerField(
                        default=10,
                        validators=[
                            django.core.validators.MinValueValidator(2),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                    ),
                ),
                ("currency", models.CharField(default="JPY", max_length=3)),
                ("pay_write", models.PositiveIntegerField(default=4)),
                ("pay_label", models.PositiveIntegerField(default=1)),
                ("pay_review", models.PositiveIntegerField(default=1)),
                ("max_spend", models.PositiveBigIntegerField(blank=True, null=True)),
                ("time_zone", models.CharField(default="UTC", max_length=64)),
                ("opens_at", models.TimeField(blank=True, null=True)),
                ("closes_at", models.TimeField(blank=True, null=True)),
                ("max_tasks", models.PositiveIntegerField(blank=True, null=True)),
                ("instructions", models.TextField(blank=True)),
                ("consent_version", models.PositiveIntegerField(default=0)),
                ("needs_qualification", models.BooleanField(default=False)),
                ("exit_questionnaire", models.BooleanField(default=False)),
                (
                    "word_list",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(max_length=100), blank=True, default=list, size=None
                    ),
                ),
                ("hold_flagged", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Worker",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("pseudonym", models.CharField(default=crowd.accounts.tokens.new_pseudonym, max_length=20)),
                ("outside_id", models.CharField(blank=True, max_length=200)),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("A", "A"),
                            ("B", "B"),
                            ("any", "Any"),
                            ("annotator", "Annotator"),
                            ("imported", "Imported"),
                        ],
                        max_length=10,
                    ),
                ),
                ("judges", models.BooleanField(default=False)),
                ("blocked", models.BooleanField(default=False)),
                ("consent_version", models.PositiveIntegerField(default=0)),
                ("qualified", models.BooleanField(null=True)),
                ("max_tasks", models.PositiveIntegerField(blank=True, null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("answered", models.PositiveIntegerField(default=0, editable=False)),
                ("earned", models.BigIntegerField(default=0, editable=False)),
                ("last_answer_at", models.DateTimeField(editable=False, null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Admin",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("is_owner", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("is_owner", True)), fields=("is_owner",), name="one_owner"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="AdminToken",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("purpose", models.CharField(choices=[("sign_in", "Sign In"), ("api", "Api")], max_length=10)),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("expires_at", models.DateTimeField(null=True)),
                (
                    "admin",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="tokens", to="crowd.admin"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Budget",
            fields=[
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="budget",
                        serialize=False,
                        to="crowd.project",
                    ),
                ),
                ("utterances", models.BigIntegerField(default=0)),
                ("money", models.BigIntegerField(default=0)),
                ("subtrees", models.JSONField(default=dict)),
            ],
        ),
        migrations.CreateModel(
            name="Qualification",
            fields=[
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="qualification",
                        serialize=False,
                        to="crowd.project",
                    ),
                ),
                ("questions", models.JSONField()),
                ("pass_mark", models.PositiveSmallIntegerField()),
            ],
        ),
        migrations.AddField(
            model_name="project",
            name="admins",
            field=models.ManyToManyField(blank=True, related_name="projects", to="crowd.admin"),
        ),
        migrations.CreateModel(
            name="Device",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=300)),
                ("queue", models.CharField(choices=[("cpu", "Cpu"), ("gpu", "Gpu")], max_length=10)),
                ("seen_at", models.DateTimeField()),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("name", "queue"), name="one_offer_per_device")],
            },
        ),
        migrations.CreateModel(
            name="Entrance",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[("open", "Open link"), ("prolific", "Prolific study"), ("one_use", "One-use link")],
                        max_length=10,
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("balanced", "Writers, balanced between A and B"),
                            ("A", "Writers in role A"),
                            ("B", "Writers in role B"),
                            ("any", "Writers in either role"),
                            ("annotator", "Annotators"),
                        ],
                        default="balanced",
                        max_length=10,
                    ),
                ),
                ("judges", models.BooleanField(default=False)),
                (
                    "max_joins",
                    models.PositiveIntegerField(
                        default=100,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(100000),
                        ],
                    ),
                ),
                ("joins", models.PositiveIntegerField(default=0, editable=False)),
                ("closed", models.BooleanField(default=False)),
                ("completion_code", models.CharField(blank=True, max_length=50)),
                ("no_work_code", models.CharField(blank=True, max_length=50)),
                (
                    "min_tasks",
                    models.PositiveIntegerField(
                        default=1,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(100000),
                        ],
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), editable=False),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="entrances", to="crowd.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Erasure",
            fields=[
                (
                    "worker",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="erasure",
                        serialize=False,
                        to="crowd.worker",
                    ),
                ),
                ("text_erased", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
            ],
        ),
        migrations.CreateModel(
            name="Feedback",
            fields=[
                (
                    "worker",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="feedback",
                        serialize=False,
                        to="crowd.worker",
                    ),
                ),
                (
                    "interest",
                    models.PositiveSmallIntegerField(
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(5),
                        ]
                    ),
                ),
                ("comment", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
            ],
        ),
        migrations.AddField(
            model_name="worker",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="workers", to="crowd.project"
            ),
        ),
        migrations.CreateModel(
            name="Link",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("revoked", models.BooleanField(default=False)),
                ("earned_before", models.BigIntegerField(default=0)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "worker",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="links", to="crowd.worker"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Payout",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="payouts", to="crowd.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PayoutLine",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("amount", models.PositiveBigIntegerField()),
                (
                    "payout",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="lines",
                        to="crowd.payout",
                    ),
                ),
                (
                    "worker",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="payout_lines", to="crowd.worker"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Slot",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "queue",
                    models.CharField(
                        choices=[("A", "A"), ("B", "B"), ("label", "Label"), ("gold", "Gold"), ("review", "Review")],
                        max_length=10,
                    ),
                ),
                ("number", models.IntegerField()),
                (
                    "state",
                    models.CharField(
                        choices=[("open", "Open"), ("held_back", "Held Back"), ("closed", "Closed"), ("done", "Done")],
                        default="open",
                        max_length=10,
                    ),
                ),
                (
                    "chain",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), default=list, size=None
                    ),
                ),
                ("size", models.SmallIntegerField(default=1)),
                (
                    "barred",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), default=list, size=None
                    ),
                ),
                ("rank", models.FloatField()),
                ("continues", models.BooleanField(default=False)),
                ("urgent", models.BooleanField(default=False)),
                ("length", models.SmallIntegerField(default=0)),
                ("reserved", models.SmallIntegerField(default=0)),
                ("funds", models.BigIntegerField(default=0)),
                ("leased_until", models.DateTimeField(null=True)),
                (
                    "holder",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="crowd.worker",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="slots",
                        to="crowd.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Snapshot",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("path", models.UUIDField(default=uuid.uuid4, editable=False)),
                ("manifest", models.JSONField()),
                ("size", models.PositiveBigIntegerField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="snapshots",
                        to="crowd.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Task",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[("write", "Write"), ("label", "Label"), ("review", "Review")], max_length=10
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("held", "Held"),
                            ("lapsed", "Lapsed"),
                            ("skipped", "Skipped"),
                            ("accepted", "Accepted"),
                            ("late", "Late"),
                        ],
                        max_length=10,
                    ),
                ),
                ("size", models.SmallIntegerField()),
                ("price", models.BigIntegerField()),
                ("consent_version", models.PositiveIntegerField()),
                ("bookmark", models.FloatField(default=0)),
                ("started_at", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                ("expires_at", models.DateTimeField()),
                ("ended_at", models.DateTimeField(null=True)),
                ("late_answer", models.JSONField(null=True)),
                (
                    "project",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="tasks",
                        to="crowd.project",
                    ),
                ),
                (
                    "slot",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="tasks",
                        to="crowd.slot",
                    ),
                ),
                (
                    "worker",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="tasks",
                        to="crowd.worker",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "reason",
                    models.CharField(
                        choices=[("task", "Task"), ("bonus", "Bonus"), ("withheld", "Withheld")], max_length=10
                    ),
                ),
                ("amount", models.BigIntegerField()),
                ("note", models.TextField(blank=True, db_default="")),
                ("created_at", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                (
                    "project",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="entries",
                        to="crowd.project",
                    ),
                ),
                (
                    "worker",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="entries",
                        to="crowd.worker",
                    ),
                ),
                (
                    "payout",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="entries",
                        to="crowd.payout",
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="entries",
                        to="crowd.task",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Topic",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="topics",
                        to="crowd.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="TrainedModel",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.SlugField(max_length=100, unique=True)),
                ("recipe", models.CharField(max_length=20)),
                ("info", models.JSONField()),
                ("threshold", models.FloatField(null=True)),
                ("path", models.CharField(default=crowd.jobs.models.new_path, editable=False, max_length=20)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="trained_models", to="crowd.project"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="project",
            name="tagger",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="crowd.trainedmodel",
            ),
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("recipe", models.CharField(max_length=20)),
                ("preset", models.CharField(blank=True, max_length=20)),
                ("settings", models.JSONField(blank=True, default=dict)),
                ("path", models.CharField(default=crowd.jobs.models.new_path, editable=False, max_length=20)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("attempt", models.PositiveIntegerField(default=0)),
                ("crashes", models.PositiveSmallIntegerField(default=0)),
                ("device", models.CharField(blank=True, max_length=300)),
                ("error", models.TextField(blank=True)),
                ("progress", models.JSONField(default=dict)),
                ("log", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("queued_at", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                ("started_at", models.DateTimeField(null=True)),
                ("heartbeat_at", models.DateTimeField(null=True)),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="jobs", to="crowd.project"
                    ),
                ),
                (
                    "snapshot",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="jobs",
                        to="crowd.snapshot",
                    ),
                ),
                (
                    "model",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="jobs",
                        to="crowd.trainedmodel",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Utterance",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.TextField(db_collation="C")),
                ("depth", models.IntegerField()),
                ("speaker", models.TextField()),
                ("text", models.TextField()),
                ("split", models.CharField(max_length=10)),
                ("turn", models.SmallIntegerField(null=True)),
                ("number", models.SmallIntegerField(null=True)),
                ("in_trunk", models.BooleanField(db_default=False)),
                ("can_end", models.BooleanField(db_default=True)),
                ("removed", models.BooleanField(db_default=False)),
                ("hidden", models.BooleanField(db_default=False)),
                ("created_at", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                (
                    "author",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="utterances",
                        to="crowd.worker",
                    ),
                ),
                (
                    "parent",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="replies",
                        to="crowd.utterance",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="utterances",
                        to="crowd.project",
                    ),
                ),
                (
                    "root",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="tree",
                        to="crowd.utterance",
                    ),
                ),
                (
                    "topic",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="utterances",
                        to="crowd.topic",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="task",
            name="item",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="tasks",
                to="crowd.utterance",
            ),
        ),
        migrations.AddField(
            model_name="task",
            name="reply",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="crowd.utterance",
            ),
        ),
        migrations.AddField(
            model_name="slot",
            name="item",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="slots",
                to="crowd.utterance",
            ),
        ),
        migrations.CreateModel(
            name="Ruling",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("act", models.TextField()),
                ("gold", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="rulings", to="crowd.project"
                    ),
                ),
                (
                    "utterance",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="ruling", to="crowd.utterance"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Prediction",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("act", models.TextField()),
                (
                    "model",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="predictions",
                        to="crowd.trainedmodel",
                    ),
                ),
                (
                    "utterance",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="predictions",
                        to="crowd.utterance",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Judgment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "question",
                    models.CharField(
                        choices=[("act", "Act"), ("gold", "Gold"), ("quality", "Quality"), ("interest", "Interest")],
                        max_length=20,
                    ),
                ),
                ("choice", models.TextField()),
                ("removed", models.BooleanField(db_default=False)),
                (
                    "project",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="judgments",
                        to="crowd.project",
                    ),
                ),
                (
                    "worker",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="judgments",
                        to="crowd.worker",
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="judgments",
                        to="crowd.task",
                    ),
                ),
                (
                    "utterance",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="judgments",
                        to="crowd.utterance",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Flag",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "reason",
                    models.CharField(
                        choices=[
                            ("pasted", "Pasted"),
                            ("fast", "Written very fast"),
                            ("repeated", "Repeated by its writer"),
                            ("language", "In the wrong language"),
                            ("word", "On the word list"),
                            ("contact", "Holds an e-mail address or phone number"),
                            ("reported", "Reported by a worker"),
                            ("skipped", "Skipped by many workers"),
                            ("review", "Failed peer review"),
                            ("writer", "Removed with all its writer's work"),
                        ],
                        max_length=10,
                    ),
                ),
                ("detail", models.TextField(blank=True, db_default="")),
                (
                    "state",
                    models.CharField(
                        choices=[("open", "Open"), ("dismissed", "Dismissed"), ("upheld", "Upheld")],
                        db_default="open",
                        max_length=10,
                    ),
                ),
                ("created_at", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                (
                    "project",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="flags",
                        to="crowd.project",
                    ),
                ),
                (
                    "reporter",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="reports",
                        to="crowd.worker",
                    ),
                ),
                (
                    "utterance",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="flags",
                        to="crowd.utterance",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Visit",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("participant", models.CharField(blank=True, db_index=True, max_length=64)),
                ("answered_before", models.PositiveIntegerField(default=0)),
                (
                    "entrance",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="visits", to="crowd.entrance"
                    ),
                ),
                (
                    "link",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="visit", to="crowd.link"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ConsentText",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("version", models.PositiveIntegerField()),
                ("text", models.TextField()),
                ("created_at", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="consent_texts",
                        to="crowd.project",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("project", "version"), name="one_text_per_version")],
            },
        ),
        migrations.AddConstraint(
            model_name="entrance",
            constraint=models.UniqueConstraint(
                condition=models.Q(("kind", "one_use")),
                fields=("project", "completion_code"),
                name="one_person_per_code",
            ),
        ),
        migrations.AddConstraint(
            model_name="worker",
            constraint=models.UniqueConstraint(fields=("project", "pseudonym"), name="one_worker_per_pseudonym"),
        ),
        migrations.AddConstraint(
            model_name="payoutline",
            constraint=models.UniqueConstraint(fields=("payout", "worker"), name="one_line_per_worker"),
        ),
        migrations.AddConstraint(
            model_name="snapshot",
            constraint=models.UniqueConstraint(fields=("project", "name"), name="one_snapshot_per_name"),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(fields=["project", "payout", "worker"], name="entries_by_payout"),
        ),
        migrations.AddConstraint(
            model_name="entry",
            constraint=models.UniqueConstraint(fields=("task",), name="one_earning_per_task"),
        ),
        migrations.AddConstraint(
            model_name="entry",
            constraint=models.CheckConstraint(
                condition=models.Q(("amount__gte", 0), ("reason", "withheld"), _connector="OR"),
                name="only_withholding_deducts",
            ),
        ),
        migrations.AddConstraint(
            model_name="topic",
            constraint=models.UniqueConstraint(fields=("project", "name"), name="one_topic_per_name"),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "running")), fields=("device",), name="one_job_per_device"
            ),
        ),
        migrations.AddIndex(
            model_name="utterance",
            index=models.Index(fields=["parent"], name="replies_to"),
        ),
        migrations.AddIndex(
            model_name="utterance",
            index=models.Index(fields=["project", "root", "id"], name="tree_by_tree"),
        ),
        migrations.AddIndex(
            model_name="utterance",
            index=models.Index(
                condition=models.Q(("turn__isnull", False)), fields=["project", "turn"], name="collected_by_turn"
            ),
        ),
        migrations.AddIndex(
            model_name="utterance",
            index=models.Index(
                condition=models.Q(("removed", True)), fields=["project", "id"], name="removed_utterances"
            ),
        ),
        migrations.AddIndex(
            model_name="utterance",
            index=models.Index(
                models.F("author"),
                django.db.models.functions.text.MD5(django.db.models.functions.text.Lower("text")),
                condition=models.Q(("number__isnull", False)),
                name="written_before",
            ),
        ),
        migrations.AddConstraint(
            model_name="utterance",
            constraint=models.UniqueConstraint(fields=("project", "key"), name="one_utterance_per_key"),
        ),
        migrations.AddConstraint(
            model_name="utterance",
            constraint=models.UniqueConstraint(
                condition=models.Q(("number__isnull", False), ("removed", False)),
                fields=("parent", "number"),
                name="one_reply_per_slot",
            ),
        ),
        migrations.AddConstraint(
            model_name="utterance",
            constraint=models.UniqueConstraint(
                models.F("parent"),
                django.db.models.functions.text.MD5("text"),
                condition=models.Q(("number__isnull", False), ("removed", False)),
                name="no_copy_of_a_sibling",
            ),
        ),
        migrations.AddConstraint(
            model_name="utterance",
            constraint=models.CheckConstraint(
                condition=models.Q(("removed", False), ("hidden", True), _connector="OR"), name="removed_is_hidden"
            ),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(fields=["worker", "kind", "started_at"], name="latest_task"),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(fields=["project", "ended_at"], name="tasks_over_time"),
        ),
        migrations.AddConstraint(
            model_name="task",
            constraint=models.UniqueConstraint(fields=("item", "kind", "worker"), name="one_task_per_item"),
        ),
        migrations.AddConstraint(
            model_name="task",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "held")), fields=("worker", "kind"), name="one_held_task"
            ),
        ),
        migrations.AddIndex(
            model_name="slot",
            index=models.Index(
                condition=models.Q(("state", "open")), fields=["project", "queue", "urgent", "rank"], name="next_slot"
            ),
        ),
        migrations.AddIndex(
            model_name="slot",
            index=models.Index(fields=["project", "state", "queue"], name="slots_by_state"),
        ),
        migrations.AddConstraint(
            model_name="slot",
            constraint=models.UniqueConstraint(fields=("item", "queue", "number"), name="one_slot_per_number"),
        ),
        migrations.AddConstraint(
            model_name="prediction",
            constraint=models.UniqueConstraint(fields=("model", "utterance"), name="one_prediction_each"),
        ),
        migrations.AddIndex(
            model_name="judgment",
            index=models.Index(fields=["project", "question", "worker"], name="judgments_by_worker"),
        ),
        migrations.AddConstraint(
            model_name="judgment",
            constraint=models.UniqueConstraint(fields=("utterance", "question", "worker"), name="one_opinion_each"),
        ),
        migrations.AddIndex(
            model_name="flag",
            index=models.Index(fields=["utterance"], name="flags_on"),
        ),
        migrations.AddIndex(
            model_name="flag",
            index=models.Index(fields=["project", "state", "id"], name="moderation_queue"),
        ),
    ]
