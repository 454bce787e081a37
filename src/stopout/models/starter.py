"""The models that rank learners before a log has outcomes of its own. scripts/build_starter.py makes them."""

from functools import cache
from pathlib import Path

from stopout.models.model_file import Models, read_model

STARTER_FILE = Path(__file__).with_name("starter.json")


@cache
def starter_models() -> Models:
    """The models that ship with stopout, ready to be fitted further."""
    return read_model(STARTER_FILE)
