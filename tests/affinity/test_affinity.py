import tracemalloc

import numpy as np
import pytest

import segmatch_gui as sm
from segmatch_gui.affinity.model import Cue, Term
from tests import mathematics as plain


def noise(shape, seed=0):
    return np.random.default_rng(seed).integers(0, 60, shape, np.uint8)


@pytest.mark.parametrize("shape", [(7, 9), (1, 12), (12, 1), (1, 1), (2, 3), (4, 5, 6)])
@pytest.mark.parametrize("radius", [1, 2.5, 5, 100])
def test_image_affinity_is_a_gaussian_in_the_clipped_disc(shape, radius):
    image, near = noise(shape), plain.near(shape, radius)
    f = sm.image_affinity(image, 12, radius)
    expected = plain.gaussian(image.reshape(-1, 1), 12) * near
    np.testing.assert_allclose(plain.dense(f), expected, atol=5e-7)
    np.testing.assert_allclose(f.expected_size().ravel(), expected.sum(axis=1), rtol=1e-6)
    np.testing.assert_array_equal(f.neighbourhood.sizes().ravel(), near.sum(axis=1))


def test_the_disc_of_radius_five_has_81_pixels():
    assert sm.image_affinity(np.zeros((20, 20))).expected_size()[10, 10] == 81


def test_the_ball_respects_voxel_size():
    f = sm.label_affinity(np.zeros((4, 5, 6), int), 3, spacing=(1.0, 0.5, 0.5))
    np.testing.assert_array_equal(plain.dense(f), plain.near((4, 5, 6), 3, (2, 1, 1)))


def test_channels_add_their_squared_differences():
    image = noise((5, 6, 7))
    f = sm.image_affinity(image, 40, 9, "channels", channels=True)
    np.testing.assert_allclose(plain.dense(f), plain.gaussian(image.reshape(30, 7), 40), atol=5e-7)


def test_planes_hold_each_forward_pair():
    f = sm.image_affinity(noise((6, 7)), 12, 2)
    matrix = plain.dense(f).reshape(6, 7, 6, 7)
    for plane, (dy, dx) in zip(f.planes(), f.neighbourhood.offsets, strict=True):
        for y, x in np.ndindex(6, 7):
            inside = 0 <= y + dy < 6 and 0 <= x + dx < 7
            assert plane[y, x] == (matrix[y, x, y + dy, x + dx] if inside else 0)


@pytest.mark.parametrize("shape", [(300, 500), (40, 5000), (30, 60, 70)])
def test_bands_of_a_large_image_join_without_seams(shape):
    f = sm.image_affinity(noise(shape), 12, 3.5 if len(shape) == 3 else 5)
    expected, axes = np.ones(shape), range(len(shape))
    for plane, offset in zip(f.planes(), f.neighbourhood.offsets, strict=True):
        expected += plane + np.roll(plane, offset, axes)
    np.testing.assert_allclose(f.expected_size(), expected, rtol=1e-5)


def test_other_types_are_stretched_unless_a_range_is_given():
    image = noise((6, 6))
    image[0, :2] = 0, 255
    expected = sm.image_affinity(image).expected_size()
    for other in (image / 255, image.astype(">u2") * 16, image * 1e-9 - 4, image * 7e305):
        np.testing.assert_allclose(sm.image_affinity(other).expected_size(), expected, rtol=1e-4)
    ranged = sm.image_affinity(image / 2, sigma=5, value_range=(0, 255))
    np.testing.assert_allclose(ranged.expected_size(), expected, rtol=1e-6)


def test_with_sigma_equals_a_fresh_affinity():
    image = noise((6, 6))
    widened, fresh = sm.image_affinity(image, 3).with_sigma(20), sm.image_affinity(image, 20)
    np.testing.assert_allclose(plain.dense(widened), plain.dense(fresh), atol=1e-6)


