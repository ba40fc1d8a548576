"""A support vector machine over part-wise similarity, hardened on windows that fool it."""

import itertools
from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np

from ..common.blas import serial_blas
from ..common.progress import Progress, portion, report
from ..common.threads import thread_map
from .boxes import peaks
from .classifiers import Classifier, Scorer
from .measure import Measure, pieces
from .parts import PartMeasure

# Chosen by cross-validation on UIUC's training patches. Both act on distances in units of their mean.
_LINEAR_COST, _KERNEL_COST, _KERNEL_SHARPNESS = 2.0, 3.0, 2.0
_MINING_ROUNDS, _MINED_PER_ROUND = 2, 600
_SHEET_SIDE, _MOST_SHEET_VALUES = 8, 2**26
_MOST_EXAMPLES = 4000  # bounds the table of all pairs
_SUPPORT_AT_ONCE = 256
_FEW, _FEW_THRESHOLD = 20, -0.7
_MARGIN = -1.0  # windows that the template scores lower are plainly background


@dataclass(frozen=True, eq=False)
class SupportVectors(Classifier):
    """Σ weight · exp(-sharpness · |window's parts - exemplar's parts|²) + bias.

    A linear machine, whose exemplars add up to one template, screens the windows first. Those that it
    scores under -1 keep that score, and the rest get the mean of both machines' scores.
    """

    template: np.ndarray
    constants: np.ndarray
    """The template's bias, the kernel machine's bias, and the sharpness."""

    @property
    def threshold(self) -> float:
        """About 0, but lower with few exemplars of the object: new objects then score far below those."""
        return _FEW_THRESHOLD / (1 + int((self.weights > 0).sum()) / _FEW)

    def scorer(self, measure: Measure) -> Scorer:
        parts = cast(PartMeasure, measure)
        support = parts.patch_vectors(self.exemplars)
        norms, blocks = _squared_lengths(support), pieces(support, _SUPPORT_AT_ONCE)
        template_bias, bias, sharpness = self.constants.tolist()
        weights = self.weights.astype(np.float32)

        def score(scene: np.ndarray, corners: np.ndarray) -> np.ndarray:
            scores = parts.project(scene, corners, self.template) + template_bias
            near = scores > _MARGIN
            if not near.any():
                return scores
            vectors = parts.vectors(scene, corners[near])
            # Few windows get this far, and reading the support is the cost: so the cores share that.
            products = np.hstack(thread_map(lambda block: vectors @ block.T, blocks))
            distances = _squared_distances(products, _squared_lengths(vectors), norms)
            likeness = np.exp(-sharpness * distances)
            scores[near] = np.maximum((scores[near] + likeness @ weights + bias) / 2, _MARGIN)
            return scores

        return score

    def windows_at_once(self, measure: Measure) -> int:
        return 4096

    def field_shapes(self, measure: Measure) -> dict[str, tuple[int, ...]]:
        parts = cast(PartMeasure, measure)
        length = len(parts.centres) * parts.depth
        return {**super().field_shapes(measure), "template": (length,), "constants": (3,)}


class _Examples(NamedTuple):
    patches: np.ndarray
    vectors: np.ndarray
    truth: np.ndarray
    products: np.ndarray  # of each two vectors: most of the training time, so made only once

    @classmethod
    def of(cls, patches: np.ndarray, vectors: np.ndarray, truth: np.ndarray) -> "_Examples":
        return cls(patches, vectors, truth, vectors @ vectors.T)

    def joined(self, new: "_Examples") -> "_Examples":
        across = new.vectors @ self.vectors.T
        return _Examples(
            np.concatenate([self.patches, new.patches]),
            np.concatenate([self.vectors, new.vectors]),
            np.concatenate([self.truth, new.truth]),
            np.block([[self.products, across.T], [across, new.products]]),
        )


