"""Ridge logistic regression by Newton's method, for a handful of features."""

import numpy as np

from coach.arrays import Floats


def fit_logistic(features: Floats, outcomes: Floats, ridge: float) -> Floats:
    """One weight a feature, then the intercept. Outcomes may lie anywhere from 0 to 1."""
    design = np.column_stack([features, np.ones(len(features))])
    penalty = np.diag([*[ridge] * features.shape[1], 1e-6])
    weights = np.zeros(design.shape[1])
    for _ in range(50):
        chances = 1 / (1 + np.exp(-design @ weights))
        slope = design.T @ (chances - outcomes) + penalty @ weights
        weights -= np.linalg.solve((design.T * (chances * (1 - chances))) @ design + penalty, slope)
    return weights
