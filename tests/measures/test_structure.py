import json
from math import log

import numpy as np
import pytest

import segmatch_gui as sm
from segmatch_gui.measures import label_agreement
from tests import mathematics as plain


def test_seven_rows_against_seven_columns():
    rows, columns = np.indices((7, 7))
    s = sm.smi(rows, columns)
    assert (s.entropy_a, s.entropy_b, s.joint_entropy) == pytest.approx((log(7), log(7), log(49)))
    assert 0 <= s.score < 1e-15


def test_two_single_segments_match_perfectly():
    assert sm.smi(np.zeros((3, 3), int), np.ones((3, 3), int)).score == 1


@pytest.mark.parametrize("seed", range(10))
def test_smi_follows_its_definition_whatever_the_label_values(seed):
    rng = np.random.default_rng(seed)
    a, b = rng.integers(0, [[[4]], [[3000]]], (2, 50, 60))
    expected = plain.smi(a, b)
    extremes = np.array([-(2**63), 2**63 - 1, 2**63 - 2, 0])
    for first in (
        a,
        extremes[a],
        extremes[a].view(np.uint64),
        a.astype(">i2"),
        a * 1.0,
        np.asfortranarray(a),
    ):
        assert sm.smi(first, b).score == pytest.approx(expected, abs=1e-12)
    assert sm.smi(b, a).score == pytest.approx(expected, abs=1e-12)
    assert sm.smi(b, -b).score == 1


def test_the_joint_structure_of_small_types_does_not_overflow():
    rows, columns = np.indices((256, 256), np.uint8)
    joint = sm.joint_structure(rows, columns)
    np.testing.assert_array_equal(np.sort(joint.ravel()), np.arange(1, 256**2 + 1))
    assert sm.structure_entropy(joint) == pytest.approx(sm.smi(rows, columns).joint_entropy)


def test_an_ignored_label_drops_its_pixels_from_both_sides():
    a, b = np.random.default_rng(0).integers(0, 4, (2, 9, 9), np.uint8)
    kept = (a != 0) & (b != 0)
    assert sm.smi(a, b, ignore=0).score == pytest.approx(plain.smi(a[kept], b[kept]))
    assert sm.smi(a, b, ignore=-1).score == pytest.approx(plain.smi(a, b))
    np.testing.assert_array_equal(sm.joint_structure(a, b, ignore=0) > 0, kept)
    np.testing.assert_array_equal(np.isfinite(label_agreement(a, b, ignore=0)), kept)


def test_agreement_is_each_pixels_intersection_over_union():
    a, b = np.random.default_rng(1).integers(0, 3, (2, 5, 6))
    first, second = plain.same(a), plain.same(b)
    expected = (first * second).sum(axis=1) / np.maximum(first, second).sum(axis=1)
    np.testing.assert_allclose(label_agreement(a, b).ravel(), expected, rtol=1e-6)


@pytest.mark.parametrize(
    ("a", "b", "cause"),
    [
        (np.ones((2, 3)), np.ones((3, 2)), r"\(2, 3\) and \(3, 2\)"),
        ([[np.nan]], [[1]], "first labeling has NaN"),
        ([[1]], [[1.5]], "second labeling holds 1.5"),
        ([], [], "empty"),
        ([["a"]], [[1]], "whole numbers"),
        ([[0, 1]], [[1, 0]], "No pixel is left"),
    ],
)
def test_bad_labelings_are_refused(a, b, cause):
    with pytest.raises(ValueError, match=cause):
        sm.smi(a, b, ignore=0)


def test_values_of_an_independent_implementation(data):
    for case in json.loads((data.parent / "expected.json").read_text())["smi"]:
        s = sm.smi(*(sm.read_labelings(data / case.pop(side))[0] for side in "ab"))
        assert {name: getattr(s, name) for name in case} == pytest.approx(case, abs=1e-6)


def test_two_people_agree_most_on_the_same_image(data):
    first, second = (
        [sm.read_labelings(path)[0] for path in sorted((data / "BSDS300/human/color" / person).glob("*.seg"))]
        for person in ("1105", "1109")
    )
    scores = np.array([[sm.smi(a, b).score if a.shape == b.shape else 0 for b in second] for a in first])
    assert len(first) == 81
    assert (scores.argmax(axis=1) == np.arange(81)).sum() >= 79


@pytest.mark.parametrize("types", [(np.int8, np.int64), (np.uint64, np.int32), (np.int32, np.int16)])
def test_pairs_of_labels_are_counted_across_bands(monkeypatch, types):
    monkeypatch.setattr("segmatch_gui.common.bands.BAND_PIXELS", 37)
    a, b = np.random.default_rng(0).integers(-2, 4, (2, 20, 15)).repeat(2, axis=2)
    first, second, kept = a.astype(types[0]), b.astype(types[1]), (a != 3) & (b != 3)
    numbers = {}
    expected = np.zeros(a.shape, int)
    expected[kept] = [
        numbers.setdefault(pair, len(numbers) + 1) for pair in zip(a[kept], b[kept], strict=True)
    ]
    np.testing.assert_array_equal(sm.joint_structure(first, second, ignore=3), expected)
    assert sm.smi(first, second, ignore=3).score == pytest.approx(plain.smi(a[kept], b[kept]))
