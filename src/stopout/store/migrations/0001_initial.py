import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import stopout.store.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [  # noqa: RUF012
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [  # noqa: RUF012
        migrations.CreateModel(
            name="Forgotten",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.TextField(unique=True)),
            ],
        ),
        migrations.CreateModel(
            name="IssuedList",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("as_of", models.DateField(unique=True)),
                ("issued_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("target", models.TextField(default="dropout")),
                ("dropout_means", models.TextField(default="")),
                ("top", models.IntegerField(null=True)),
                ("quota", models.IntegerField(null=True)),
                ("hold_back", models.FloatField(default=0)),
                ("concealing", models.BooleanField(default=False)),
                ("listed", models.IntegerField(default=0)),
                ("flagged", models.IntegerField(default=0)),
                ("new", models.IntegerField(default=0)),
                ("next_steps", models.JSONField(default=dict)),
                ("warnings", models.JSONField(default=list)),
                ("reading", models.JSONField(default=list)),
            ],
        ),
        migrations.CreateModel(
            name="Learner",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("course_id", models.TextField()),
                ("learner_id", models.TextField(db_index=True)),
                ("name", models.TextField(default="")),
                ("email", models.TextField(default="")),
                ("group", models.TextField(default="")),
                ("search", models.TextField(default="")),
                ("about", models.JSONField(default=dict)),
                ("reassigned", models.BooleanField(default=False)),
                ("snoozed_until", models.DateField(null=True)),
                ("excused", models.BooleanField(default=False)),
                ("work", models.JSONField(default=list)),
            ],
        ),
        migrations.CreateModel(
            name="MessageTemplate",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField(unique=True)),
                ("subject", models.TextField()),
                ("body", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="School",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("secret", models.TextField(default=stopout.store.models.new_secret)),
                ("forgotten_before", models.DateField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Source",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.TextField()),
                ("position", models.IntegerField(default=0)),
                ("file", models.TextField(default="")),
                ("content", models.JSONField(default=dict)),
            ],
        ),
        migrations.CreateModel(
            name="Tutor",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.TextField(unique=True)),
                ("name", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Contact",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("date", models.DateField(db_index=True)),
                ("by", models.TextField(default="")),
                ("how", models.TextField(default="")),
                ("note", models.TextField(default="")),
                ("result", models.TextField(default="")),
                (
                    "learner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="contacts", to="store.learner"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Role",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("course_id", models.TextField()),
                ("learner_id", models.TextField()),
                ("staff", models.BooleanField()),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("course_id", "learner_id"), name="one_role")],
            },
        ),
        migrations.AddField(
            model_name="learner",
            name="tutors",
            field=models.ManyToManyField(related_name="learners", to="store.tutor"),
        ),
        migrations.CreateModel(
            name="Account",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="account", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "tutor",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="accounts",
                        to="store.tutor",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.IntegerField()),
                ("flagged", models.BooleanField(default=False)),
                ("newly_at_risk", models.BooleanField(default=False)),
                ("held_back", models.BooleanField(default=False)),
                ("rank", models.IntegerField()),
                ("risk", models.FloatField(null=True)),
                ("dropout_rank", models.IntegerField()),
                ("dropout_risk", models.FloatField(null=True)),
                ("dropout_score", models.FloatField(null=True)),
                ("shortlisted", models.BooleanField(db_default=False)),
                ("days_absent", models.IntegerField(null=True)),
                ("status", models.SmallIntegerField(default=0)),
                ("kind", models.SmallIntegerField(default=0)),
                ("reachable", models.BooleanField(default=False)),
                ("recently_lapsed", models.BooleanField(default=False)),
                ("came_back", models.BooleanField(default=False)),
                ("detail", models.JSONField(null=True)),
                (
                    "issued",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="entries",
                        to="store.issuedlist",
                    ),
                ),
                (
                    "learner",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="entries",
                        to="store.learner",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["issued", "position"], name="list_order")],
                "constraints": [models.UniqueConstraint(fields=("learner", "issued"), name="one_entry")],
            },
        ),
        migrations.CreateModel(
            name="Assignment",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("day", models.DateField(db_index=True)),
                ("held_back", models.BooleanField()),
                ("share", models.FloatField()),
                (
                    "learner",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="assignments",
                        to="store.learner",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("learner", "day"), name="one_assignment")],
            },
        ),
        migrations.CreateModel(
            name="ListPart",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                ("course_id", models.TextField(default="")),
                ("content", models.JSONField()),
                (
                    "issued",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="parts",
                        to="store.issuedlist",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("issued", "name", "course_id"), name="one_part")],
            },
        ),
        migrations.AddConstraint(
            model_name="learner",
            constraint=models.UniqueConstraint(fields=("course_id", "learner_id"), name="one_learner"),
        ),
    ]
