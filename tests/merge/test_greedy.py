from itertools import pairwise
from threading import Event

import numpy as np
import pytest
from scipy import ndimage
from skimage.data import camera
from skimage.measure import label
from sklearn.metrics import adjusted_rand_score

import segmatch_gui as sm
from segmatch_gui.merge import force_merge, merge_cost, merge_rounds
from tests import mathematics as plain


def smooth_noise(shape, seed):
    field = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), 1)
    return np.clip(128 + 150 * field, 0, 255).astype(np.uint8)


def check_by_brute_force(history, affinity, near, adjacent):
    def score(labels):
        return plain.bayesian(affinity, plain.same(labels), near)[0]

    states = [history.labels_at(k).ravel() for k in range(len(history) + 1)]
    fresh = [score(labels) for labels in states]
    np.testing.assert_allclose(history.scores, fresh, atol=1e-6)
    assert len(history) > 0
    assert (np.diff(fresh) > 0).all()
    for before, after in pairwise(states):
        joined = plain.same(after) - plain.same(before)
        assert joined.min() == 0 and joined[adjacent].any() and after.max() == before.max() - 1
    last = states[-1]
    for a, b in {(last[m], last[n]) for m, n in np.argwhere(adjacent) if last[m] < last[n]}:
        assert score(np.where(last == a, b, last)) <= fresh[-1] + 1e-9


@pytest.mark.parametrize("seed", range(12))
def test_each_merge_raises_s_and_none_is_left(seed):
    rng = np.random.default_rng(seed)
    shape = [(9, 11), (1, 40), (4, 5, 5)][seed % 3]
    sigma, radius, image = rng.uniform(8, 40), rng.uniform(1, 6), smooth_noise(shape, seed)
    init = rng.integers(-20, 20, shape) if seed % 4 == 3 else None
    history = sm.greedy_merge(sm.image_affinity(image, sigma, radius), init)
    if init is not None:
        assert sm.smi(history.labels_at(0), init).score == 1
    check_by_brute_force(
        history, plain.gaussian(image.reshape(-1, 1), sigma), plain.near(shape, radius), plain.near(shape, 1)
    )


def test_merging_under_a_mean_of_labelings():
    labelings = [smooth_noise((9, 9), seed) // 64 for seed in range(7)]
    history = sm.greedy_merge(sm.mean_affinity(sm.label_affinity(labels, 3) for labels in labelings))
    mean = np.mean([plain.same(labels) for labels in labelings], axis=0)
    check_by_brute_force(history, mean, plain.near((9, 9), 3), plain.near((9, 9), 1))


def test_points_merge_by_the_same_rule():
    points = np.random.default_rng(0).uniform(0, 100, (70, 2))
    near = plain.squared_distances(points) <= 30**2
    check_by_brute_force(
        sm.greedy_merge(sm.point_affinity(points, 15, 30)), plain.gaussian(points, 15), near, near
    )


@pytest.mark.parametrize("seed", range(3))
def test_blobs_and_rings_that_come_within_d_of_each_other_are_found(seed):
    rng, truth = np.random.default_rng(seed), np.arange(600) % 3
    blobs = np.array([[0, 0], [180, 0], [90, 155]])[truth] + rng.normal(0, 25, (600, 2))
    assert adjusted_rand_score(truth, sm.greedy_merge(sm.point_affinity(blobs, 150, 150)).labels) >= 0.95
    truth, angles = np.arange(600) % 2, rng.uniform(0, 2 * np.pi, 600)
    rings = rng.normal(60 + 40 * truth, 2)[:, None] * np.c_[np.cos(angles), np.sin(angles)]
    assert adjusted_rand_score(truth, sm.greedy_merge(sm.point_affinity(rings, 200, 50)).labels) >= 0.95


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (30, 40), (300, 400)])
def test_a_constant_image_gives_one_segment(shape):
    history = sm.greedy_merge(sm.image_affinity(np.full(shape, 0.3)))
    assert (history.labels == 1).all() and history.score == history.scores[-1] == 1


def test_a_photograph_merges_exactly_and_alike_on_any_number_of_threads(monkeypatch):
    f = sm.image_affinity(camera()[100:400])
    runs = []
    for threads in "125":
        monkeypatch.setenv("SEGMATCH_THREADS", threads)
        runs.append(sm.greedy_merge(f))
    for other in runs[1:]:
        np.testing.assert_array_equal(other.pairs, runs[0].pairs)
        np.testing.assert_array_equal(other.scores, runs[0].scores)
    history = runs[0]
    assert (np.diff(history.scores) > 0).all()
    for step in np.linspace(0, len(history), 7).astype(int):
        labels = history.labels_at(step)
        assert history.scores[step] == pytest.approx(
            sm.bayesian_similarity(f, f.of_labels(labels)).score, abs=1e-6
        )
        assert label(labels, connectivity=1).max() == labels.max() == history.segment_count(step)
    assert len(sm.greedy_merge(f, history.labels)) == 0


