"""The listening models' weights, which are not under the code's licence: see the model cards."""

from functools import cache
from importlib.resources import files

import numpy as np
import onnxruntime

from coach.arrays import Floats


@cache
def _session(name: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # chunks of a take run side by side instead
    options.enable_cpu_mem_arena = False  # it would keep a long take's memory for ever
    model = (files(__package__) / name).read_bytes()
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


def run_network(name: str, batch: Floats) -> Floats:
    return np.asarray(_session(name).run(None, {"rows": batch})[0])
