"""The models that stopout is compared with."""

import numpy as np
from lightgbm import LGBMClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler


def lightgbm() -> LGBMClassifier:
    """With settings that were tuned for this task on KDD Cup 2015, OULAD and Stepik."""
    return LGBMClassifier(
        n_estimators=200, learning_rate=0.04, num_leaves=12, min_child_samples=50, colsample_bytree=0.5, verbose=-1
    )


def logistic_regression() -> Pipeline:
    return make_pipeline(FunctionTransformer(np.arcsinh), StandardScaler(), LogisticRegression(C=0.01, max_iter=500))
