import numpy as np
import pytest
from skimage import data

import segmatch_gui as sm
from segmatch_gui.affinity import AffinityParameters
from segmatch_gui.merge import MergeParameters, TuningParameters, tune


def example(image, *counts):
    return image, [sm.oversegment(image, n_segments=count) for count in counts]


@pytest.fixture(scope="module")
def examples():
    return [example(data.chelsea()[::10, ::10], 4, 9), example(data.coffee()[::10, ::10], 6)]


@pytest.mark.parametrize("score", ["covering", "rand_index", "variation_of_information", "smi"])
def test_every_cell_is_the_pooled_score_of_its_settings(examples, score):
    sigmas, radii, merging = [5, 20, 50], [3, 2], MergeParameters(stages=2)
    tuning = tune(
        examples,
        TuningParameters(score=score),
        axes={"sigma": sigmas, "radius": radii},
        affinity=AffinityParameters(cue="lab"),
        merging=merging,
    )

    def pooled(sigma, radius):
        scores = []
        for image, refs in examples:
            stages = [sm.image_affinity(image, stage, radius, "lab") for stage in merging.sigmas(sigma)]
            scores.append(getattr(sm.region_scores(sm.anneal(stages).labels, refs), score))
        return np.average(scores, weights=[2 * 30 * 46, 40 * 60] if score == "covering" else None)

    expected = np.array([[pooled(sigma, radius) for radius in radii] for sigma in sigmas])
    np.testing.assert_allclose(tuning.scores, expected)
    best = expected.min() if score == "variation_of_information" else expected.max()
    assert tuning.best_score == pytest.approx(best) == pooled(**tuning.best)


def test_the_scale_that_made_the_labeling_is_found(examples):
    tuning = tune([example(examples[0][0], 12)], TuningParameters(method="watershed"))
    assert (tuning.best, tuning.best_score) == ({"n_segments": 12}, 1)
    assert tuning.plane().shape == (1, 12)


def test_the_detail_that_made_the_labeling_is_found(examples):
    image = examples[1][0]
    tuning = tune([(image, [sm.segment(image, 0.8)])], TuningParameters(method="segment"))
    assert tuning.best_score == 1
    np.testing.assert_array_equal(sm.segment(image, **tuning.best), sm.segment(image, 0.8))


def test_three_settings_give_the_plane_through_the_best(examples):
    image, refs = example(examples[0][0], 9)
    tuning = tune([(image, refs)], axes={"sigma": [1, 80], "radius": [1, 2, 3], "n_segments": [200, 9]})
    assert tuning.best["n_segments"] == 9
    np.testing.assert_array_equal(tuning.plane(), tuning.scores[:, :, 1])


def test_unpainted_pixels_can_be_left_out():
    image = np.uint8([[0, 0, 0, 200, 200, 200]])
    for ignore in (0, 1):
        strokes = [[5, ignore, 5, ignore, 7, 7]]
        assert tune([(image, [strokes])], axes={"sigma": [10]}, ignore=ignore).best_score == 1


def test_the_grid_fills_in_and_progress_only_rises(examples):
    updates, shares = [], []
    tune(examples, axes={"sigma": [5, 20]}, on_update=updates.append, progress=shares.append)
    assert [np.isnan(update.scores).sum() for update in updates] == [1, 0, 0, 0]
    assert updates[0].best == {"sigma": 5}
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_cells_of_a_search_under_way_are_over_the_same_images(examples):
    updates = []
    tune(examples, axes={"sigma": [5, 20]}, on_update=updates.append)
    np.testing.assert_array_equal(updates[2].scores, updates[1].scores)
    assert (updates[3].scores != updates[1].scores).all()


def test_a_search_can_be_cancelled(examples):
    updates = []

    def cancel(done):
        if done > 0.3:
            raise sm.Cancelled

    with pytest.raises(sm.Cancelled):
        tune(examples, axes={"sigma": [5, 20]}, on_update=updates.append, progress=cancel)
    assert len(updates) == 1


@pytest.mark.parametrize(
    ("axes", "cause"),
    [
        ({}, "is tuned over"),
        ({"detail": [0.5]}, "is tuned over"),
        ({"sigma": []}, "at least one value"),
        ({"sigma": [3, 0]}, "sigma = 0"),
        ({"sigma": range(1, 200), "radius": range(1, 200)}, "limit is 10,000"),
    ],
)
def test_bad_axes_are_refused(examples, axes, cause):
    with pytest.raises(ValueError, match=cause):
        tune(examples, axes=axes)


def test_bad_examples_are_named(examples):
    with pytest.raises(ValueError, match="got none"):
        tune([])
    with pytest.raises(ValueError, match=r"Image 2.*\(40, 60\) and \(30, 46\)"):
        tune([examples[0], (examples[1][0], examples[0][1])], axes={"sigma": [5]})