def train_svm(
    measure: Measure, positives: np.ndarray, negatives: np.ndarray, progress: Progress | None
) -> SupportVectors:
    """Fit both machines, to patches in grey levels and to hard negatives made from them."""
    parts = cast(PartMeasure, measure)
    if parts.parameters.mirror:
        positives, negatives = (np.concatenate([p, p[:, :, ::-1]]) for p in (positives, negatives))
    patches = np.concatenate([positives, negatives])
    truth = np.repeat([1, -1], [len(positives), len(negatives)])
    examples = _hardest(patches, parts.patch_vectors(patches, portion(progress, 0, 0.2)), truth)
    sheets = _background_sheets(negatives, _MOST_SHEET_VALUES // parts.depth)
    codes = thread_map(parts.encode, sheets, portion(progress, 0.2, 0.4))
    for start, stop in itertools.pairwise(np.linspace(0.4, 0.9, _MINING_ROUNDS + 1)):
        mined = _false_alarms(parts, sheets, codes, _fit_template(examples), portion(progress, start, stop))
        if len(mined):
            # Described alone, as the positives are: else their surroundings would give them away.
            vectors = parts.patch_vectors(mined, portion(progress, stop, stop))
            examples = examples.joined(_Examples.of(mined, vectors, np.full(len(mined), -1)))
    template, template_bias = _fit_template(examples)
    report(progress, 0.95)
    norms = _squared_lengths(examples.vectors)
    distances = _squared_distances(examples.products, norms, norms)
    sharpness = _KERNEL_SHARPNESS / float(distances.mean())
    support, weights, bias = _fit(np.exp(-sharpness * distances), examples.truth, _KERNEL_COST)
    report(progress, 1)
    return SupportVectors(
        examples.patches[support], weights, template, np.array([template_bias, bias, sharpness])
    )


def _squared_lengths(vectors: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", vectors, vectors)


def _squared_distances(products: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """From the dot products of two sets of vectors, and each set's squared lengths."""
    distances = -2 * products
    distances += first[:, None]
    distances += second
    return distances


def _fit(kernel: np.ndarray, truth: np.ndarray, cost: float) -> tuple[np.ndarray, np.ndarray, float]:
    """The support vectors' indices, strongest first, with their signed weights, and the bias."""
    from sklearn.svm import SVC

    machine = SVC(kernel="precomputed", C=cost).fit(kernel, truth)
    order = np.argsort(-np.abs(machine.dual_coef_[0]), kind="stable")
    return machine.support_[order], machine.dual_coef_[0, order], float(machine.intercept_[0])


def _fit_template(examples: _Examples) -> tuple[np.ndarray, float]:
    products = examples.products
    mean_distance = 2 * float(products.diagonal().mean() - products.mean())
    if mean_distance < 1e-4:
        raise ValueError("The positive and the negative patches have the same structure.")
    support, weights, bias = _fit(products, examples.truth, _LINEAR_COST / mean_distance)
    return (weights @ examples.vectors[support]).astype(np.float32), bias


def _hardest(patches: np.ndarray, vectors: np.ndarray, truth: np.ndarray) -> _Examples:
    """Of very many examples, those that a template fitted to a sample gets least right, from both classes."""
    if len(truth) <= _MOST_EXAMPLES:
        return _Examples.of(patches, vectors, truth)

    def chosen(indices: list[np.ndarray]) -> _Examples:
        return _Examples.of(*(array[np.concatenate(indices)] for array in (patches, vectors, truth)))

    classes, half = [np.flatnonzero(truth == side) for side in (1, -1)], _MOST_EXAMPLES // 2
    template, bias = _fit_template(chosen([c[:: -(-len(c) // half)] for c in classes]))
    margins = truth * (vectors @ template + bias)
    return chosen([c[np.argsort(margins[c])[:half]] for c in classes])


def _background_sheets(negatives: np.ndarray, most_pixels: int) -> list[np.ndarray]:
    """Mosaics of the negatives, upright and upside down. Each window in them is a new negative."""
    tiles = np.concatenate([negatives, negatives[:, ::-1]])
    height, width, channels = tiles.shape[1:]
    per_sheet = _SHEET_SIDE**2
    count = -(-min(len(tiles), most_pixels // (height * width)) // per_sheet)
    order = np.resize(np.random.default_rng(0).permutation(len(tiles)), (count, _SHEET_SIDE, _SHEET_SIDE))
    return list(
        tiles[order].swapaxes(2, 3).reshape(count, _SHEET_SIDE * height, _SHEET_SIDE * width, channels)
    )


def _false_alarms(
    parts: PartMeasure,
    sheets: list[np.ndarray],
    codes: list[np.ndarray],
    machine: tuple[np.ndarray, float],
    progress: Progress | None,
) -> np.ndarray:
    """The windows of the sheets that the template and its bias score highest."""
    (template, bias), (height, width) = machine, parts.shape
    grid = np.ones((sheets[0].shape[0] - height + 1, sheets[0].shape[1] - width + 1), bool)
    corners = np.argwhere(grid)

    def find(sheet: int) -> list[tuple[float, int, int, int]]:
        scores = parts.project(codes[sheet], corners, template).reshape(grid.shape) + bias
        places = peaks(scores)
        return [(scores[r, c], sheet, r, c) for r, c in places[scores[*places.T] > _MARGIN].tolist()]

    with serial_blas():
        alarms = sorted(itertools.chain(*thread_map(find, range(len(sheets)), progress)), reverse=True)
    return np.array([sheets[n][r : r + height, c : c + width] for _, n, r, c in alarms[:_MINED_PER_ROUND]])
