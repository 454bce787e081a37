import django.db.models.deletion
from django.db import migrations, models

# Django cannot declare "on delete cascade". A migration that makes this table afresh must keep it.
CREATE = """
    create table store_detail (
        entry_id integer not null primary key references store_entry (id) on delete cascade,
        reasons text not null, band text not null, finished bool not null, withdrawn bool not null,
        recent_weeks text not null, weeks_shown integer not null
    )
"""
FILL = """
    insert into store_detail
    select id, json_extract(detail, '$.reasons'), json_extract(detail, '$.band'),
        json_extract(detail, '$.finished'), json_extract(detail, '$.withdrawn'),
        replace(trim(json_extract(detail, '$.recent_weeks'), '[]'), ',', ''), json_extract(detail, '$.weeks_shown')
    from store_entry where detail is not null
"""
DETAIL = migrations.CreateModel(
    name="Detail",
    fields=[
        (
            "entry",
            models.OneToOneField(
                on_delete=django.db.models.deletion.DO_NOTHING,
                primary_key=True,
                related_name="detail",
                serialize=False,
                to="store.entry",
            ),
        ),
        ("reasons", models.TextField()),
        ("band", models.TextField()),
        ("finished", models.BooleanField()),
        ("withdrawn", models.BooleanField()),
        ("recent_weeks", models.TextField()),
        ("weeks_shown", models.IntegerField()),
    ],
)


class Migration(migrations.Migration):
    dependencies = [("store", "0002_connections")]  # noqa: RUF012

    operations = [  # noqa: RUF012
        migrations.RunSQL([CREATE, FILL], "drop table store_detail"),
        migrations.RemoveField(model_name="entry", name="detail"),
        migrations.SeparateDatabaseAndState(state_operations=[DETAIL]),
    ]
