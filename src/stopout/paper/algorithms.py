"""The algorithms that are compared. A new algorithm is one more declaration here."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from typing import Any

from sklearn.model_selection import ParameterGrid

from stopout.core.errors import StopoutError
from stopout.estimators.classifiers import DTELMClassifier, DTELMPlusClassifier, ELMClassifier, GainRatioTreeClassifier
from stopout.paper.baselines import library
from stopout.paper.baselines.entropy_net import entropy_net
from stopout.paper.baselines.ga_elm import ga_elm
from stopout.paper.baselines.lstm import lstm
from stopout.paper.cells import Inputs
from stopout.paper.fitted import Fitted


@dataclass(frozen=True)
class Algorithm:
    """One algorithm of the comparison, with the settings that it is tuned over."""

    name: str
    title: str
    train: Callable[..., Fitted]
    """Called with X, y, a seed, and one of the settings as keywords."""
    settings: Sequence[Mapping[str, Any]]
    """What tuning chooses from. All that have something to tune get the same number."""
    inputs: Inputs = "paper"
    needs: tuple[str, ...] = ()
    """Modules from the extra `paper`."""


def _grid(**values: list[Any]) -> list[dict[str, Any]]:
    return list(ParameterGrid(values))


def _dt_elm(**switches: Any) -> Callable[..., Fitted]:
    return partial(library.classifier, DTELMClassifier, pruning=0, **switches)


# Few, nearly linear neurons suit a few hundred rows. The last setting is for logs with more to learn from.
_ELM = [{"n_hidden": size, "weight_scale": scale} for size, scale in ((4, 0.2), (8, 0.2), (12, 0.4), (24, 1.0))]
_DT_ELM = [
    {"max_leaves": size, "min_samples_leaf": least, "weight_scale": scale}
    for size, least, scale in ((4, 2, 0.2), (6, 10, 0.2), (10, 10, 0.3), (24, 10, 1.0))
]
_TREE = [{"max_leaves": size, "min_samples_leaf": least} for size, least in ((4, 2), (8, 10), (12, 25), (16, 50))]
_DECLARED = (
    Algorithm("lr", "Logistic regression", library.logistic_regression, _grid(C=[0.003, 0.03, 0.3, 3])),
    Algorithm("svm", "Support vector machine", library.support_vector_machine, _grid(C=[0.3, 3], gamma=[0.003, 0.05])),
    Algorithm("tree", "Gain-ratio tree", partial(library.classifier, GainRatioTreeClassifier, pruning=0), _TREE),
    Algorithm("bp", "Back-propagation network", library.back_propagation, _grid(alpha=[2, 5, 12, 30])),
    Algorithm("entropy-net", "Entropy net", entropy_net, _grid(max_leaves=[4, 8], penalty=[3, 10])),
    Algorithm("lstm", "LSTM", lstm, _grid(steps=[15, 30, 60, 120]), "sequence", ("keras", "jax")),
    Algorithm("ga-elm", "ELM on features that a genetic algorithm selects", ga_elm, _ELM),
    Algorithm("elm", "Extreme learning machine", partial(library.classifier, ELMClassifier), _ELM),
    Algorithm("dt-elm", "The paper's DT-ELM", _dt_elm(), _DT_ELM),
    Algorithm("without-fe", "DT-ELM without feature enhancement", _dt_elm(enhance=False), _DT_ELM),
    Algorithm("without-ic", "DT-ELM with every connection", _dt_elm(tree_connections=False), _DT_ELM),
    Algorithm(
        "dt-elm-plus",
        "DT-ELM Plus, which stopout predict uses",
        partial(library.classifier, DTELMPlusClassifier),
        _grid(caution=[10, 50, 200, 800], max_leaves=[12], n_trees=[4], max_rounds=[0]),
        "product",
    ),
    Algorithm(
        "lightgbm",
        "LightGBM",
        library.boosted_trees,
        _grid(num_leaves=[2, 5], num_iterations=[60, 150]),
        "product",
        ("lightgbm",),
    ),
    Algorithm("days-absent", "Days since the last visit", library.days_absent, [{}], "days absent"),
)
ALGORITHMS = {algorithm.name: algorithm for algorithm in _DECLARED}


def choose_algorithms(asked: Sequence[str]) -> list[Algorithm]:
    """The algorithms that are named, singly or with commas between, or all where none is."""
    names = [name for value in asked for name in value.lower().replace(",", " ").split()] or list(ALGORITHMS)
    for name in names:
        if name not in ALGORITHMS:
            raise StopoutError(f"`algorithms` {name} is not known: choose from {', '.join(ALGORITHMS)}.")
    chosen = [algorithm for algorithm in _DECLARED if algorithm.name in names]
    if lacking := [algorithm.name for algorithm in chosen if not all(map(find_spec, algorithm.needs))]:
        others = ",".join(algorithm.name for algorithm in chosen if algorithm.name not in lacking)
        raise StopoutError(
            f'Running {" and ".join(lacking)} needs an extra: run pip install ".[paper]" in the folder of stopout'
            + (f", or run the others alone with `algorithms` {others}" if others else ".")
        )
    return chosen
