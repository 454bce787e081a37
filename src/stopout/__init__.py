"""Whom an online course's staff should contact this week, why, and whether it helped.

Names load on first use, so that a command pays only for the libraries that it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from stopout.commands.add import add as add
    from stopout.commands.backtest import backtest as backtest
    from stopout.commands.connect import connect as connect
    from stopout.commands.connect import disconnect as disconnect
    from stopout.commands.contacts import contacts as contacts
    from stopout.commands.convert import convert as convert
    from stopout.commands.demo import demo as demo
    from stopout.commands.effect import effect as effect
    from stopout.commands.experiment import experiment as experiment
    from stopout.commands.features import features as features
    from stopout.commands.forget import forget as forget
    from stopout.commands.inspect import inspect as inspect
    from stopout.commands.mail import mail as mail
    from stopout.commands.predict import predict as predict
    from stopout.commands.pull import pull as pull
    from stopout.commands.run import run as run
    from stopout.commands.serve import serve as serve
    from stopout.commands.training_data import training_data as training_data
    from stopout.core.errors import StaleError as StaleError
    from stopout.core.errors import StopoutError as StopoutError
    from stopout.estimators.classifiers import DTELMClassifier as DTELMClassifier
    from stopout.estimators.classifiers import DTELMPlusClassifier as DTELMPlusClassifier
    from stopout.estimators.classifiers import ELMClassifier as ELMClassifier
    from stopout.estimators.classifiers import GainRatioTreeClassifier as GainRatioTreeClassifier
    from stopout.estimators.drawing import draw_mapping as draw_mapping
    from stopout.feature_groups.group import FeatureGroup as FeatureGroup
    from stopout.feature_groups.learner_days import LearnerDays as LearnerDays
    from stopout.models.risk_model import RiskModel as RiskModel
    from stopout.outreach.run import Run as Run
    from stopout.sources.event_source import EventSource as EventSource
    from stopout.targets.target import Target as Target
    from stopout.targets.target import staying_away as staying_away

_COMMANDS = (
    *("predict", "backtest", "convert", "demo", "experiment", "features", "inspect", "training_data"),
    *("add", "connect", "pull", "run", "mail", "serve", "contacts", "effect", "forget"),
)
_CLASSIFIERS = ("DTELMClassifier", "DTELMPlusClassifier", "ELMClassifier", "GainRatioTreeClassifier")
_MODULES = {
    **{name: f"commands.{name}" for name in _COMMANDS},
    **dict.fromkeys(_CLASSIFIERS, "estimators.classifiers"),
    "disconnect": "commands.connect",
    "StaleError": "core.errors",
    "StopoutError": "core.errors",
    "EventSource": "sources.event_source",
    "FeatureGroup": "feature_groups.group",
    "LearnerDays": "feature_groups.learner_days",
    "RiskModel": "models.risk_model",
    "Run": "outreach.run",
    "Target": "targets.target",
    "staying_away": "targets.target",
    "draw_mapping": "estimators.drawing",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'stopout' has no attribute {name!r}")
    return getattr(import_module(f"stopout.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
