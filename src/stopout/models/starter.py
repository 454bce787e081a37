"""The model that ranks learners before a log has outcomes of its own. scripts/build_starter.py makes it."""

from functools import cache
from pathlib import Path

from stopout.models.model_file import read_model
from stopout.models.plus_model import PlusModel

STARTER_FILE = Path(__file__).with_name("starter.json")


@cache
def starter_model() -> PlusModel:
    """The model that ships with stopout, ready to be fitted further."""
    return read_model(STARTER_FILE)
