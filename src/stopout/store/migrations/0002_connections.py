from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [  # noqa: RUF012
        ("store", "0001_initial"),
    ]

    operations = [  # noqa: RUF012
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
    ]
