"""Fit a `Network` to chances by weighted cross-entropy, with Adam."""

from itertools import pairwise

import numpy as np
from scipy.special import expit

from segmatch_gui.merge.pipeline.network import Network

BATCH = 512


def fit_network(features, chances, weights, hidden, *, steps, seed=0, decay=0.1, noise=0.0):
    """Rows are drawn in proportion to `weights`. `noise` blurs the standardised features, against overfit."""
    random = np.random.default_rng(seed)
    sample = features[:: max(len(features) // 50_000, 1)].astype(np.float32)
    centre, spread = sample.mean(axis=0), sample.std(axis=0)
    scale = np.where(spread > 1e-3, 1 / np.maximum(spread, 1e-3), np.float32(0))
    layers = [
        np.vstack([random.normal(0, inputs**-0.5, (inputs, outputs)), np.zeros(outputs)]).astype(np.float32)
        for inputs, outputs in pairwise([len(centre), *hidden, 1])
    ]
    moments = [np.zeros((2, *layer.shape), np.float32) for layer in layers]
    blur = noise * random.standard_normal((64 * BATCH, len(centre)), np.float32)
    draws = random.permutation(np.repeat(np.arange(len(weights)), _counts(weights, steps * BATCH, random)))
    for step, rows in enumerate(draws.reshape(steps, BATCH)):
        batch = (features[rows] - centre) * scale
        batch += blur[random.integers(63 * BATCH) :][:BATCH]
        rate = 4e-3 * min(step / 100, 1 - step / steps)
        gradients = _gradients(layers, batch, chances[rows])
        for layer, gradient, (mean, square) in zip(layers, gradients, moments, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            layer[:-1] *= 1 - rate * decay
            layer -= rate * mean / (np.sqrt(square) + 1e-7)
            # Dead units would otherwise fade into subnormal numbers, which are very slow.
            if step % 100 == 0:
                for values in (layer, mean, square):
                    values[np.abs(values) < 1e-15] = 0
    layers[0][:-1] *= scale[:, None]
    layers[0][-1] -= centre @ layers[0][:-1]
    return Network(tuple(layers))


def _counts(weights, total, random):
    return random.multinomial(total, weights.astype(float) / weights.sum(dtype=float))


def _gradients(layers, batch, chances):
    inputs = [batch]
    for layer in layers[:-1]:
        inputs.append(np.maximum(inputs[-1] @ layer[:-1] + layer[-1], 0))
    error = (expit(inputs[-1] @ layers[-1][:-1] + layers[-1][-1]) - chances[:, None]) / len(batch)
    gradients = []
    for layer, values in zip(layers[::-1], inputs[::-1], strict=True):
        gradients.append(np.vstack([values.T @ error, error.sum(axis=0)]))
        if values is not batch:
            error = (error @ layer[:-1].T) * (values > 0)
    return gradients[::-1]