@pytest.mark.parametrize("count", [1, 3, 12])
def test_means_and_products(count):
    images, labels = [noise((6, 7), seed) for seed in range(count)], noise((6, 7), 99) // 20
    mean = sm.mean_affinity(sm.image_affinity(image, 15, 3) for image in images)
    expected = np.mean([plain.gaussian(image.reshape(-1, 1), 15) for image in images], axis=0)
    expected *= plain.near((6, 7), 3)
    np.testing.assert_allclose(plain.dense(mean), expected, atol=1e-6)
    g = sm.label_affinity(labels, 3)
    np.testing.assert_allclose(
        plain.dense(sm.joint_affinity(mean, g)), expected * plain.same(labels), atol=1e-6
    )
    nested = plain.dense(sm.mean_affinity([mean, g]))
    np.testing.assert_allclose(nested, (expected + plain.dense(g)) / 2, atol=1e-6)


def test_the_memory_of_a_mean_does_not_grow_with_its_sources():
    def peak(count):
        tracemalloc.start()
        sm.mean_affinity(sm.image_affinity(noise((40, 100), seed)) for seed in range(count))
        _, highest = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return highest

    peak(10)
    assert peak(200) < 1.2 * peak(10)


def test_a_barrier_parts_the_pixels_on_its_two_sides():
    flat = sm.image_affinity(np.zeros((7, 7)), radius=3)
    wall = np.zeros((2, 7, 7))
    wall[1, :, 3] = 2
    barrier = Cue(flat.neighbourhood.spread(wall, np.float32).reshape(1, -1), sigma=1)
    f = sm.Affinity(flat.neighbourhood, (Term(flat.terms[0].features, (barrier,)),))
    columns = plain.coordinates((7, 7))[:, 1]
    crossing = (np.minimum.outer(columns, columns) <= 3) & (np.maximum.outer(columns, columns) > 3)
    expected = np.where(crossing, np.exp(-2), 1) * plain.near((7, 7), 3)
    np.testing.assert_allclose(plain.dense(f), expected, atol=1e-6)
    np.testing.assert_allclose(f.expected_size().ravel(), expected.sum(axis=1), rtol=1e-6)


def test_point_affinity_keeps_its_precision_far_from_the_origin():
    points = np.random.default_rng(1).uniform(0, 100, (40, 3))
    expected = plain.gaussian(points, 25) * (plain.squared_distances(points) <= 40**2)
    f = sm.point_affinity(points + 1e9, sigma=25, radius=40)
    np.testing.assert_allclose(plain.dense(f), expected, atol=1e-6)
    np.testing.assert_allclose(f.expected_size(), expected.sum(axis=1), rtol=1e-6)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: sm.image_affinity(np.ones((4, 4)), sigma=0), "σ.*got 0"),
        (lambda: sm.image_affinity(np.ones((4, 4)), sigma=np.nan), "σ.*nan"),
        (lambda: sm.image_affinity(np.ones((4, 4)), radius=0.5), "at least 1"),
        (lambda: sm.image_affinity(np.ones((900, 900)), radius=1e9), "limit of 32,768"),
        (lambda: sm.image_affinity(np.full((4, 4), np.nan)), "16 NaN"),
        (lambda: sm.image_affinity(np.ones((0, 4))), "empty"),
        (lambda: sm.image_affinity(np.ones(4)), r"shape \(4,\)"),
        (lambda: sm.image_affinity(np.ones((4, 4), complex)), "complex"),
        (lambda: sm.image_affinity(np.ones((4, 4)), cue="smell"), "smell"),
        (lambda: sm.image_affinity(np.ones((4, 4)), value_range=(3, 3)), "value range"),
        (lambda: sm.image_affinity(np.broadcast_to(0.0, (10**5, 10**5))), "limit"),
        (lambda: sm.label_affinity([[0.5]]), "0.5"),
        (lambda: sm.label_affinity([[1]]).with_sigma(3), "no σ"),
        (lambda: sm.point_affinity([[0, 0], [1, np.inf]]), "Point 1"),
        (lambda: sm.point_affinity(np.zeros((9000, 2))), "limit"),
        (
            lambda: sm.Affinity(sm.label_affinity([[1, 2]]).neighbourhood, sm.label_affinity([[1]]).terms),
            "rows must be",
        ),
        (lambda: sm.mean_affinity([]), "at least one"),
        (lambda: sm.mean_affinity([np.ones((4, 4))]), "Expected an affinity"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
