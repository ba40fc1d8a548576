"""The papers' equations, stated plainly on full N×N matrices, for images small enough to afford them."""

from collections import Counter
from math import log

import numpy as np


def entropy(labels):
    counts = Counter(labels)
    return -sum(n / counts.total() * log(n / counts.total()) for n in counts.values())


def smi(a, b):
    a, b = np.ravel(a).tolist(), np.ravel(b).tolist()
    joint = entropy(zip(a, b, strict=True))
    return (entropy(a) + entropy(b) - joint) / joint if joint else 1.0


def squared_distances(rows):
    rows = np.asarray(rows, float)
    return ((rows[:, None] - rows[None]) ** 2).sum(axis=-1)


def coordinates(shape):
    return np.indices(shape).reshape(len(shape), -1).T


def near(shape, radius, spacing=1):
    return squared_distances(coordinates(shape) * spacing) <= radius**2


def gaussian(values, sigma):
    """Between the rows of (N, channels) values."""
    return np.exp(-squared_distances(values) / (2 * sigma**2))


def same(labels):
    return (np.ravel(labels)[:, None] == np.ravel(labels)[None]).astype(float)


def bayesian_entropy(affinity, near, variance=False):
    expected = (affinity * near).sum(axis=1)
    if variance:
        expected = expected - (affinity * (1 - affinity) * near).sum(axis=1) / (2 * expected)
    return -np.log(expected / near.sum(axis=1)).mean()


def bayesian(first, second, near, variance=False):
    """S, H(first), H(second) and the joint entropy."""
    a, b, joint = (bayesian_entropy(m, near, variance) for m in (first, second, first * second))
    return (a + b - joint) / joint if joint else 1.0, a, b, joint


def rand(first, second, near):
    return (first * second + (1 - first) * (1 - second))[near & ~np.eye(len(near), dtype=bool)].mean()


def dense(affinity):
    """An `Affinity` as a matrix, 0 outside the discs."""
    pixels = coordinates(affinity.shape)
    matrix = np.zeros((len(pixels), len(pixels)))
    for row, pixel in zip(matrix, pixels, strict=True):
        index, weights = affinity.disc(pixel)
        row[np.ravel_multi_index(index, affinity.shape)] = weights
    return matrix
