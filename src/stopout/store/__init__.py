"""The home: one private folder with a school's data, lists and contacts.

Django needs its settings before a model is defined. They are made here, so that any module of this package can be
imported first. `home.open_home` then says which folder the models read and write.
"""

import os

from django.apps import apps
from django.conf import settings

WAIT_SECONDS = 120
"""How long a write waits for another. The longest is the keeping of a large list, or an erasure."""
CACHE_KIB = 32 * 1024
"""Holds the pages that a large list changes, so that each is written once."""

if not settings.configured:
    # Notebooks run an event loop, in which Django would refuse every query. Nothing here is asynchronous.
    os.environ.setdefault("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
    settings.configure(
        INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes", "django.contrib.sessions", __name__],
        DATABASES={
            "default": {
                "ENGINE": "django.db.backends.sqlite3",
                "NAME": "",
                "OPTIONS": {
                    "timeout": WAIT_SECONDS,
                    # A transaction that began by reading could not wait for its turn to write.
                    "transaction_mode": "IMMEDIATE",
                    "init_command": "pragma synchronous = full; pragma secure_delete = on; pragma temp_store = memory; "
                    f"pragma cache_size = -{CACHE_KIB}",
                },
            }
        },
        DEFAULT_AUTO_FIELD="django.db.models.AutoField",
        TIME_ZONE=None,  # any other value would change the time zone of the whole process
    )
    apps.populate(settings.INSTALLED_APPS)  # `django.setup` would also load what only the app needs
