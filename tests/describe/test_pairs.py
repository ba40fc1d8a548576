"""Pair descriptors against a plain computation with one mask for each segment."""

import itertools

import numpy as np
import pytest
from scipy import ndimage

import segmatch_gui as sm
from segmatch_gui import describe
from segmatch_gui.describe import describe_labelings, describe_scales, pair_at, point_of

BARE = {"shape": "none", "chroma": "none"}


def scene(seed=0, shape=(36, 45), segments=9):
    """Smooth random colours, and Voronoi cells with arbitrary labels."""
    rng = np.random.default_rng(seed)
    image = ndimage.gaussian_filter(rng.normal(0, 220, (*shape, 3)), (2, 2, 0)) + 128
    seeds = rng.random((segments, 2)) * shape
    nearest = np.linalg.norm(np.indices(shape).transpose(1, 2, 0)[:, :, None] - seeds, axis=-1).argmin(-1)
    return image.clip(0, 255).astype(np.uint8), (rng.permutation(segments) * 7 - 14)[nearest]


def unit(values):
    return np.ravel(values) / (np.linalg.norm(values) or 1)


def brightness(image):
    return image @ [0.2125, 0.7154, 0.0721]


def histogram(grey, weights, bins=12, soft=False, weakest=1.0, sobel=True):
    if sobel:
        down, right = (ndimage.sobel(grey, axis, mode="nearest") / 8 for axis in (0, 1))
    else:
        down, right = (ndimage.correlate1d(grey, [-0.5, 0, 0.5], axis, mode="nearest") for axis in (0, 1))
    slope = np.hypot(down, right)
    apart = [np.abs(np.angle((right + 1j * down) / np.exp(2j * np.pi * k / bins))) for k in range(bins)]
    apart = np.array(apart) * bins / (2 * np.pi)
    shares = np.maximum(1 - apart, 0) if soft else apart < 0.5
    return unit((shares * slope * (slope >= weakest) * weights).sum(axis=(1, 2)))


def spatial_bins(own, other, variant, soft, margin=3):
    band = own & (ndimage.distance_transform_edt(own) <= margin)
    to_other, to_own = ndimage.distance_transform_edt(~other), ndimage.distance_transform_edt(~own)
    lost, gained = (
        soft * side * (distance <= margin) * (1 - (distance - 0.5) / margin) / 2
        for side, distance in ((own, to_other), (other, to_own))
    )
    return {
        "V1": [own - lost + gained],
        "V2": [band - lost + gained],
        "V3": [own & ~band],
        "V4": [(own & (to_other <= margin)) - lost + gained],
        "V5": [band - lost + gained, own & ~band],
    }[variant]


def axes(mask):
    """The variances, largest first, and their axes' angles in half turns."""
    values, vectors = np.linalg.eigh(np.cov(np.argwhere(mask).T, bias=True) + np.eye(2) / 12)
    return values[::-1], (np.arctan2(*vectors[:, ::-1]) / np.pi) % 1


@pytest.mark.parametrize("seed", range(5))
def test_pairs_are_the_adjacent_segments_from_the_top_then_the_left(seed):
    labels = np.random.default_rng(seed).integers(-9, 9, (5, 6))
    centre = {label: tuple(np.argwhere(labels == label).mean(axis=0)) for label in np.unique(labels)}
    touching = {
        frozenset(two) for grid in (labels, labels.T) for line in grid for two in itertools.pairwise(line)
    }
    pairs = sm.pair_descriptors(np.zeros(labels.shape), labels).pairs
    assert set(map(frozenset, pairs)) == {two for two in touching if len(two) == 2}
    assert len(set(map(frozenset, pairs))) == len(pairs)
    assert all(centre[first] <= centre[second] for first, second in pairs)


