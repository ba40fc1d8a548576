"""AdaBoost over exemplars: each weak learner is one patch and a threshold on the similarity to it."""

from dataclasses import dataclass

import numpy as np

from ..common.jit import kernel
from ..common.progress import Progress, portion, report
from ..common.threads import thread_map
from .classifiers import Classifier, Scorer
from .measure import Measure, as_scene, pieces

MAX_BOOSTED_PATCHES = 8000  # every patch is compared with every other
_BLOCK = 27  # with their mirror images and the blank, this many exemplars fill seven vectors of the scan
_TIE_BREAK = 1e-3


@dataclass(frozen=True, eq=False)
class BoostedExemplars(Classifier):
    """The weighted vote, from -1 to 1, of exemplars in the order in which they were chosen.

    A positive exemplar votes "object" above its threshold, and a negative one below it. Equal votes are
    ranked by how far the similarities lie from their thresholds, which moves a score by under 0.001.
    """

    thresholds: np.ndarray
    positive_responses: np.ndarray
    """(positive training patches, exemplars) similarities."""
    negative_responses: np.ndarray

    @property
    def threshold(self) -> float:
        return 0.0

    def scorer(self, measure: Measure) -> Scorer:
        match = measure.matcher(measure.encode_patches(self.exemplars))

        def score(scene: np.ndarray, corners: np.ndarray) -> np.ndarray:
            margins = match(scene, corners) - self.thresholds
            return (np.where(margins > 0, 1, -1) + _TIE_BREAK * margins) @ self.weights / (1 + _TIE_BREAK)

        return score

    def field_shapes(self, measure: Measure) -> dict[str, tuple[int, ...]]:
        count = len(self.exemplars)
        responses = {
            n: (*getattr(self, n).shape[:1], count) for n in ("positive_responses", "negative_responses")
        }
        return {"weights": (count,), "thresholds": (count,), **responses}


def boost(
    measure: Measure, positives: np.ndarray, negatives: np.ndarray, progress: Progress | None
) -> BoostedExemplars:
    """Choose the exemplars, from patches in grey levels."""
    patches = np.concatenate([positives, negatives])
    if len(patches) > MAX_BOOSTED_PATCHES:
        raise ValueError(f"AdaBoost takes up to {MAX_BOOSTED_PATCHES:,} patches; got {len(patches):,}.")
    offered = measure.candidates(positives), measure.candidates(negatives)
    candidates, sides = np.concatenate(offered), np.repeat([1, -1], list(map(len, offered)))
    codes = measure.encode_patches(patches, portion(progress, 0, 0.2))
    exemplars = codes if offered[0] is positives else measure.encode_patches(candidates)
    responses = similarity_table(measure, exemplars, codes, portion(progress, 0.2, 0.9))
    truth = np.repeat([1, -1], [len(positives), len(negatives)])
    chosen, thresholds, votes = adaboost(
        responses, sides, truth, measure.parameters.learners, portion(progress, 0.9, 1)
    )
    weights = sides[chosen] * votes / votes.sum()
    return BoostedExemplars(
        candidates[chosen], weights, thresholds, *np.split(responses[chosen].T, [len(positives)])
    )


def similarity_table(
    measure: Measure, exemplars: np.ndarray, patches: np.ndarray, progress: Progress | None = None
) -> np.ndarray:
    """(exemplars, patches) similarities of stacked codes. If they are one array, half are mirrored over."""
    scene, corners = as_scene(patches)
    table = np.empty((len(exemplars), len(patches)), np.float32)
    symmetric = exemplars is patches
    for first in range(0, len(exemplars), _BLOCK):
        block, skipped = slice(first, first + _BLOCK), first if symmetric else 0
        match = measure.matcher(exemplars[block])
        shares = [1 - (1 - min(end / len(exemplars), 1)) ** (1 + symmetric) for end in (first, block.stop)]
        batches = pieces(corners[skipped:], min(measure.windows_at_once(_BLOCK), 128))
        rows = thread_map(lambda batch: match(scene, batch), batches, portion(progress, *shares))  # noqa: B023
        table[block, skipped:] = np.concatenate(rows).T
        if symmetric:
            table[block.stop :, block] = table[block, block.stop :].T
    return table


def adaboost(
    responses: np.ndarray, sides: np.ndarray, truth: np.ndarray, rounds: int, progress: Progress | None = None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Discrete AdaBoost: the chosen rows of `responses`, each at most once, with thresholds and votes.

    Parameters
    ----------
    responses : (learners, samples) array
    sides : (learners,) array
        The class, 1 or -1, that each learner answers above its threshold.
    truth : (samples,) array of 1 and -1
    """
    order = np.argsort(responses, axis=1).astype(np.int32)
    ranked = np.take_along_axis(responses, order, axis=1)
    weights = 0.5 / np.where(truth > 0, (truth > 0).sum(), (truth < 0).sum())
    chosen, thresholds, votes = list[int](), [], []
    for done in range(min(rounds, len(responses))):
        errors, cuts = _best_cuts(ranked, order, sides, weights * truth)
        errors[chosen] = np.inf
        best = int(errors.argmin())
        if errors[best] >= 0.5 - 1e-9:
            break
        chosen.append(best)
        thresholds.append(ranked[best, cuts[best] : cuts[best] + 2].mean(dtype=np.float64))
        error = max(errors[best], 0.25 / len(truth))  # a faultless learner's vote stays finite
        votes.append(np.log((1 - error) / error) / 2)
        answers = np.where(responses[best] > thresholds[-1], sides[best], -sides[best])
        weights = weights * np.exp(-votes[-1] * truth * answers)
        weights /= weights.sum()
        report(progress, (done + 1) / rounds)
    if not chosen:
        raise ValueError("No exemplar tells the positive patches from the negative ones.")
    return np.array(chosen), np.array(thresholds), np.array(votes)


@kernel
def _best_cuts(
    ranked: np.ndarray, order: np.ndarray, sides: np.ndarray, signed_weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each learner's least weighted error, and the rank after which its threshold then lies."""
    errors, cuts = np.full(len(ranked), np.inf), np.zeros(len(ranked), np.int64)
    balance = signed_weights.sum()
    for learner, side in enumerate(sides):
        error = (1 - side * balance) / 2  # with every sample above the threshold
        for rank in range(ranked.shape[1] - 1):
            error += side * signed_weights[order[learner, rank]]
            if error < errors[learner] and ranked[learner, rank] < ranked[learner, rank + 1]:
                errors[learner], cuts[learner] = error, rank
    return errors, cuts
