"""model.json: the models as plain numbers. docs/predict.md describes the format."""

import json
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np

from stopout.core.days import day_date, day_number
from stopout.core.errors import StopoutError
from stopout.estimators.network import Network
from stopout.estimators.scaling import Scaler
from stopout.models.dropout_model import DropoutModel
from stopout.models.plus_model import PlusModel, Subnetwork

FORMAT, VERSION = "stopout-model", 2
LARGEST_FILE = 50 * 10**6


@dataclass(frozen=True)
class Models:
    """The model of each target."""

    absence: PlusModel
    dropout: PlusModel | None
    """None in a file of version 1."""
    dropout_means: str


def model_json(models: Models, **remarks: str) -> str:
    """The text of model.json. `remarks` are further keys, which nothing reads."""
    document = {"format": FORMAT, "version": VERSION, **remarks, **_fields(models.absence)}
    document["dropout"] = models.dropout and {"meaning": models.dropout_means, **_fields(models.dropout)}
    return json.dumps(document, default=lambda it: it.tolist() if isinstance(it, np.ndarray) else vars(it)) + "\n"


def _fields(model: PlusModel) -> dict[str, Any]:
    return {
        "learned_through": day_date(model.learned_through).isoformat(),
        "examples": model.examples,
        "gives_risk": model.gives_risk,
        "course_shifts": model.course_shifts,
        "week_shifts": model.week_shifts,
        "parts": [{"features": part.features, "network": part.network} for part in model.networks],
    }


def read_model(path: Path) -> Models:
    """The models in a model.json of any version so far."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise StopoutError(f"{path} is too large to be a stopout model.")
        document = json.loads(path.read_bytes())
        if document["format"] != FORMAT:
            raise ValueError
        if document["version"] > VERSION:
            raise StopoutError(f"{path} was written by a newer stopout: upgrade, or leave out `model`.")
        dropout = document.get("dropout")
        return Models(
            _model(document, PlusModel),
            dropout and _model(dropout, DropoutModel),
            str(dropout["meaning"]) if dropout else "",
        )
    except OSError as error:
        raise StopoutError(f"Cannot read the model {path}: {error.strerror}.") from None
    except (ValueError, KeyError, TypeError, IndexError, AttributeError, OverflowError, RecursionError):
        raise StopoutError(f"{path} is not a stopout model, or is damaged: pass a model.json from predict.") from None


def _model(document: dict[str, Any], kind: type[PlusModel]) -> PlusModel:
    parts = tuple(map(_subnetwork, document["parts"]))
    day = day_number(date.fromisoformat(document["learned_through"]))
    by_course, by_week = (
        {int(course): _numbers(shift).item() for course, shift in document[name].items()}
        for name in ("course_shifts", "week_shifts")
    )
    return kind(parts, bool(document["gives_risk"] and parts), day, int(document["examples"]), by_course, by_week)


def _subnetwork(stored: dict[str, Any]) -> Subnetwork:
    names, fields = tuple(map(str, stored["features"])), dict(stored["network"])
    scaler = Scaler(**{name: _numbers(values).reshape(len(names)) for name, values in fields.pop("scaler").items()})
    ramps = bool(fields.pop("ramps", False))
    arrays = {name: _numbers(values) for name, values in fields.items()}
    network = Network(scaler, ramps=ramps, **arrays | {"features": arrays["features"].astype(int)})
    with np.errstate(all="ignore"):  # a trial run finds every mismatch of sizes
        if not np.isfinite(network.logits(np.zeros((2, len(names))))[:, 0]).all():
            raise ValueError
    return Subnetwork(names, network)


def _numbers(values: Any) -> np.ndarray:
    return np.asarray_chkfinite(values, dtype=float)
