"""A dense LSTM on ONNX Runtime, on one core. Prints its events a second as JSON.

usage: onnx_lstm.py NEURONS EMBEDDING
Weights are random, which costs the same as trained ones. Its inputs are embedded for free.
"""

import json
import sys
import time

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

neurons, embedding = int(sys.argv[1]), int(sys.argv[2])
random = np.random.default_rng(1)


def normal(*shape: int) -> np.ndarray:
    return (0.1 * random.standard_normal(shape)).astype(np.float32)


def port(name: str, width: int):
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, None, width])


weights = {"W": normal(1, 4 * neurons, embedding), "R": normal(1, 4 * neurons, neurons), "B": normal(1, 8 * neurons)}
graph = helper.make_graph(
    [helper.make_node("LSTM", ["x", "W", "R", "B", "", "h", "c"], ["", "h2", "c2"], hidden_size=neurons)],
    "lstm",
    [port("x", embedding), port("h", neurons), port("c", neurons)],
    [port("h2", neurons), port("c2", neurons)],
    [numpy_helper.from_array(value, name) for name, value in weights.items()],
)
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = options.inter_op_num_threads = 1
model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 14)])
session = onnxruntime.InferenceSession(model.SerializeToString(), options)


def rate(steps: int, batch: int) -> float:
    """The best of five short runs."""
    feed = {"x": normal(steps, batch, embedding), "h": normal(1, batch, neurons), "c": normal(1, batch, neurons)}
    best = 0.0
    for _ in range(5):
        calls, start = 0, time.perf_counter()
        while (seconds := time.perf_counter() - start) < 0.05:
            session.run(None, feed)
            calls += 1
        best = max(best, calls * steps * batch / seconds)
    return best


batched = max((rate(steps, batch), steps, batch) for steps in (1, 6, 64) for batch in (8, 32, 128, 256, 1024))
print(json.dumps({"single": rate(1, 1), "batched": batched[0], "steps": batched[1], "batch": batched[2]}))
