import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [  # noqa: RUF012
        ("store", "0001_initial"),
    ]

    operations = [  # noqa: RUF012
        migrations.CreateModel(
            name="MailSettings",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("url", models.TextField()),
                ("user", models.TextField(default="")),
                ("sender", models.TextField()),
                ("app_url", models.TextField()),
                ("name_learners", models.BooleanField(default=False)),
                ("ca_file", models.TextField(default="")),
                ("unencrypted", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Connection",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("platform", models.TextField()),
                ("url", models.TextField()),
                ("settings", models.JSONField(default=dict)),
                ("cursor", models.JSONField(default=dict)),
                ("last_file", models.IntegerField(null=True)),
                ("pulled_at", models.DateTimeField(null=True)),
                ("failure", models.TextField(default="")),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("platform", "url"), name="one_connection")],
            },
        ),
        migrations.CreateModel(
            name="Digest",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("week", models.DateField()),
                ("as_of", models.DateField()),
                ("stale", models.BooleanField(default=False)),
                (
                    "tutor",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="digests",
                        to="store.tutor",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("tutor", "week", "stale"), name="one_digest")],
            },
        ),
    ]
