import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from stopout.estimators.scaling import fit_scaler


@given(rows=st.integers(1, 300), columns=st.integers(1, 5), order=st.sampled_from("CF"), seed=st.integers(0, 99))
def test_inputs_are_clipped_to_the_range_seen_in_training(rows, columns, order, seed):
    X = np.asarray(np.random.default_rng(seed).lognormal(size=(rows, columns)), order=order)
    scaler = fit_scaler(X)
    np.testing.assert_array_equal([scaler.low, scaler.high], [X.min(0), X.max(0)])
    np.testing.assert_array_equal(scaler(np.full((1, columns), 1e9))[0], scaler(X).max(0))
