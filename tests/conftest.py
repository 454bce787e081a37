import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=20, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real logs, which is not part of the project."""
    if not os.environ.get("STOPOUT_DATA"):
        pytest.skip("STOPOUT_DATA is not set")
    return Path(os.environ["STOPOUT_DATA"])