@pytest.mark.parametrize("variant", ["V1", "V2", "V3", "V4", "V5"])
@pytest.mark.parametrize(("bins", "assignment"), [(12, "hard"), (8, "hard"), (10, "soft")])
def test_orientation_histograms_and_bin_weights(variant, bins, assignment):
    image, labels = scene()
    soft = assignment == "soft"
    found = sm.pair_descriptors(
        image, labels, variant=variant, orientations=bins, assignment=assignment, **BARE
    )
    assert len(found) > 10
    for row, (a, b) in enumerate(found.pairs):
        masks = [spatial_bins(labels == x, labels == y, variant, soft) for x, y in ((a, b), (b, a))]
        expected = [histogram(brightness(image), mask, bins, soft) for side in masks for mask in side]
        np.testing.assert_allclose(found.vectors[row], np.concatenate(expected), atol=1e-4)
        np.testing.assert_allclose(found.bin_weights(row), np.array(masks, float), atol=1e-6)


def test_v0_describes_single_segments_with_the_chosen_gradient():
    image, labels = scene(1)
    found = sm.pair_descriptors(image, labels, variant="V0", sobel=False, weakest_gradient=6.1, **BARE)
    assert sorted(found.pairs.tolist()) == [[label, label] for label in np.unique(labels)]
    for vector, (label, _) in zip(found.vectors, found.pairs, strict=True):
        expected = histogram(brightness(image), labels == label, weakest=6.1, sobel=False)
        np.testing.assert_allclose(vector, expected, atol=1e-4)


@pytest.mark.parametrize("space", ["opponent", "yuv"])
@pytest.mark.parametrize("joint", [False, True])
@pytest.mark.parametrize("normalised", [False, True])
def test_chroma(space, joint, normalised):
    image, labels = scene(2)
    image = image + np.random.default_rng(0).random(image.shape)  # whole values can lie on a bin's edge
    r, g, b = image.transpose(2, 0, 1)
    components, spreads = {
        "opponent": ([(r - g) / 2**0.5, (r + g - 2 * b) / 6**0.5], (11.5, 18.7)),
        "yuv": ([0.436 * b - 0.147 * r - 0.289 * g, 0.615 * r - 0.515 * g - 0.1 * b], (9.1, 10.9)),
    }[space]
    components = np.array(components) * (384 / (r + g + b) if normalised else 1)
    edges = np.outer(spreads, [-1e9, -2, -0.5, 0.5, 2, 1e9])
    settings = {"chroma": space, "joint_chroma": joint, "normalised_chroma": normalised}
    found = sm.pair_descriptors(image, labels, value_range=(0, 255), **settings)
    assert found.vectors.shape[1] == (78 if joint else 48)
    for label, ours in zip(found.pairs.ravel(), np.vstack(found.part("chroma")), strict=True):
        table = np.histogram2d(*components[:, labels == label], list(edges))[0]
        np.testing.assert_allclose(ours, unit(table if joint else [table.sum(1), table.sum(0)]), atol=1e-5)


@pytest.mark.parametrize("shape", ["eigenvalues", "eigenvectors", "phases"])
def test_shape(shape):
    image, labels = scene(3)
    found = sm.pair_descriptors(image, labels, shape=shape, shape_bins=6)
    for pair, ours in zip(found.pairs, found.part("shape"), strict=True):
        values, angles = zip(*(axes(labels == label) for label in pair), strict=True)
        votes = [
            np.bincount(np.rint(a * 6).astype(int) % 6, v, 6) for a, v in zip(angles, values, strict=True)
        ]
        expected = {"eigenvalues": unit(values), "phases": unit(angles), "eigenvectors": [*map(unit, votes)]}
        np.testing.assert_allclose(ours.ravel(), np.ravel(expected[shape]), atol=1e-5)


