"""Trains the HE-LSTM's cell in JAX on a sample of an epoch's batches. Prints the epoch's seconds as JSON.

usage: jax_cell.py FOLDER COPIES
FOLDER holds events.f32 ([events, 4]: input, score, hours, weight) and job.json (the sizes, and each stay's length).
Several COPIES run at once, each on a core of its own. Compilation and the building of batches are not timed, and
the readout is only a logistic regression on h.
"""

import json
import multiprocessing
import os
import sys
import time
from pathlib import Path

import numpy as np

SAMPLED_BATCHES, ROUNDS, QUERIES, SCORE_LIMIT = 6, 3, 12, 3


def sampled_batches(folder: Path, job: dict) -> list[np.ndarray]:
    """Batches of like length, from short to long, each [steps, stays, 4]. Padding has no weight."""
    events = np.fromfile(folder / "events.f32", np.float32).reshape(-1, 4)
    stays = sorted(np.split(events, np.cumsum(job["lengths"])[:-1]), key=len)
    batches = []
    for index in range(SAMPLED_BATCHES):
        first = int((len(stays) - job["batchStays"]) * (index + 0.5) / SAMPLED_BATCHES)
        group = stays[first:first + job["batchStays"]]
        batches.append(np.stack([np.pad(stay, ((0, len(group[-1]) - len(stay)), (0, 0))) for stay in group], 1))
    return batches


def epoch_seconds(folder: Path, core: int | None, ready) -> float:
    if core is not None:
        os.sched_setaffinity(0, {core})
    # JAX sizes its threads as it loads, so it comes after the choice of cores.
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_compilation_cache_dir", str(folder / "compiled"))
    job = json.loads((folder / "job.json").read_text())
    inputs, knots, embedding, neurons = (job[name] for name in ("inputs", "knots", "embedding", "neurons"))
    random = np.random.default_rng(1)
    shapes = dict(C=(inputs, embedding), Vn=(inputs, embedding), Vk=(inputs, knots, embedding),
                  Wx=(embedding, 4 * neurons), Wh=(neurons, 4 * neurons), wc=(3, neurons), b=(4 * neurons,),
                  Wms=(embedding, embedding), bm=(embedding,), Wem=(embedding, neurons), be=(neurons,),
                  logPeriod=(neurons,), offset=(neurons,), openLogit=(neurons,), wp=(neurons, 3), bp=(3,))
    weights = {name: jnp.asarray(0.1 * random.standard_normal(shape), jnp.float32) for name, shape in shapes.items()}

    def loss(w, events, targets):
        kind, score, hours, weight = events[..., 0].astype(jnp.int32), *(events[..., n, None] for n in (1, 2, 3))
        v = jnp.linspace(-SCORE_LIMIT, SCORE_LIMIT, knots)[:, None]
        table = (w["C"][:, None] + w["Vn"][:, None] * v + w["Vk"]).reshape(-1, embedding)
        position = (score + SCORE_LIMIT) * (knots - 1) / (2 * SCORE_LIMIT)
        knot = jnp.minimum(jnp.floor(position), knots - 2)
        row, share = kind * knots + knot[..., 0].astype(jnp.int32), position - knot
        x = table[row] * (1 - share) + table[row + 1] * share

        e = jnp.clip(1.6 * jax.nn.sigmoid(jnp.tanh(w["C"] @ w["Wms"] + w["bm"]) @ w["Wem"] + w["be"]) - 0.45, 0, 1)
        turns = hours * jnp.exp(-w["logPeriod"]) + w["offset"]
        k = jax.nn.relu(1 - jnp.abs((turns - jnp.floor(turns)) * 2 / jax.nn.sigmoid(w["openLogit"]) - 1))

        def step(state, event):
            (h, c), (projected, j) = state, event
            zi, zf, zc, zo = jnp.split(projected + h @ w["Wh"], 4, 1)
            i, f = jax.nn.sigmoid(zi + w["wc"][0] * c), jax.nn.sigmoid(zf + w["wc"][1] * c)
            next_c = f * c + i * jnp.tanh(zc)
            h += j * (jax.nn.sigmoid(zo + w["wc"][2] * next_c) * jnp.tanh(next_c) - h)
            return (h, c + j * (next_c - c)), h

        zeros = jnp.zeros((events.shape[1], neurons))
        _, states = jax.lax.scan(step, (zeros, zeros), (x @ w["Wx"] + w["b"], e[kind] * k * weight))
        logits = states[np.linspace(0, len(events) - 1, QUERIES).astype(int)] @ w["wp"] + w["bp"]
        return jnp.mean(jax.nn.softplus(logits) - logits * targets)

    @jax.jit
    def learn(w, first, second, events, targets):
        gradient = jax.grad(loss)(w, events, targets)
        first = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, first, gradient)
        second = jax.tree.map(lambda m, g: 0.999 * m + 0.001 * g * g, second, gradient)
        w = jax.tree.map(lambda x, m, s: x - 0.003 * (m / (jnp.sqrt(s) + 1e-8) + 0.3 * x), w, first, second)
        return w, first, second

    batches = [jnp.asarray(batch) for batch in sampled_batches(folder, job)]
    targets = jnp.asarray(random.random((QUERIES, job["batchStays"], 3)) < 0.1, jnp.float32)
    moments = jax.tree.map(jnp.zeros_like, weights)

    def timed_round() -> float:
        state, start = (weights, moments, moments), time.perf_counter()
        for batch in batches:
            state = learn(*state, batch, targets)
        jax.block_until_ready(state)
        return time.perf_counter() - start

    timed_round()
    ready.wait()
    seconds = min(timed_round() for _ in range(ROUNDS))
    return seconds * sum(job["lengths"]) / sum(int((batch[..., 3] > 0).sum()) for batch in batches)


if __name__ == "__main__":
    folder, copies = Path(sys.argv[1]), int(sys.argv[2])
    cores = [None] if copies == 1 else sorted(os.sched_getaffinity(0))[:copies]
    context = multiprocessing.get_context("spawn")
    with context.Manager() as shared, context.Pool(copies) as pool:
        ready = shared.Barrier(copies)
        seconds = pool.starmap(epoch_seconds, [(folder, core, ready) for core in cores], 1)
    print(json.dumps({"seconds": max(seconds), "batches": SAMPLED_BATCHES}))
