"""Fit the networks of `segment` on the training split of BSDS500.

    python -m tools.fit_segmenter BSDS500 segmatch_gui/merge/pipeline/weights.npz --overwrite

With --hold-out, every third image is left out, for `tools.ablate_segmenter` to score.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.special import logit

from segmatch_gui.io import check_new, new_file, read_image, read_labelings
from segmatch_gui.merge.pipeline.cascade import EARLY, LATE, coarsen, rounds, stakes
from segmatch_gui.merge.pipeline.graph import AREA
from segmatch_gui.merge.pipeline.network import Model
from segmatch_gui.merge.pipeline.pairs import STRENGTH_FEATURE
from segmatch_gui.merge.pipeline.survey import Survey

from .examples import Truth, variants
from .perceptron import fit_network

HOLD_OUT = 3
LATE_NETWORKS = 3


def training_photographs(folder):
    """The paths of each training image and of its labelings."""
    images = sorted((folder / "images" / "train").glob("*.jpg"))
    if not images:
        raise SystemExit(f"{folder} has no images/train/*.jpg.")
    return [(image, folder / "groundTruth" / "train" / f"{image.stem}.mat") for image in images]


def fit(photographs):
    """Fit each network on the states that the ones before it lead to."""
    random = np.random.default_rng(0)
    surveys, truths = [], []
    for image, labelings in photographs:
        for colours, references in variants(read_image(image), read_labelings(labelings), random):
            if survey := Survey.of(colours):
                truths.append(Truth.of(survey.regions, references))
                surveys.append(replace(survey, regions=None, features=survey.features.astype(np.float16)))
    print(f"Surveyed {len(surveys)} pictures.", flush=True)
    arcs = fit_network(
        np.concatenate([survey.features for survey in surveys]),
        np.concatenate([t.apartness(s.arcs.pairs) for s, t in zip(surveys, truths, strict=True)]),
        np.concatenate([survey.arcs.lengths for survey in surveys]),
        hidden=(64, 24),
        steps=10_000,
        noise=0.2,
    )
    cases = [(survey.graph(arcs), truth) for survey, truth in zip(surveys, truths, strict=True)]
    del surveys, truths

    rows = sample_pairs(cases[::2], mean_strength, EARLY, 400, random)
    early = fit_network(*joined(rows), hidden=(32, 16), steps=3000, noise=0.2)
    for index, (graph, truth) in enumerate(cases):
        coarse, numbers = coarsen(graph, early)
        cases[index] = coarse, truth.merged(numbers)
    print("Fitted the networks for arcs and for small regions.", flush=True)

    # The late networks must judge the regions that their own mistakes make, so a draft leads the way.
    rows = sample_pairs(cases, mean_strength, LATE, 40, random)
    draft = fit_network(*joined(rows), hidden=(32, 16), steps=2500, decay=1, noise=0.3)
    table = joined(rows + sample_pairs(cases, draft, LATE, 60, random))
    late = [
        fit_network(*table, hidden=(48, 24), steps=5000, seed=seed, decay=0.5, noise=0.3)
        for seed in range(LATE_NETWORKS)
    ]
    return Model(arcs, early, tuple(late))


def mean_strength(features):
    """The judge that needs no fitting: the mean chance of a boundary along the border's arcs."""
    return logit(np.clip(features[:, STRENGTH_FEATURE], 1e-4, 1 - 1e-4))


def sample_pairs(cases, judge, schedule, per_round, random):
    """(features, apartness, weights) of about `per_round` pairs from each round of each picture."""
    rows = []
    for graph, truth in cases:
        for step in rounds(graph, judge, schedule):
            areas = step.graph.regions[:, AREA]
            # Large pairs decide the score, but are few: a root keeps them from being learnt by heart.
            weights = (stakes(areas[step.graph.pairs]) / areas.sum()) ** 0.45
            chances = np.minimum(per_round * weights / weights.sum(), 1)
            taken = random.random(len(chances)) < chances
            apartness = truth.apartness(step.graph.pairs[taken])
            rows.append((step.features[taken].astype(np.float16), apartness, (weights / chances)[taken]))
            truth = truth.merged(step.numbers)
    return rows


def joined(rows):
    return [np.concatenate(column) for column in zip(*rows, strict=True)]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("bsds", type=Path, help="the folder with images/train and groundTruth/train")
    parser.add_argument("output", type=Path, help="the .npz file to write")
    parser.add_argument("--hold-out", action="store_true", help="leave out every third image")
    parser.add_argument("--overwrite", action="store_true", help="replace the output if it exists")
    arguments = parser.parse_args()
    check_new(arguments.output, arguments.overwrite)
    photographs = training_photographs(arguments.bsds)
    if arguments.hold_out:
        del photographs[::HOLD_OUT]
    model = fit(photographs)
    with new_file(arguments.output, arguments.overwrite) as draft:
        model.save(draft)


if __name__ == "__main__":
    main()