def test_texture():
    image, labels = scene(4)
    grey = image[..., 0].astype(float)
    found = sm.pair_descriptors(image[..., 0], labels, texture=True)
    assert found.vectors.shape[1] == 28 + 64
    mask = labels == found.pairs[0, 1]
    slope = np.hypot(*(ndimage.sobel(grey, axis, mode="nearest") for axis in (0, 1))) / 8
    ring = [(-2, -2), (-2, 0), (-2, 2), (0, 2), (2, 2), (2, 0), (2, -2), (0, -2)]
    bits = np.array(
        [ndimage.shift(grey, step, order=0, mode="nearest")[mask] > grey[mask] + 2 for step in ring]
    )
    arcs = (bits & ~np.roll(bits, 1, axis=0)).sum(axis=0)
    expected = {
        "coarse": histogram(ndimage.gaussian_filter(grey, 2, mode="mirror"), mask, weakest=0.5),
        "strength": unit(np.histogram(slope[mask], [0, 1, 2, 4, 8, 16, 999])[0]),
        "pattern": unit(np.bincount(np.where(arcs > 1, 9, bits.sum(axis=0)), minlength=10)),
        "tone": unit(np.histogram(grey[mask], 4, (0, 256))[0]),
    }
    for name, values in expected.items():
        np.testing.assert_allclose(found.part(name)[0, 1].ravel(), values, atol=1e-4, err_msg=name)


def test_the_order_of_the_values():
    y, x = np.indices((20, 20))
    image = np.where(y < 10, 100 + 4 * x, 100 + 4 * y).astype(np.uint8)  # brighter rightwards, then downwards
    found = sm.pair_descriptors(np.dstack([image] * 3), np.where(y < 10, 9, 2), variant="V3")
    assert found.pairs.tolist() == [[9, 2]]
    filled = [found.columns[index] for index in np.flatnonzero(found.vectors[0])]
    assert filled == [
        *["orientation_a0", "orientation_b3", "shape_a0", "shape_a1", "shape_b0", "shape_b1"],
        *["chroma_a2", "chroma_a7", "chroma_b2", "chroma_b7"],
    ]


@pytest.mark.parametrize("variant", ["V0", "V1", "V4"])
def test_label_values_play_no_part(variant):
    image, labels = scene(5)
    values, numbers = np.unique(labels, return_inverse=True)
    others = np.random.default_rng(0).integers(2**63, 2**64, len(values), np.uint64)
    first, second = (sm.pair_descriptors(image, one, variant=variant) for one in (labels, others[numbers]))
    np.testing.assert_array_equal(first.vectors, second.vectors)
    np.testing.assert_array_equal(others[np.searchsorted(values, first.pairs)], second.pairs)


@pytest.mark.parametrize("assignment", ["hard", "soft"])
def test_the_dominant_orientation_undoes_a_quarter_turn(assignment):
    image, labels = scene(6)

    def by_pair(turns, dominant):
        settings = {"dominant_orientation": dominant, "assignment": assignment, "shape": "eigenvectors"}
        found = sm.pair_descriptors(np.rot90(image, turns), np.rot90(labels, turns), **settings)
        return found.vectors[np.lexsort(np.sort(found.pairs).T)]

    np.testing.assert_allclose(by_pair(0, True), by_pair(1, True), atol=1e-4)
    assert np.abs(by_pair(0, False) - by_pair(1, False)).max() > 0.5


@pytest.mark.parametrize("variant", ["V0", "V1", "V2", "V3", "V4", "V5"])
@pytest.mark.parametrize("shape", [(1, 1), (1, 7), (7, 1), (6, 5)])
def test_flat_images_single_pixels_and_single_segments_are_finite(variant, shape):
    everything = {
        "assignment": "soft",
        "dominant_orientation": True,
        "texture": True,
        "normalised_chroma": True,
    }
    pixels = np.arange(np.prod(shape)).reshape(shape)
    for image, settings in itertools.product([np.zeros((*shape, 3)), pixels * 1e300], [{}, everything]):
        whole, split = (
            sm.pair_descriptors(image, x, variant=variant, **settings) for x in (0 * pixels, pixels)
        )
        assert whole.vectors.shape == (variant == "V0", split.vectors.shape[1])
        assert whole.pairs.shape == (variant == "V0", 2)
        assert np.isfinite(split.vectors).all() and np.isfinite(whole.vectors).all()


