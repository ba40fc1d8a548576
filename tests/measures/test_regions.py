import json
from dataclasses import astuple
from itertools import combinations

import numpy as np
import pytest
from skimage.metrics import variation_of_information

import segmatch_gui as sm
from segmatch_gui.measures import region_ceiling, segmentation_errors


def labelings(seed, count):
    rng = np.random.default_rng(seed)
    return [rng.integers(0, rng.integers(1, 7), (5, 8)) for _ in range(count)]


def by_definition(a, b):
    covering = sum(
        (b == j).mean() * max(((a == i) & (b == j)).sum() / ((a == i) | (b == j)).sum() for i in np.unique(a))
        for j in np.unique(b)
    )
    rand = np.mean(
        [(a.flat[m] == a.flat[n]) == (b.flat[m] == b.flat[n]) for m, n in combinations(range(a.size), 2)]
    )
    return covering, rand, variation_of_information(a, b).sum(), sm.smi(a, b).score


@pytest.mark.parametrize("seed", range(8))
def test_scores_follow_their_definitions_whatever_the_label_values(seed):
    labels, *refs = labelings(seed, 4)
    expected = np.mean([by_definition(labels, ref) for ref in refs], axis=0)
    scores = sm.region_scores((labels - 3) * 2**60, iter(refs))
    assert astuple(scores) == pytest.approx(expected, abs=1e-12)


def test_scores_match_an_independent_implementation(data):
    [case] = json.loads((data.parent / "expected.json").read_text())["region_scores"]
    [labels], refs = (
        sm.read_labelings(data / case.pop("labels")),
        sm.read_labelings(data / case.pop("references")),
    )
    scores = sm.region_scores(labels, refs)
    assert {name: getattr(scores, name) for name in case} == pytest.approx(case, abs=1e-6)


@pytest.mark.parametrize("labels", [np.ones((1, 1), int), np.arange(24).reshape(2, 3, 4) // 5])
def test_a_labeling_matches_itself(labels):
    assert astuple(sm.region_scores(labels, labels)) == pytest.approx((1, 1, 0, 1))


def test_ignored_pixels_are_dropped():
    labels, ref = labelings(3, 2)
    ref[:2] = 255
    assert sm.region_scores(labels, [ref], ignore=255) == sm.region_scores(labels[2:], [ref[2:]])
    errors = segmentation_errors(labels, [ref], ignore=255)
    assert not errors.over[:2].any()
    np.testing.assert_array_equal(errors.under[2:], segmentation_errors(labels[2:], [ref[2:]]).under)


@pytest.mark.parametrize("seed", range(4))
def test_error_maps_follow_their_definitions(seed):
    labels, *refs = labelings(seed, 3)
    errors = segmentation_errors(labels, refs)
    for pixel in np.ndindex(labels.shape):
        segment, regions = labels == labels[pixel], [ref == ref[pixel] for ref in refs]
        assert errors.over[pixel] == pytest.approx(np.mean([(~segment[region]).mean() for region in regions]))
        assert errors.under[pixel] == pytest.approx(
            np.mean([(~region[segment]).mean() for region in regions])
        )


def test_ceiling_is_the_mean_over_pairs_of_different_people():
    refs = labelings(5, 3)
    expected = np.mean([by_definition(a, b) for a in refs for b in refs if a is not b], axis=0)
    assert astuple(region_ceiling(refs)) == pytest.approx(expected)
    with pytest.raises(ValueError, match="at least two labelings; got 1"):
        region_ceiling(refs[:1])


@pytest.mark.parametrize(
    ("refs", "cause"),
    [
        ([], "no reference"),
        ([np.ones((2, 3)), np.ones((3, 2))], r"reference 2 .* \(2, 3\) and \(3, 2\)"),
        ([np.full((2, 3), 0.5)], "Reference 1 holds 0.5"),
    ],
)
def test_bad_references_are_named(refs, cause):
    with pytest.raises(ValueError, match=cause):
        sm.region_scores(np.ones((2, 3), int), refs)
