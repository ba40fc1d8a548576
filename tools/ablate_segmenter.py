"""Score each step of `segment` on the training images that a fit with --hold-out has not seen.

python -m tools.ablate_segmenter BSDS500 held-out.npz
"""

import argparse
from collections import defaultdict
from dataclasses import astuple
from pathlib import Path

import numpy as np

from segmatch_gui import read_image, read_labelings, region_scores
from segmatch_gui.merge.pipeline.cascade import coarsen, learnt_tree
from segmatch_gui.merge.pipeline.consensus import consensus
from segmatch_gui.merge.pipeline.hierarchy import DetailHierarchy
from segmatch_gui.merge.pipeline.network import Model
from segmatch_gui.merge.pipeline.refine import refine
from segmatch_gui.merge.pipeline.survey import Survey
from segmatch_gui.oversegment.colours import colours_of
from segmatch_gui.oversegment.watershed import basin_hierarchy

from .fit_segmenter import HOLD_OUT, mean_strength, training_photographs

DETAILS = np.linspace(0.3, 0.8, 11)
COUNTS = (2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)


def steps(colours, model):
    """The labelings at each setting, after each step."""
    watershed = basin_hierarchy(colours)
    yield "watershed alone", map(watershed.cut, COUNTS)
    survey = Survey.of(colours)
    graph, numbers = coarsen(survey.graph(model.arcs), model.early)
    regions = numbers[survey.regions]
    yield (
        "mean chance of the arcs",
        map(DetailHierarchy(regions, learnt_tree(graph, mean_strength)).cut, DETAILS + 0.15),
    )
    trees = [learnt_tree(graph, network) for network in model.late]
    yield "one network for regions", map(DetailHierarchy(regions, trees[0]).cut, DETAILS)
    rough = DetailHierarchy(regions, consensus(regions, trees))
    yield "greedy merging on the mean of all", map(rough.cut, DETAILS)
    yield "refined", map(refine(rough, colours, colours).cut, DETAILS)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("bsds", type=Path, help="the folder with images/train and groundTruth/train")
    parser.add_argument("weights", type=Path, help="what `fit_segmenter --hold-out` wrote")
    arguments = parser.parse_args()
    model, scores, weights = Model.load(arguments.weights), defaultdict(list), []
    for image, labelings in training_photographs(arguments.bsds)[::HOLD_OUT]:
        refs = read_labelings(labelings)
        weights.append(len(refs))
        for name, cuts in steps(colours_of(read_image(image), None, None, None), model):
            scores[name].append([astuple(region_scores(labels, refs)) for labels in cuts])
    print("| step | covering | Rand index | variation of information |")
    for name, table in scores.items():
        covering, means = np.average(table, axis=0, weights=weights)[:, 0], np.mean(table, axis=0)
        print(f"| {name} | {covering.max():.3f} | {means[:, 1].max():.3f} | {means[:, 2].min():.2f} |")
    print("\nThe last step, by detail:")
    for detail, covered, (_, rand, variation, _) in zip(DETAILS, covering, means, strict=True):
        print(f"| {detail:.2f} | {covered:.3f} | {rand:.3f} | {variation:.2f} |")


if __name__ == "__main__":
    main()
