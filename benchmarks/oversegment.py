"""Time the segmenters and the scores beside their peers, and check the segment counts on BSDS500 val."""

import higra
import numpy as np
from scipy import spatial
from scipy.sparse import csgraph
from skimage import color, filters, graph, metrics, morphology, segmentation

import segmatch_gui as sm
from segmatch_gui.io.bsds import find_cases
from segmatch_gui.measures import boundary_scores
from segmatch_gui.measures.boundaries import TOLERANCE
from segmatch_gui.oversegment import METHODS, scale_counts, watershed_hierarchy, watershed_scales

from .timing import data_folder, race, seconds

COUNT = 600


def relief(image: np.ndarray) -> np.ndarray:
    return filters.sobel(color.rgb2gray(image))


def scikit_image_scales(image: np.ndarray) -> list[np.ndarray]:
    gradient = relief(image)
    return [segmentation.watershed(gradient, markers=count) for count in scale_counts(COUNT)]


def higra_scales(image: np.ndarray) -> list[np.ndarray]:
    grid = higra.get_4_adjacency_graph(image.shape[:2])
    weights = higra.weight_graph(grid, relief(image), higra.WeightFunction.mean)
    tree, altitudes = higra.watershed_hierarchy_by_volume(grid, weights)
    explorer = higra.HorizontalCutExplorer(tree, altitudes)
    return [
        explorer.horizontal_cut_from_num_regions(n).labelisation_leaves(tree) for n in scale_counts(COUNT)
    ]


def scikit_image_cuts(image: np.ndarray) -> np.ndarray:
    nodes = segmentation.slic(image, n_segments=400, compactness=30)
    return graph.cut_normalized(nodes, graph.rag_mean_color(image, nodes, mode="similarity"), rng=0)


def scikit_image_scores(labels: np.ndarray, refs: list[np.ndarray]) -> list[object]:
    return [
        (metrics.variation_of_information(ref, labels), metrics.adapted_rand_error(ref, labels))
        for ref in refs
    ]


def scipy_matching(labels: np.ndarray, refs: list[np.ndarray]) -> list[np.ndarray]:
    ours, *theirs = (
        spatial.KDTree(np.argwhere(morphology.thin(segmentation.find_boundaries(each))))
        for each in [labels, *refs]
    )
    reach = TOLERANCE * np.hypot(*labels.shape)
    return [
        csgraph.maximum_bipartite_matching(ours.sparse_distance_matrix(tree, reach).tocsr())
        for tree in theirs
    ]


def main() -> None:
    cases = find_cases(data_folder() / "BSDS500", "val").cases
    image, refs = sm.read_image(cases[0].source), sm.read_labelings(cases[0].truth)
    labels = sm.oversegment(image, n_segments=30)
    print("| job | SegMatch | peer | ratio | goal |\n| --- | --- | --- | --- | --- |")
    for title, ours, peer in [
        (
            "four watershed scales; scikit-image",
            lambda: watershed_scales(image),
            lambda: scikit_image_scales(image),
        ),
        ("four watershed scales; Higra", lambda: watershed_scales(image), lambda: higra_scales(image)),
        (
            "normalized cuts; scikit-image",
            lambda: sm.oversegment(image, "ncut", 30),
            lambda: scikit_image_cuts(image),
        ),
        (
            "region scores; scikit-image",
            lambda: sm.region_scores(labels, refs),
            lambda: scikit_image_scores(labels, refs),
        ),
        (
            "boundary scores; SciPy",
            lambda: boundary_scores(labels, refs),
            lambda: scipy_matching(labels, refs),
        ),
    ]:
        race(title, ours, peer, goal=2)
    hierarchy = watershed_hierarchy(image)
    print(f"\nAnother cut of a watershed hierarchy: {seconds(lambda: hierarchy.cut(COUNT)) * 1e3:.2f} ms\n")

    images = [sm.read_image(case.source) for case in cases[::10]]
    print(f"| method | {COUNT} segments | count given over count asked, 20 to 3,000 |\n| --- | --- | --- |")
    for method, title in METHODS.items():
        shares = [
            sm.oversegment(each, method, n).max() / n for each in images for n in (20, 100, COUNT, 3000)
        ]
        time = seconds(lambda method=method: sm.oversegment(image, method, COUNT))
        print(f"| {title} | {time * 1e3:,.0f} ms | {min(shares):.0%} to {max(shares):.0%} |", flush=True)


if __name__ == "__main__":
    main()
