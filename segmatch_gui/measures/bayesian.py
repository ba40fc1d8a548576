"""Bayesian similarity and the probabilistic Rand index of two affinities."""

from dataclasses import dataclass

import numpy as np

from ..affinity.combine import checked_affinity
from ..affinity.model import Affinity
from ..affinity.sums import neighbour_sums
from ..common.bands import bands
from ..common.progress import Progress
from ..common.threads import thread_map
from .similarity import Similarity


@dataclass(frozen=True, eq=False)
class Comparison:
    """Everything that one pass over two affinities tells."""

    similarity: Similarity
    rand: float
    self_a: float  # each side's similarity with itself, which is under 1 unless it is a labeling
    self_b: float
    agreement: np.ndarray  # for each pixel, Σ M1·M2 / Σ (M1² + M2² - M1·M2): 1 where the discs are equal


def bayesian_similarity(
    f: Affinity, g: Affinity, *, variance: bool = False, progress: Progress | None = None
) -> Similarity:
    """S = I / H(f,g), from the entropies H = -mean_m log(E_m / A_m) of f, g and their product.

    E_m sums a pixel's affinities and A_m counts its neighbours. S is not clamped: it can be negative,
    and an image's similarity with itself is under 1.

    Parameters
    ----------
    f, g
        Affinities of one shape and one radius.
    variance
        Use E_m - Var_m / 2E_m, with Var_m = Σ M(1 - M), which is closer to the geometric mean size.

    Examples
    --------
    >>> from segmatch_gui import image_affinity, label_affinity
    >>> image = np.uint8([[0, 0, 200, 200]])
    >>> bayesian_similarity(image_affinity(image), label_affinity([[1, 1, 2, 2]])).score
    1.0
    """
    sums, sizes = _sums(f, g, variance, progress)
    return _similarity(sums, sizes, variance)


def probabilistic_rand(f: Affinity, g: Affinity, *, progress: Progress | None = None) -> float:
    """The mean of M1·M2 + (1 - M1)(1 - M2) over the pairs of distinct neighbours; 1 if there are none.

    >>> from segmatch_gui import label_affinity
    >>> probabilistic_rand(label_affinity([1, 1, 2], radius=1), label_affinity([1, 1, 1], radius=1))
    0.5
    """
    return _rand(*_sums(f, g, False, progress))


def compare_affinities(
    f: Affinity, g: Affinity, *, variance: bool = False, progress: Progress | None = None
) -> Comparison:
    """Bayesian similarity, the Rand index, each side's self-similarity, and a map of where they agree."""
    sums, sizes = _sums(f, g, True, progress)
    similarity = _similarity(sums, sizes, variance)
    if variance:  # a side's joint variance with itself needs fourth powers, which the sums lack
        self_a, self_b = (bayesian_similarity(side, side, variance=True).score for side in (f, g))
    else:
        self_a, self_b = (
            Similarity.from_entropies(entropy, entropy, local_entropy(squares, sizes)).score
            for entropy, squares in ((similarity.entropy_a, sums[3]), (similarity.entropy_b, sums[4]))
        )
    agreement = np.minimum(sums[2] / (sums[3] + sums[4] - sums[2]), 1)
    return Comparison(similarity, _rand(sums, sizes), self_a, self_b, agreement)


def local_entropy(expected: np.ndarray, sizes: np.ndarray) -> float:
    """-mean log(E_m / A_m)."""

    def total(rows: slice) -> float:
        ratios = sizes[rows] / expected[rows]
        return float(np.log(ratios, out=ratios).sum(dtype=np.float64))

    return sum(thread_map(total, bands(sizes.shape))) / sizes.size


def _sums(
    f: Affinity, g: Affinity, squares: bool, progress: Progress | None
) -> tuple[np.ndarray, np.ndarray]:
    neighbourhood = checked_affinity(f).neighbourhood
    neighbourhood.check_matches(checked_affinity(g).neighbourhood)
    return neighbour_sums(neighbourhood, f.field, g.field, squares, progress), neighbourhood.sizes()


def _similarity(sums: np.ndarray, sizes: np.ndarray, variance: bool) -> Similarity:
    expected = sums[:3]
    if variance:
        expected = expected - (expected - sums[3:]) / (2 * expected)
    return Similarity.from_entropies(*(local_entropy(row, sizes) for row in expected))


def _rand(sums: np.ndarray, sizes: np.ndarray) -> float:
    first, second, joint = (row.sum(dtype=np.float64) for row in sums[:3])
    pairs = sizes.sum(dtype=np.float64) - sizes.size
    # Each pixel's pair with itself adds 1 + 1 - 2 to the disagreement, so it needs no removing.
    return float(1 - (first + second - 2 * joint) / pairs) if pairs else 1.0
