"""The estimators, as scikit-learn classifiers."""

from collections.abc import Sequence
from functools import partial
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_array, check_random_state, check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from stopout.estimators import improved_elm
from stopout.estimators.binning import bin_features
from stopout.estimators.decision import decision_layer
from stopout.estimators.enhancement import enhancement_layer
from stopout.estimators.growth import grow_plus
from stopout.estimators.mapping import mapping_layer
from stopout.estimators.sampling import columns_of, sample_rows
from stopout.estimators.scaling import fit_scaler, precision_for
from stopout.estimators.tree import Tree

Seed = int | np.random.RandomState | None
FLOATS = [np.float64, np.float32]

# The type, least and greatest value of each parameter.
RANGES: dict[str, tuple[type, float, float | None]] = {
    "max_leaves": (Integral, 2, None),
    "max_depth": (Integral, 1, None),
    "max_samples": (Integral, 2, None),
    "min_samples_leaf": (Real, 0, None),
    "max_bins": (Integral, 2, 256),
    "pruning": (Real, 0, None),
    "n_hidden": (Integral, 1, None),
    "n_trees": (Integral, 1, None),
    "max_rounds": (Integral, 0, None),
    "weight_scale": (Real, 0, None),
    "caution": (Real, 0, None),
}


class _Classifier(ClassifierMixin, BaseEstimator):
    """Validation and labels. A subclass fits to class numbers and gives their probabilities."""

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from X and y. A weight counts as that many rows; weights that average below 1 are scaled up to 1."""
        for name, value in self.get_params().items():
            if name in RANGES and not (name in ("max_depth", "max_samples", "n_trees") and value is None):
                kind, least, greatest = RANGES[name]
                check_scalar(value, name, kind, min_val=least, max_val=greatest)
        rows, labels = validate_data(self, X, y, dtype=FLOATS)
        check_classification_targets(labels)
        self.classes_ = np.unique(labels)
        classes = np.searchsorted(self.classes_, labels)
        weights = None
        if sample_weight is not None:
            weights = _checked_weights(sample_weight, len(rows))
            rows, classes, weights = rows[weights > 0], classes[weights > 0], weights[weights > 0]
            weights = weights / min(weights.mean(), 1)
        self._fit(rows, classes, weights)
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """The probability of each class, in the order of `classes_`."""
        check_is_fitted(self)
        return self._probabilities(validate_data(self, X, dtype=FLOATS, reset=False))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The likeliest class."""
        likeliest = self.predict_proba(X).argmax(1)
        return self.classes_[likeliest]

    def _fit(self, X: np.ndarray, y: np.ndarray, weights: np.ndarray | None) -> None:
        raise NotImplementedError

    def _probabilities(self, X: np.ndarray) -> np.ndarray:
        raise NotImplementedError


