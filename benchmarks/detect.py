"""The speed of detection, beside the paper's method as batched NumPy matrix products, and beside HOG."""

import numpy as np
from skimage.color import rgb2gray

import segmatch_gui as sm
from segmatch_gui.detect.parameters import SearchParameters
from segmatch_gui.detect.search import ScoreMap, Search

from .detect_accuracy import hog_detections
from .detect_sets import PAPER_UIUC, Task, uiuc
from .timing import data_folder, race

STRIDE = 2  # for both sides: 4 image pixels, as for HOG. At 1, NumPy takes several minutes a run
OFFSETS = [(y, x) for y in range(-5, 6) for x in range(-5, 6) if y * y + x * x <= 25]
BATCH = 128


def discs(images: np.ndarray) -> np.ndarray:
    """(..., H, W, 81): each pixel's affinities at 2σ² = 1000, and 0 beyond the border."""
    height, width = images.shape[-2:]
    padded = np.pad(images, [(0, 0)] * (images.ndim - 2) + [(5, 5)] * 2, constant_values=np.inf)
    shifted = [padded[..., 5 + y : 5 + y + height, 5 + x : 5 + x + width] for y, x in OFFSETS]
    return np.exp((np.stack(shifted, axis=-1) - images[..., None]) ** 2 / -1000)


class MatrixMatcher:
    """Bayesian similarity with exemplars and their mirror images: one matrix product for each pixel."""

    def __init__(self, exemplars: np.ndarray) -> None:
        self.shape = exemplars.shape[1:]
        codes = discs(np.concatenate([np.zeros_like(exemplars[:1]), exemplars, exemplars[:, :, ::-1]]))
        self.bank = np.ascontiguousarray(codes.reshape(len(codes), -1, len(OFFSETS)).transpose(1, 2, 0))
        self.logs = np.log(self.bank.sum(axis=1)).mean(axis=0)

    def __call__(self, scene: np.ndarray, corners: np.ndarray) -> np.ndarray:
        pixels = np.argwhere(np.ones(self.shape)) @ [scene.shape[1], 1]
        starts, flat = corners @ [scene.shape[1], 1], scene.reshape(-1, len(OFFSETS))
        logs = []
        for batch in np.array_split(starts, -(-len(starts) // BATCH)):
            sizes = flat.take(pixels[:, None] + batch, axis=0) @ self.bank
            logs.append(np.log(sizes, out=sizes).mean(axis=0))
        window, joint = np.hsplit(self.logs[0] - np.concatenate(logs), [1])
        return np.maximum(*np.hsplit((window + self.logs[0] - self.logs[1:]) / joint - 1, 2))


def halved(image: np.ndarray) -> np.ndarray:
    height, width = (side // 2 for side in image.shape)
    return image[: 2 * height, : 2 * width].reshape(height, 2, width, 2).mean(axis=(1, 3), dtype=np.float32)


def numpy_boost(table: np.ndarray, truth: np.ndarray) -> tuple[list[int], np.ndarray, np.ndarray]:
    """The exemplars, thresholds and signed votes of 25 rounds."""
    order = np.argsort(table, axis=1)
    weights, chosen, thresholds, votes = np.full(len(truth), 1 / len(truth)), [], [], []
    for _ in range(25):
        signed = weights * truth
        errors = 0.5 + truth[:, None] * (signed[order].cumsum(axis=1)[:, :-1] - signed.sum() / 2)
        errors[chosen] = 1
        best, cut = np.unravel_index(errors.argmin(), errors.shape)
        chosen.append(best)
        thresholds.append(table[best, order[best, cut : cut + 2]].mean())
        votes.append(truth[best] * np.log(1 / errors[best, cut] - 1) / 2)
        weights *= np.exp(-votes[-1] * truth * np.sign(table[best] - thresholds[-1]))
        weights /= weights.sum()
    return chosen, np.array(thresholds), np.array(votes)


def numpy_detections(task: Task) -> list[np.ndarray]:
    patches = np.stack([halved(patch) for patch in task.positives + task.negatives])
    truth = np.repeat([1, -1], [len(task.positives), len(task.negatives)])
    corners = np.outer(np.arange(len(patches)), [20, 0])
    table = MatrixMatcher(patches)(np.concatenate(discs(patches)), corners)
    chosen, thresholds, votes = numpy_boost(table, truth)
    match, detections = MatrixMatcher(patches[chosen]), []
    for image in task.images:
        scene = np.pad(halved(image), ((4, 4), (10, 10)), "edge")
        grid = (np.array(scene.shape) - (20, 50)) // STRIDE + 1
        scores = np.sign(match(discs(scene), np.argwhere(np.ones(grid)) * STRIDE) - thresholds) @ votes
        placed = ScoreMap(
            scores.reshape(grid), np.array([-8, -20]), np.full(2, 2 * STRIDE), np.array([40, 100])
        )
        detections.append(Search.of([placed], image.shape, SearchParameters()).boxes)
    return detections


def our_detections(task: Task, **settings: object) -> list[np.ndarray]:
    detector = sm.train_detector(task.positives, task.negatives, **settings)
    return [detector.detect(image, stride=STRIDE) for image in task.images]


def main() -> None:
    data = data_folder()
    task, recalls = uiuc(data), {}
    race(
        "UIUC, training and testing with the paper's settings / batched NumPy",
        lambda: recalls.update(paper=task.recall(our_detections(task, **PAPER_UIUC))),
        lambda: recalls.update(NumPy=task.recall(numpy_detections(task))),
        goal=5,
    )
    race(
        "UIUC, training and testing with the default detector / HOG and a linear SVM",
        lambda: recalls.update(default=task.recall(our_detections(task))),
        lambda: recalls.update(HOG=task.recall(hog_detections(task))),
        goal=2,
    )
    photo = 255 * rgb2gray(sm.read_image(next((data / "BSDS500").rglob("92059.jpg")))).astype(np.float32)
    exemplar = photo[120:160, 180:280]
    race(
        "One exemplar's Bayesian heat map, 321×481 / batched NumPy",
        lambda: sm.train_detector([exemplar], measure="bayesian").search(photo, stride=STRIDE, overhang=0),
        lambda: MatrixMatcher(halved(exemplar)[None])(
            discs(halved(photo)), np.argwhere(np.ones((141, 191))[::STRIDE, ::STRIDE]) * STRIDE
        ),
    )
    print("Recall at equal error in these races:", recalls)


if __name__ == "__main__":
    main()
