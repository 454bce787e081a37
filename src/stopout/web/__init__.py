"""The app: Django behind waitress. `urls` lists the routes, and `access` decides who reaches what."""

import stopout.store  # noqa: F401  It sets Django up, which must come before any import of Django's own models.