def test_grey_images_have_no_chroma_and_alpha_is_ignored():
    image, labels = scene()
    assert sm.pair_descriptors(image[..., 0], labels).vectors.shape[1] == 28
    with_alpha = sm.pair_descriptors(np.dstack([image, image[..., 0]]), labels)
    np.testing.assert_array_equal(with_alpha.vectors, sm.pair_descriptors(image, labels).vectors)


def test_scales_equal_separate_calls():
    image = scene(shape=(80, 90))[0]
    for scale in describe_scales(image):
        alone = sm.pair_descriptors(image, scale.segments.values[scale.segments.numbers])
        np.testing.assert_array_equal(scale.vectors, alone.vectors)


@pytest.mark.parametrize(
    ("image", "labels", "settings", "cause"),
    [
        (np.zeros((4, 5)), np.zeros((5, 4)), {}, r"\(4, 5\) and \(5, 4\)"),
        (np.zeros((6, 6, 6)), np.zeros((6, 6, 6)), {}, "2D"),
        (np.full((4, 4), np.nan), np.zeros((4, 4)), {}, "NaN"),
        (np.zeros((4, 4)), np.full((4, 4), 0.5), {}, "whole numbers"),
        (np.zeros((4, 4)), np.zeros((4, 4)), {"orientations": 9}, "orientations = 9"),
        (np.zeros((800, 800)), np.arange(640_000).reshape(800, 800), {}, "640,000 segments"),
    ],
)
def test_bad_input_is_named(image, labels, settings, cause):
    with pytest.raises(ValueError, match=cause):
        sm.pair_descriptors(image, labels, **settings)


def test_progress_can_cancel():
    def cancel(done):
        raise sm.Cancelled

    image, labels = scene()
    with pytest.raises(sm.Cancelled):
        describe_labelings(image, [labels], progress=cancel)


@pytest.mark.parametrize("variant", ["V0", "V1"])
def test_each_pair_is_picked_at_its_own_point(variant):
    labels = np.random.default_rng(0).integers(12, size=(7, 8))
    found = sm.pair_descriptors(labels, labels, variant=variant)
    assert [pair_at(found, point_of(found, row)) for row in range(len(found))] == list(range(len(found)))


def test_a_point_picks_its_segment_and_the_nearest_other():
    image, labels = scene(shape=(70, 90), segments=5)
    found = sm.pair_descriptors(image, labels)
    for point in np.random.default_rng(0).random((50, 2)) * [69, 89]:
        own = labels[tuple(np.rint(point).astype(int))]
        others = np.argwhere(labels != own)
        other = labels[tuple(others[np.linalg.norm(others - point, axis=1).argmin()])]
        assert set(found.pairs[pair_at(found, point)]) == {own, other}


@pytest.mark.parametrize("assignment", ["hard", "soft"])
def test_bands_change_no_value(assignment, monkeypatch):
    image = np.random.default_rng(0).normal(size=(70, 40, 3)).cumsum(axis=0)
    labels = sm.oversegment(image, n_segments=20)
    whole = sm.pair_descriptors(image, labels, texture=True, assignment=assignment)
    monkeypatch.setattr("segmatch_gui.common.bands.BAND_PIXELS", 110)
    banded = sm.pair_descriptors(image, labels, texture=True, assignment=assignment)
    np.testing.assert_array_equal(banded.vectors, whole.vectors)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d: describe.pair_at(d, (np.nan, 0)), "finite row and column"),
        (lambda d: describe.pair_at(d, (0, 0, 0)), "row and column"),
        (lambda d: describe.descriptor_table({}), "at least one labeling"),
        (lambda d: describe.image_likeness(d.vectors, np.eye(3)), "other settings"),
        (lambda d: describe.fuse_kernels([]), "one or more kernels"),
    ],
)
def test_misuse_of_descriptors_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call(sm.pair_descriptors(np.eye(2), [[1, 1], [2, 2]]))
