"""SMI, Bayesian similarity, merging and replay against their peers, on BSDS500 validation images."""

import subprocess
import sys
from functools import partial
from itertools import product

import higra
import numpy as np
from skimage import graph, metrics, segmentation
from skimage.color import rgb2gray

import segmatch_gui as sm

from .goals import Goal, note
from .pictures import IMAGES
from .timing import data_folder, race


def shifted_array_similarity(first, second, tuned, sigma=10, radius=5):
    """Bayesian similarity by a NumPy loop. Tuned, it works in float32 and weighs each pair only once."""
    dtype = np.float32 if tuned else np.float64
    first, second = (rgb2gray(image).astype(dtype) * 255 for image in (first, second))
    sums = np.ones((4, *first.shape), dtype)
    for offset in product(range(-radius, radius + 1), repeat=2):
        if 0 < np.hypot(*offset) <= radius and (offset > (0, 0) or not tuned):
            here, there = (
                tuple(slice(max(sign * step, 0), min(sign * step, 0) or None) for step in offset)
                for sign in (-1, 1)
            )
            a, b = (np.exp((image[here] - image[there]) ** 2 / (-2 * sigma**2)) for image in (first, second))
            for total, values in zip(sums, (a, b, a * b, 1), strict=True):
                total[here] += values
                if tuned:
                    total[there] += values
    a, b, joint = np.log(sums[3] / sums[:3]).mean(axis=(1, 2), dtype=float)
    return (a + b - joint) / joint


def average_linkage(image):
    grey = rgb2gray(image)
    grid = higra.get_4_adjacency_graph(grey.shape)
    return higra.binary_partition_tree_average_linkage(
        grid, higra.weight_graph(grid, grey, higra.WeightFunction.L1)
    )


def slic_and_merge(image):
    def pool(rag, source, target):
        node = rag.nodes[target]
        for total in ("total color", "pixel count"):
            node[total] += rag.nodes[source][total]
        node["mean color"] = node["total color"] / node["pixel count"]

    def distance(rag, source, target, other):
        return {"weight": np.linalg.norm(rag.nodes[target]["mean color"] - rag.nodes[other]["mean color"])}

    labels = segmentation.slic(image, n_segments=1500)
    return graph.merge_hierarchical(
        labels, graph.rag_mean_color(image, labels), 35, False, True, pool, distance
    )


def peak_megabytes(code):
    """The peak resident memory of a new process that runs `code`, interpreter and libraries included."""
    report = "; print(next(line for line in open('/proc/self/status') if 'VmHWM' in line).split()[1])"
    return (
        int(subprocess.check_output([sys.executable, "-c", f"import segmatch_gui as sm; {code}{report}"]))
        / 1e3
    )


def compare_on(data, name):
    path = data / f"BSDS500/images/val/{name}.jpg"
    image = sm.read_image(path)
    other = image[::-1].copy()
    a, b = sm.read_labelings(data / f"BSDS500/groundTruth/val/{name}.mat")[:2]

    def similarity():
        return sm.bayesian_similarity(sm.image_affinity(image), sm.image_affinity(other)).score

    def merge():
        return sm.greedy_merge(sm.image_affinity(image))

    def felzenszwalb():
        return segmentation.felzenszwalb(image)

    history = merge()
    race(
        f"{name}: SMI / variation_of_information",
        lambda: sm.smi(a, b),
        lambda: metrics.variation_of_information(a, b),
        8,
    )
    for peer, tuned, goal in (("NumPy loop", False, 10), ("tuned NumPy loop", True, 2)):
        loop = partial(shifted_array_similarity, image, other, tuned)
        np.testing.assert_allclose(similarity(), loop(), atol=1e-5)
        race(f"{name}: Bayesian similarity / {peer}", similarity, loop, goal)
    for goal, title, peer in (
        (Goal.HIGRA, "Higra", partial(average_linkage, image)),
        (Goal.SLIC, "SLIC and merge_hierarchical", partial(slic_and_merge, image)),
        (Goal.FELZENSZWALB, "felzenszwalb", felzenszwalb),
    ):
        note(goal, race(f"{name}: merging / {title}", merge, peer, goal.value[1]), f"image {name}")
    race(f"{name}: labels_at / felzenszwalb", lambda: history.labels_at(len(history)), felzenszwalb, 10)
    peak = peak_megabytes(f"sm.greedy_merge(sm.image_affinity(sm.read_image({str(path)!r})))")
    print(f"{name}: a process that merges peaks at {peak:.0f} MB")


def main():
    for name in IMAGES:
        compare_on(data_folder(), name)


if __name__ == "__main__":
    main()
