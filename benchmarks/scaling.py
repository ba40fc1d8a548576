"""How each engine call's time grows with the pixels, on textured, noisy and flat pictures."""

from collections import defaultdict
from functools import partial

import numpy as np

import segmatch_gui as sm
from segmatch_gui.affinity.parameters import CUES
from segmatch_gui.oversegment.parameters import METHODS

from .engine import peak_megabytes
from .goals import Goal, note
from .pictures import KINDS, SHAPES, photograph, picture
from .timing import data_folder, seconds


def similarity(image, radius):
    return sm.bayesian_similarity(*(sm.image_affinity(each, radius=radius) for each in (image, image[::-1])))


def jobs(image, detector):
    """Each call by its title. They are run in this order, so a job may use an earlier one's result."""
    latest = {}

    def merge(radius):
        latest.clear()
        latest["history"] = sm.greedy_merge(sm.image_affinity(image, radius=radius))

    for radius in (2, 5, 15):
        yield f"Bayesian similarity, D = {radius}", partial(similarity, image, radius)
    for radius in (2, 5, 15):
        yield f"`greedy_merge`, D = {radius}", partial(merge, radius)
    history = latest.pop("history")
    yield "`labels_at`", partial(history.labels_at, len(history) // 2)
    yield "`lifetimes`", history.lifetimes
    del history
    for cue in CUES:
        yield f"`image_affinity`, {cue}", partial(sm.image_affinity, image, cue=cue)
    levels = image // 64, image[::-1] // 64
    yield "`smi`", partial(sm.smi, *levels)
    yield "`joint_structure`", partial(sm.joint_structure, *levels)
    yield "`segment`", partial(sm.segment, image)
    for method in METHODS:
        yield f"`oversegment`, {method}", partial(sm.oversegment, image, method)
    labels = sm.oversegment(image)
    references = [np.roll(labels, 3, axis=1)]
    yield "`region_scores`", partial(sm.region_scores, labels, references)
    yield "`boundary_scores`", partial(sm.boundary_scores, labels, references)
    yield "`pair_descriptors`", partial(sm.pair_descriptors, image, labels)
    yield "`detect`", partial(detector.detect, image)


def growth(times):
    """The time for ten times the pixels, by a fit that leaves out the smallest size, which flatters it."""
    return 10 ** np.polyfit(np.log10(np.prod(SHAPES, axis=1)[1:]), np.log10(times[1:]), 1)[0]


def main():
    data = data_folder()
    photo, times = photograph(data)[..., 1], defaultdict(lambda: defaultdict(list))
    detector = sm.train_detector([photo[150:190, 150:250]])
    for kind in KINDS:
        for shape in SHAPES:
            image = picture(kind, shape, photo)
            for title, job in jobs(image, detector):
                # The smaller sizes have warmed everything up for the long runs.
                times[title][kind].append(seconds(job, budget=0.5, once_from=2))
    print("| call |", " | ".join([*(f"{h}×{w}" for h, w in SHAPES), *KINDS]), "|")
    for title, by_kind in times.items():
        cells = [f"{t * 1e3:,.1f} ms" if t < 1 else f"{t:.1f} s" for t in by_kind["textured"]]
        cells += [f"{note(Goal.GROWTH, growth(t), f'{title}, {kind}'):.1f}×" for kind, t in by_kind.items()]
        print(f"| {title} |", " | ".join(cells), "|")
    large = f"p.tiled(p.photograph(p.Path({str(data)!r})), p.SHAPES[-1])"
    peak = peak_megabytes(
        f"import benchmarks.pictures as p; sm.greedy_merge(sm.image_affinity({large})).labels"
    )
    print(f"A process that merges 4000×6000 peaks at {note(Goal.MEMORY, peak / 1e3, 'D = 5'):.2f} GB")


if __name__ == "__main__":
    main()