def _checked_weights(sample_weight: ArrayLike, n_rows: int) -> np.ndarray:
    weights = check_array(sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight has shape {weights.shape}, but X has {n_rows} rows.")
    if (weights < 0).any():
        raise ValueError("sample_weight holds a negative weight.")
    if not weights.any():
        raise ValueError("sample_weight is zero for every row: at least one weight must be non-zero.")
    return weights


def names_seen(model: BaseEstimator) -> Sequence[str]:
    """The names of the features that a model was fitted on, or x0, x1 and so on."""
    return getattr(model, "feature_names_in_", [f"x{i}" for i in range(model.n_features_in_)])


class _OneTree(_Classifier):
    """A classifier that grows one gain-ratio tree."""

    tree_: Tree

    def export_rules(self, feature_names: Sequence[str] | None = None) -> str:
        """The tree as text, one rule for each leaf."""
        check_is_fitted(self)
        names = names_seen(self) if feature_names is None else feature_names
        return self.tree_.rules(names, [*map(str, self.classes_)])

    def _fit(self, X: np.ndarray, y: np.ndarray, weights: np.ndarray | None) -> None:
        self.tree_ = decision_layer(
            bin_features(X, self.max_bins),
            y,
            len(self.classes_),
            weights,
            max_leaves=self.max_leaves,
            min_leaf=self.min_samples_leaf,
            max_depth=self.max_depth,
            pruning=self.pruning,
        )
        self.feature_importances_ = self.tree_.importances(X.shape[1])


class _Machine(_Classifier):
    """A classifier that ends in an extreme learning machine."""

    def _solve(self, X: np.ndarray, y: np.ndarray, weights: np.ndarray | None, mask: np.ndarray, factors: Any) -> None:
        """`X` holds the columns that `_read` gives."""
        random = check_random_state(self.random_state)
        self.hidden_layer_ = improved_elm.random_hidden_layer(mask, factors, self.weight_scale, random)
        targets, inputs = np.eye(len(self.classes_)).take(y, axis=0), self._inputs(precision_for(len(X)))
        self.output_weights_ = improved_elm.output_weights(self.hidden_layer_, X, inputs, targets, weights)

    def _read(self, X: np.ndarray) -> np.ndarray:
        return X

    def _inputs(self, dtype: DTypeLike) -> improved_elm.Inputs:
        return partial(self.scaler_, dtype=dtype)

    def _probabilities(self, X: np.ndarray) -> np.ndarray:
        blocks = self.hidden_layer_.blocks(self._read(X), self._inputs(np.float64))
        # Least-squares outputs stray outside 0 to 1. This keeps their order, and their slope where classes are even.
        scores = np.vstack([H @ self.output_weights_ for _, H in blocks])
        return softmax(len(self.classes_) * scores, axis=1)


class GainRatioTreeClassifier(_OneTree):
    """A decision tree that splits numeric features by C4.5's gain ratio.

    Parameters
    ----------
    max_leaves, max_depth, min_samples_leaf
        Growth stops at these limits. The leaf whose split gains most is split first.
    pruning
        A subtree stays only if it saves this many times the bits that describe its splits. 0 keeps them all.
    max_bins
        A feature with more distinct values than this is split at its quantiles.
    random_state
        Accepted for a common interface. Growth is deterministic, with ties going to the first feature.

    Attributes
    ----------
    tree_ : the nodes, with their `feature`, `threshold`, `gain`, `gain_ratio` and class `counts`.
    feature_importances_ : each feature's share of the information gained.

    Examples
    --------
    >>> tree = GainRatioTreeClassifier().fit([[1], [2], [6], [7]], ["stays", "stays", "leaves", "leaves"])
    >>> print(tree.export_rules(["days_absent"]))
    if days_absent <= 4: stays (100% of 2)
    if days_absent > 4: leaves (100% of 2)
    """

    def __init__(
        self,
        *,
        max_leaves: int = 64,
        max_depth: int | None = None,
        min_samples_leaf: float = 2,
        pruning: float = 1.0,
        max_bins: int = 128,
        random_state: Seed = None,
    ) -> None:
        self.max_leaves = max_leaves
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.pruning = pruning
        self.max_bins = max_bins
        self.random_state = random_state

    def _probabilities(self, X: np.ndarray) -> np.ndarray:
        counts = self.tree_.counts[self.tree_.apply(X)]
        return counts / counts.sum(1, keepdims=True)


class ELMClassifier(_Machine):
    """The plain extreme learning machine: a random sigmoid layer, and output weights by least squares.

    Parameters
    ----------
    n_hidden
        The number of hidden neurons.
    weight_scale
        The standard deviation of the sum that enters a neuron.

    Attributes
    ----------
    scaler_, hidden_layer_, output_weights_ : H = sigmoid(scaler_(X) @ weights + biases), and pinv(H) T.
    """

    def __init__(self, *, n_hidden: int = 50, weight_scale: float = 1.0, random_state: Seed = None) -> None:
        self.n_hidden = n_hidden
        self.weight_scale = weight_scale
        self.random_state = random_state

    def _fit(self, X: np.ndarray, y: np.ndarray, weights: np.ndarray | None) -> None:
        self.scaler_ = fit_scaler(X, weights)
        self._solve(X, y, weights, np.ones((X.shape[1], self.n_hidden), bool), np.ones(X.shape[1]))


class DTELMClassifier(_OneTree, _Machine):
    """DT-ELM (Chen et al. 2019): a gain-ratio tree selects and weights features, and lays out an ELM.

    Parameters
    ----------
    max_leaves, max_depth, min_samples_leaf, pruning, max_bins
        As in `GainRatioTreeClassifier`. There is a hidden neuron for each leaf.
    max_samples
        The tree is grown on a random sample of at most this many rows. The output weights always use all.
    enhance
        False sets every factor to 1: the paper's Without-FE.
    tree_connections
        False connects every input to every hidden neuron: the paper's Without-IC.
    weight_scale
        The standard deviation of the sum that enters a typical neuron.

    Attributes
    ----------
    tree_ : the decision layer's tree.
    selected_features_ : the distinct columns that the tree tests.
    input_features_ : the column that each input neuron reads, one for each internal node.
    factors_ : what each input is multiplied by.
    connection_mask_ : [input, hidden], True where the two are connected.
    scaler_, hidden_layer_, output_weights_ :
        H = sigmoid((scaler_(X)[:, input_features_] * factors_) @ weights + biases), and pinv(H) T.
        The scaler gives 0 for features that are not selected.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [3], [4], [5]], [0, 0, 1, 1, 2, 2]
    >>> model = DTELMClassifier(min_samples_leaf=1, random_state=0).fit(X, y)
    >>> model.factors_.tolist(), model.connection_mask_.astype(int).tolist()
    ([3, 2], [[1, 1, 1], [0, 1, 1]])
    """

    def __init__(
        self,
        *,
        max_leaves: int = 32,
        max_depth: int | None = None,
        min_samples_leaf: float = 2,
        pruning: float = 1.0,
        max_bins: int = 32,
        max_samples: int | None = 20_000,
        enhance: bool = True,
        tree_connections: bool = True,
        weight_scale: float = 0.5,
        random_state: Seed = None,
    ) -> None:
        self.max_leaves = max_leaves
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.pruning = pruning
        self.max_bins = max_bins
        self.max_samples = max_samples
        self.enhance = enhance
        self.tree_connections = tree_connections
        self.weight_scale = weight_scale
        self.random_state = random_state

    def _fit(self, X: np.ndarray, y: np.ndarray, weights: np.ndarray | None) -> None:
        rows = sample_rows(len(X), self.max_samples, check_random_state(self.random_state))
        super()._fit(X[rows], y[rows], None if weights is None else weights[rows])
        layout = mapping_layer(self.tree_)
        self.input_features_ = layout.features
        self.selected_features_ = np.unique(layout.features)
        self.factors_ = enhancement_layer(self.tree_) if self.enhance else np.ones_like(layout.features)
        self.connection_mask_ = layout.mask if self.tree_connections else np.ones_like(layout.mask)
        selected = self._read(X)
        self.scaler_ = fit_scaler(selected, weights).among(self.selected_features_, X.shape[1])
        self._solve(selected, y, weights, self.connection_mask_, self.factors_)

    def _read(self, X: np.ndarray) -> np.ndarray:
        return columns_of(X, self.selected_features_)

    def _inputs(self, dtype: DTypeLike) -> improved_elm.Inputs:
        scaler, factors = self.scaler_.of(self.selected_features_), self.factors_.astype(dtype)
        places = np.searchsorted(self.selected_features_, self.input_features_)
        # Scaling comes first, or it would undo the enhancement.
        return lambda selected: scaler(selected, dtype).T[places].T * factors


class DTELMPlusClassifier(_Classifier):
    """Our improvement on DT-ELM, with calibrated probabilities. `stopout predict` uses its network.

    Gain-ratio trees lay out a hidden layer that is never trained. The output layer is a ridge logistic regression on
    that layer and the scaled features, and sets its own penalties. Further trees are then laid out on what the
    network still gets wrong, for as long as the evidence bears them out.

    Parameters
    ----------
    n_trees
        The number of first trees. None means 4, or 8 for up to 3,000 rows, where one tree is less sure.
    max_leaves
        Of each first tree; further ones may have a third more. There is an input neuron for each internal node and a
        hidden neuron for each leaf.
    max_rounds
        The most rounds of growth. Each adds a tree, or a few with over five classes. Raise it for large, hard tables.
    caution
        The least ridge penalty. Raise it where the future will differ from the training rows.

    Attributes
    ----------
    trees_ : the trees.
    network_ : the scaler and all weights. Its `attributions` explain a prediction feature by feature.
    calibration_ : turns the network's log-odds into probabilities that add up to 1.
    selected_features_ : the distinct columns that the trees test.
    """

    def __init__(
        self,
        *,
        n_trees: int | None = None,
        max_leaves: int = 24,
        max_rounds: int = 12,
        caution: float = 0.0,
        random_state: Seed = None,
    ) -> None:
        self.n_trees = n_trees
        self.max_leaves = max_leaves
        self.max_rounds = max_rounds
        self.caution = caution
        self.random_state = random_state

    def _fit(self, X: np.ndarray, y: np.ndarray, weights: np.ndarray | None) -> None:
        self.network_, self.trees_, self.calibration_ = grow_plus(
            X,
            y,
            len(self.classes_),
            weights,
            random=check_random_state(self.random_state),
            n_trees=self.n_trees,
            max_leaves=self.max_leaves,
            max_rounds=self.max_rounds,
            caution=self.caution,
        )
        self.selected_features_ = np.unique(self.network_.features)

    def _probabilities(self, X: np.ndarray) -> np.ndarray:
        return self.calibration_(self.network_.logits(X)) if len(self.classes_) > 1 else np.ones((len(X), 1))
