"""A support vector machine over part-wise similarity, hardened on windows that fool it."""

import itertools
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

import numpy as np

from ..common.progress import Progress, portion, report
from ..common.threads import thread_map
from .boxes import peaks
from .classifiers import Classifier, Scorer
from .measure import Measure, as_scene, pieces
from .parts import PartMeasure

# Chosen by cross-validation on UIUC's training patches. Both act on distances in units of their mean.
_LINEAR_COST, _KERNEL_COST, _KERNEL_SHARPNESS = 2.0, 3.0, 2.0
_MINING_ROUNDS, _MINED_PER_ROUND = 2, 600
_SHEET_SIDE, _MOST_SHEET_VALUES = 8, 2**26
_MOST_EXAMPLES = 4000  # bounds the table of all pairs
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
        support = _described(parts, self.exemplars, None)
        template_bias, bias, sharpness = self.constants.tolist()
        weights = self.weights.astype(np.float32)

        def score(scene: np.ndarray, corners: np.ndarray) -> np.ndarray:
            scores = parts.project(scene, corners, self.template) + template_bias
            near = scores > _MARGIN
            likeness = np.exp(-sharpness * _squared_distances(parts.vectors(scene, corners[near]), support))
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

    def take(self, indices: Any) -> "_Examples":
        return _Examples(*(array[indices] for array in self))


def train_svm(
    measure: Measure, positives: np.ndarray, negatives: np.ndarray, progress: Progress | None
) -> SupportVectors:
    """Fit both machines, to patches in grey levels and to hard negatives made from them."""
    parts = cast(PartMeasure, measure)
    if parts.parameters.mirror:
        positives, negatives = (np.concatenate([p, p[:, :, ::-1]]) for p in (positives, negatives))
    patches = np.concatenate([positives, negatives])
    truth = np.repeat([1, -1], [len(positives), len(negatives)])
    examples = _hardest(_Examples(patches, _described(parts, patches, portion(progress, 0, 0.2)), truth))
    sheets = _background_sheets(negatives, _MOST_SHEET_VALUES // parts.depth)
    codes = thread_map(parts.encode, sheets, portion(progress, 0.2, 0.4))
    for start, stop in itertools.pairwise(np.linspace(0.4, 0.9, _MINING_ROUNDS + 1)):
        mined = _false_alarms(parts, sheets, codes, _fit_template(examples), portion(progress, start, stop))
        if len(mined):
            # Described alone, as the positives are: else their surroundings would give them away.
            new = mined, _described(parts, mined, portion(progress, stop, stop)), np.full(len(mined), -1)
            examples = _Examples(*map(np.concatenate, zip(examples, new, strict=True)))
    template, template_bias = _fit_template(examples)
    report(progress, 0.95)
    distances = _squared_distances(examples.vectors, examples.vectors)
    sharpness = _KERNEL_SHARPNESS / float(distances.mean())
    support, weights, bias = _fit(np.exp(-sharpness * distances), examples.truth, _KERNEL_COST)
    report(progress, 1)
    return SupportVectors(
        examples.patches[support], weights, template, np.array([template_bias, bias, sharpness])
    )


def _described(parts: PartMeasure, patches: np.ndarray, progress: Progress | None) -> np.ndarray:
    batches = pieces(patches, max(1, 32_000 // patches[0, ..., 0].size))
    return np.concatenate(
        thread_map(lambda b: parts.vectors(*as_scene(parts.encode_patches(b))), batches, progress)
    )


def _squared_distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    distances = first @ second.T
    distances *= -2
    distances += np.einsum("ij,ij->i", first, first)[:, None]
    distances += np.einsum("ij,ij->i", second, second)
    return distances


def _fit(kernel: np.ndarray, truth: np.ndarray, cost: float) -> tuple[np.ndarray, np.ndarray, float]:
    """The support vectors' indices, strongest first, with their signed weights, and the bias."""
    from sklearn.svm import SVC

    machine = SVC(kernel="precomputed", C=cost).fit(kernel, truth)
    order = np.argsort(-np.abs(machine.dual_coef_[0]), kind="stable")
    return machine.support_[order], machine.dual_coef_[0, order], float(machine.intercept_[0])


def _fit_template(examples: _Examples) -> tuple[np.ndarray, float]:
    products = examples.vectors @ examples.vectors.T
    mean_distance = 2 * float(products.diagonal().mean() - products.mean())
    if mean_distance < 1e-4:
        raise ValueError("The positive and the negative patches have the same structure.")
    support, weights, bias = _fit(products, examples.truth, _LINEAR_COST / mean_distance)
    return (weights @ examples.vectors[support]).astype(np.float32), bias


def _hardest(examples: _Examples) -> _Examples:
    """Of very many examples, those that a template fitted to a sample gets least right, from both classes."""
    if len(examples.truth) <= _MOST_EXAMPLES:
        return examples
    classes, half = [np.flatnonzero(examples.truth == side) for side in (1, -1)], _MOST_EXAMPLES // 2
    template, bias = _fit_template(examples.take(np.concatenate([c[:: -(-len(c) // half)] for c in classes])))
    margins = examples.truth * (examples.vectors @ template + bias)
    return examples.take(np.concatenate([c[np.argsort(margins[c])[:half]] for c in classes]))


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
        return [(scores[r, c], sheet, r, c) for r, c in peaks(scores).tolist() if scores[r, c] > _MARGIN]

    alarms = sorted(itertools.chain(*thread_map(find, range(len(sheets)), progress)), reverse=True)
    return np.array([sheets[n][r : r + height, c : c + width] for _, n, r, c in alarms[:_MINED_PER_ROUND]])