def test_the_whole_picture_coarsens_together():
    history = sm.greedy_merge(sm.image_affinity(smooth_noise((400, 400), 0)))
    counts = [len(np.unique(band)) for band in np.split(history.labels_at(len(history) // 3), 8)]
    assert max(counts) < 1.15 * min(counts)


def test_annealing_goes_on_from_each_result():
    f = sm.image_affinity(smooth_noise((30, 30), 1))
    stages = [f.with_sigma(sigma) for sigma in (3, 9, 27)]
    history = sm.anneal(stages)
    ends = [*(stage.start for stage in history.stages[1:]), len(history)]
    assert [stage.sigma for stage in history.stages] == [3, 9, 27]
    for g, end in zip(stages, ends, strict=True):
        labels = history.labels_at(end)
        assert len(sm.greedy_merge(g, labels)) == 0
        assert history.explain(end).after.score == pytest.approx(
            sm.bayesian_similarity(g, g.of_labels(labels)).score, abs=1e-6
        )


def test_snapshots_are_prefixes_of_the_result():
    *snapshots, history = merge_rounds([sm.image_affinity(smooth_noise((30, 30), 2))])
    assert len(snapshots) > 3
    for snapshot in snapshots:
        np.testing.assert_array_equal(snapshot.labels, history.labels_at(len(snapshot)))


def test_pixels_kept_apart_never_join():
    image = smooth_noise((20, 20), 3)
    f = sm.image_affinity(image, 40)
    free = sm.greedy_merge(f).labels
    inside = np.argwhere(free == np.bincount(free.ravel()).argmax())
    first, second = tuple(inside[0]), tuple(inside[-1])
    labels = sm.greedy_merge(f, apart=[(first, second)]).labels
    assert labels[first] != labels[second]


def test_a_forced_merge_is_recorded_exactly_and_merging_goes_on():
    f = sm.image_affinity(smooth_noise((20, 20), 4))
    history = sm.greedy_merge(f)
    row, column = np.argwhere(history.labels[1:] != history.labels[:-1])[0]
    first, second = (row, column), (row + 1, column)
    cost, forced = merge_cost(f, history, first, second), force_merge(f, history, first, second)
    fresh = sm.bayesian_similarity(f, f.of_labels(forced.labels)).score
    assert cost.after.score == forced.score == pytest.approx(fresh, abs=1e-6)
    assert cost.score_change < 0 and "lowers S" in cost.sentence()
    resumed = sm.greedy_merge(f, forced)
    assert resumed.explain(len(forced)).forced and resumed.joined_at(first, second) == len(forced)
    np.testing.assert_array_equal(resumed.labels_at(len(history)), history.labels)
    with pytest.raises(ValueError, match="already share"):
        force_merge(f, forced, first, second)


def test_progress_rises_to_one_and_can_cancel():
    f, reports = sm.image_affinity(smooth_noise((60, 60), 5)), []
    sm.greedy_merge(f, progress=reports.append)
    assert (np.diff(reports) > -1e-12).all() and reports[-1] == 1

    def cancel(done):
        if done > 0.3:
            raise sm.Cancelled

    with pytest.raises(sm.Cancelled):
        sm.greedy_merge(f, progress=cancel)


@pytest.mark.parametrize("kernel", ["propose", "commit"])
def test_a_cancel_does_not_wait_for_a_kernel_on_a_large_picture(kernel, monkeypatch):
    begun, released, ended = Event(), Event(), Event()

    def endless(*_):
        begun.set()
        released.wait(10)
        ended.set()
        raise sm.Cancelled

    def cancel_once_begun(_):
        if begun.is_set():
            raise sm.Cancelled

    monkeypatch.setattr(f"segmatch_gui.merge.merger.{kernel}", endless)
    with pytest.raises(sm.Cancelled):
        sm.greedy_merge(sm.image_affinity(camera(), radius=2), progress=cancel_once_begun)
    assert not ended.is_set()
    released.set()


def test_progress_reports_change_no_merge():
    f, shares = sm.image_affinity(camera(), radius=2), []
    np.testing.assert_array_equal(sm.greedy_merge(f).pairs, sm.greedy_merge(f, progress=shares.append).pairs)
    assert (np.diff(shares) > -1e-9).all()


def test_bad_starts_are_refused():
    f = sm.image_affinity(np.eye(5))
    with pytest.raises(ValueError, match=r"\(5, 5\) and \(4, 4\)"):
        sm.greedy_merge(f, np.ones((4, 4)))
    with pytest.raises(ValueError, match="outside"):
        sm.greedy_merge(f, apart=[((0, 0), (5, 0))])
    with pytest.raises(ValueError, match="Expected an affinity"):
        sm.greedy_merge(np.eye(5))
