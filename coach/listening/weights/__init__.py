"""The listening models' weights, which are not under the code's licence: see the model cards."""

from functools import cache
from importlib.resources import files

import numpy as np

from coach.arrays import Floats


@cache
def load_weights(name: str) -> dict[str, Floats]:
    with (files(__package__) / name).open("rb") as file, np.load(file) as saved:
        return {key: saved[key].astype(np.float32) for key in saved.files}
