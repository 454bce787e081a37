import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.metrics import log_loss

from stopout import DTELMPlusClassifier
from stopout.estimators.logistic import sigmoid


def fitted(X, y, **settings):
    return DTELMPlusClassifier(random_state=0, **settings).fit(X, y)


@pytest.mark.parametrize("n_classes", [2, 6])
def test_growth_lowers_the_loss_on_unseen_rows_and_stays_calibrated(n_classes):
    X, y = make_classification(16_000, 14, n_informative=12, n_classes=n_classes, random_state=1)
    first, grown = (fitted(X[:10_000], y[:10_000], max_rounds=n).predict_proba(X[10_000:]) for n in (0, 12))
    assert log_loss(y[10_000:], grown) < 0.9 * log_loss(y[10_000:], first)
    assert grown.max(1).mean() == pytest.approx((grown.argmax(1) == y[10_000:]).mean(), abs=0.03)


def test_growth_stops_where_there_is_nothing_more_to_learn():
    random = np.random.default_rng(0)
    X = random.normal(size=(12_000, 8))
    p = sigmoid(X[:, 0] - X[:, 1])
    model = fitted(X[:8000], random.random(8000) < p[:8000], max_rounds=100)
    assert len(model.trees_) <= 7
    assert abs(model.predict_proba(X[8000:])[:, 1] - p[8000:]).mean() < 0.03


def test_hard_thresholds_get_sharp_neurons():
    X = np.random.default_rng(0).integers(0, 12, (6000, 4))
    y = (X[:, 0] % 3 == 0) ^ (X[:, 1] > 7)
    assert fitted(X[:4000], y[:4000]).score(X[4000:], y[4000:]) > 0.99


def test_the_same_seed_grows_the_same_network():
    X, y = make_classification(6000, 12, n_informative=10, random_state=0)
    one, other = fitted(X, y), fitted(X, y)
    assert len(one.trees_) > 4
    assert (one.predict_proba(X) == other.predict_proba(X)).all()


def test_weights_steer_the_further_trees_too():
    X, y = make_classification(8000, 12, n_informative=10, random_state=0)
    twice, both, weights = np.vstack([X[:5000]] * 2), np.r_[y[:5000], 1 - y[:5000]], np.repeat([2, 0.01], 5000)
    model = DTELMPlusClassifier(random_state=0).fit(twice, both, sample_weight=weights)
    assert model.score(X[5000:], y[5000:]) > fitted(X[:5000], y[:5000], max_rounds=0).score(X[5000:], y[5000:])
