from copy import deepcopy

import numpy as np
import pytest
from skimage.data import camera

import segmatch_gui as sm
from segmatch_gui.merge.records import history_from_record, history_record
from tests import mathematics as plain

IMAGE = camera()[150:160, 240:252]


@pytest.fixture(scope="module", params=["pixels", "labeling"])
def history(request):
    init = np.arange(IMAGE.size).reshape(IMAGE.shape) // 2 if request.param == "labeling" else None
    return sm.anneal([sm.image_affinity(IMAGE, sigma, 3) for sigma in (4, 20)], init)


def test_every_number_of_an_explanation_equals_a_fresh_computation(history):
    for step in range(1, len(history) + 1):
        why, ids = history.explain(step), history.ids_at(step - 1)
        affinity = plain.gaussian(IMAGE.reshape(-1, 1), history.stage_at(step - 1).sigma)
        before, after = (
            plain.bayesian(affinity, plain.same(history.labels_at(k)), plain.near(IMAGE.shape, 3))
            for k in (step - 1, step)
        )
        score, _, label, joint = np.subtract(after, before)
        changes = (why.score_change, why.label_entropy_change, why.joint_entropy_change)
        assert changes == pytest.approx((score, label, joint), abs=1e-7)
        assert (why.support, why.support_needed) == pytest.approx(
            (joint / label, 1 / (1 + before[0])), abs=1e-5
        )
        assert why.sizes == tuple((ids == segment).sum() for segment in why.ids)
        assert why.sizes[0] >= why.sizes[1]
        np.testing.assert_array_equal(history.ids_at(step), np.where(ids == why.ids[1], why.ids[0], ids))
        assert f"{why.support:.1%}" in why.sentence() and "raises S" in why.sentence()


@pytest.mark.parametrize("band", [1, 30, 1000])
def test_lifetimes_count_the_steps_with_a_boundary(history, monkeypatch, band):
    monkeypatch.setattr("segmatch_gui.common.bands.BAND_PIXELS", band)
    expected = np.zeros(IMAGE.shape, int)
    for step in range(len(history) + 1):
        labels, edge = history.labels_at(step), np.zeros(IMAGE.shape, bool)
        edge[:-1] |= labels[1:] != labels[:-1]
        edge[:, :-1] |= labels[:, 1:] != labels[:, :-1]
        expected += edge
    np.testing.assert_array_equal(history.lifetimes(), expected)


@pytest.mark.parametrize("band", [1, 7, 1000])
def test_labels_number_the_ids_in_order(history, monkeypatch, band):
    monkeypatch.setattr("segmatch_gui.common.bands.BAND_PIXELS", band)
    for step in range(len(history) + 1):
        ranks = np.unique(history.ids_at(step), return_inverse=True)[1].reshape(IMAGE.shape)
        np.testing.assert_array_equal(history.labels_at(step), ranks + 1)


def test_joined_at_is_the_first_step_together(history):
    states = np.array([history.labels_at(step) for step in range(len(history) + 1)])
    for pixel in np.ndindex(IMAGE.shape):
        together = np.flatnonzero(states[:, 4, 4] == states[:, *pixel])
        assert history.joined_at((4, 4), pixel) == (together[0] if len(together) else None)


@pytest.mark.parametrize("box", [np.s_[:, :], np.s_[1::3, 2:7:2], np.s_[2, 3], np.s_[-1, ::-1], np.s_[1:,]])
def test_a_box_of_a_step_is_that_part_of_the_whole(history, box):
    for step in range(0, len(history) + 1, 7):
        np.testing.assert_array_equal(history.ids_at(step, box), history.ids_at(step)[box])


def test_a_history_that_goes_on_another_way_shares_no_answers():
    image, everything = camera()[::16, ::16], np.s_[:, :]
    first = sm.greedy_merge(sm.image_affinity(image, 30))
    start = first.truncated(300)
    first.lifetimes()
    for history in (start, *sm.merge.merge_rounds([sm.image_affinity(image.T, 5)], start), deepcopy(first)):
        np.testing.assert_array_equal(history.ids_at(-1, everything), history.ids_at(-1))
        assert history.lifetimes().max() == len(history) + 1


def test_parts_lead_down_the_merge_tree(history):
    for step in range(1, len(history) + 1):
        why = history.explain(step)
        for part, segment, size in zip(history.parts(step), why.ids, why.sizes, strict=True):
            assert size == (
                sum(history.explain(part).sizes) if part else (history.ids_at(0) == segment).sum()
            )


def test_a_truncated_history_is_the_same_up_to_its_end(history):
    for step in (0, 5, history.stages[1].start, len(history)):
        short = history.truncated(step)
        np.testing.assert_array_equal(short.scores, history.scores[: step + 1])
        np.testing.assert_array_equal(short.labels, history.labels_at(step))


def test_steps_outside_the_run_are_refused(history):
    with pytest.raises(ValueError, match=f"0 to {len(history)}"):
        history.labels_at(len(history) + 1)
    with pytest.raises(ValueError, match="start"):
        history.explain(0)


@pytest.mark.parametrize("sigma", [0.3, 1, 10])
def test_a_history_takes_at_most_64_bytes_a_merge(sigma):
    history = sm.greedy_merge(sm.image_affinity(camera()[-200:, :300], sigma))
    assert len(history.scores) == len(history) + 1
    arrays = [value for value in vars(history).values() if isinstance(value, np.ndarray)]
    assert sum((array if array.base is None else array.base).nbytes for array in arrays) <= 64 * len(history)


def test_a_record_restores_the_history(history):
    restored = history_from_record(history_record(history))
    assert restored.stages == history.stages
    np.testing.assert_array_equal(restored.scores, history.scores)
    np.testing.assert_array_equal(restored.labels, history.labels)


@pytest.mark.parametrize(
    "damage",
    [
        lambda record: {"pairs": record["pairs"] + 1000},
        lambda record: {"pairs": record["pairs"] * 0},
        lambda record: {"pairs": record["pairs"][::-1].copy()},
        lambda record: {"pairs": record["pairs"][:, [0, 0]]},
        lambda record: {"sizes": record["sizes"][1:]},
        lambda record: {"initial": np.zeros(IMAGE.shape, np.int32)},
        lambda record: {"shape": (10**6, 10**6)},
        lambda record: {"shape": (-10, -12)},
        lambda record: {"stages": ()},
        lambda record: {"stages": "none"},
        lambda record: {"extra": 1},
    ],
)
def test_a_damaged_record_is_refused(history, damage):
    record = history_record(history)
    with pytest.raises(ValueError, match="history is damaged"):
        history_from_record(record | damage(record))
