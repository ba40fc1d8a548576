from itertools import product

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from skimage.color import rgb2lab
from skimage.segmentation import find_boundaries

import segmatch_gui as sm
from segmatch_gui.affinity import CUES, AffinityParameters, edge_affinity
from segmatch_gui.affinity.colour import lab
from segmatch_gui.affinity.ensemble import painted_watershed, random_watershed
from segmatch_gui.affinity.filters import contour_strength, roughness
from segmatch_gui.affinity.neighbourhood import Disc

NOISE = np.random.default_rng(0).integers(0, 256, (24, 30, 3), np.uint8)


def disc_of(shape, radius):
    offsets = np.moveaxis(np.indices(shape), 0, -1) - np.divide(shape, 2)
    return np.linalg.norm(offsets, axis=-1) < radius


def test_lab_agrees_with_scikit_image():
    random = np.random.default_rng(1)
    levels = np.concatenate([random.uniform(-5, 260, (9000, 3)), random.integers(0, 30, (3000, 3))])
    levels = levels.astype(np.float32).reshape(100, -1, 3)
    expected = rgb2lab(np.clip(levels.astype(float), 0, 255) / 255) * 2.55
    np.testing.assert_allclose(np.moveaxis(lab(levels), 0, -1), expected, atol=2e-3)
    np.testing.assert_allclose(lab(levels[..., :1]), lab(levels[..., :1].repeat(3, axis=-1))[:1])


def test_mixed_cues_multiply():
    edges = np.random.default_rng(2).random(NOISE.shape[:2])
    parts = [sm.image_affinity(NOISE, 90, 3, cue) for cue in ("lab", "texture", "contours", "segmentations")]
    expected = np.prod([part.planes() for part in [*parts, edge_affinity(edges, 90, 3)]], axis=0)
    mixed = sm.image_affinity(NOISE, 90, 3, "Segmentations + texture+lab+contours", edges=edges)
    assert expected.max() > 0.3
    np.testing.assert_allclose(mixed.planes(), expected, atol=1e-5)


@pytest.mark.parametrize("cue", CUES)
def test_another_sigma_needs_no_new_cues(cue):
    changed = sm.image_affinity(NOISE, 5, 2, cue).with_sigma(40)
    np.testing.assert_allclose(changed.planes(), sm.image_affinity(NOISE, 40, 2, cue).planes(), atol=1e-6)


@pytest.mark.parametrize("cue", CUES)
@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (12, 14), (5, 6, 7)])
def test_a_flat_image_is_all_alike(cue, shape):
    f = sm.image_affinity(np.full(shape, 90, np.uint8), 10, 3, cue)
    np.testing.assert_allclose(f.expected_size(), f.neighbourhood.sizes(), rtol=1e-5)


def test_texture_ignores_plain_edges_and_follows_the_grain():
    step = np.float32(np.indices((30, 30))[1] > 14) * 200
    assert np.abs(roughness(step, np.ones(2))).max() < 1e-3
    stripes = np.float32(np.indices((30, 30))[1] % 2) * 20
    np.testing.assert_allclose(roughness(stripes, np.ones(2))[:, 15, 15], [0, 20, 20, 20], atol=0.1)


def test_texture_parts_stripes_of_equal_brightness():
    rows, columns = np.indices((48, 80))
    image = np.uint8(100 + 60 * np.where(columns < 40, rows % 2, columns % 2))
    labels = sm.greedy_merge(sm.image_affinity(image, 20, 5, "texture")).labels
    left, right = np.unique(labels[6:-6, 6:32]), np.unique(labels[6:-6, 48:-6])
    assert len(left) == len(right) == 1
    assert left != right


def test_a_step_gives_a_contour_of_its_own_height():
    step = np.float32(np.indices((1, 30, 40))[2] > 19) * 100
    assert contour_strength(step, np.ones(2)).max() == pytest.approx(100, rel=0.05)


@pytest.mark.parametrize(
    ("cue", "shape"),
    [*product(["contours", "segmentations"], [(60, 70), (24, 26, 28)]), ("lab+contours", (60, 70))],
)
def test_a_round_shape_is_cut_out_with_no_slivers(cue, shape):
    inside = disc_of(shape, shape[0] / 3)
    labels = sm.greedy_merge(sm.image_affinity(np.uint8(30 + 190 * inside), 20, 3, cue)).labels
    assert sm.region_scores(labels, [inside]).covering > 0.93
    assert np.sort(np.bincount(labels.ravel()))[-2:].sum() > 0.995 * labels.size


@pytest.mark.parametrize("mode", ["inner", "thick", "soft"])
def test_an_edge_map_parts_a_flat_image(mode):
    inside = disc_of((60, 70), 20)
    edges = find_boundaries(inside, mode="inner" if mode == "inner" else "thick")
    edges = gaussian_filter(edges * 900.0, 2) if mode == "soft" else edges
    labels = sm.greedy_merge(sm.image_affinity(np.zeros((60, 70)), edges=edges)).labels
    assert labels.max() == 2
    assert sm.region_scores(labels, [inside]).covering > 0.95


def test_edge_maps_of_any_type_agree():
    wall = np.indices((9, 12))[1] == 5
    expected = edge_affinity(wall, 50, 2).planes()
    assert expected[expected > 0].min() == pytest.approx(np.exp(-(51**2) / (2 * 50**2)), rel=1e-5)
    for edges in (wall * 1.0, np.uint8(wall), np.uint8(wall) * 255, np.uint16(wall) * 4000, wall * 9.0 - 4):
        np.testing.assert_allclose(edge_affinity(edges, 50, 2).planes(), expected, atol=1e-6)


def test_lines_cross_one_crack_for_each_step_and_end_at_the_neighbour():
    disc = Disc((9, 9, 9), 3)
    for offset, line in zip(disc.offsets, disc.lines, strict=True):
        slot = 0
        for crack in dict.fromkeys(line.tolist()):
            axis = round(crack / disc.slot_count)
            ends = crack - axis * disc.slot_count + np.array([0, disc.strides[axis]])
            assert slot in ends
            slot = ends.sum() - slot
        assert slot == offset @ disc.strides


def test_a_random_watershed_fills_the_image_and_stops_at_a_wall():
    labels = random_watershed(np.float32(np.indices((80, 100))[1] == 50), area=200, seed=0)
    assert np.unique(labels).tolist() == list(range(40))
    assert not set(labels[:, :50].ravel()) & set(labels[:, 51:].ravel())


def test_a_large_image_is_painted_whole_in_its_segments_mean_colours():
    colours = np.random.default_rng(3).random((1, 1300, 600), np.float32)
    painted = painted_watershed(colours, colours[0], area=400)
    values, segments = np.unique(painted.ravel(), return_inverse=True)
    assert len(values) == pytest.approx(colours.size / 400, rel=0.02)
    np.testing.assert_allclose(np.bincount(segments, colours.ravel()) / np.bincount(segments), values, 1e-5)


def test_parameters_tidy_a_mix_and_name_an_unknown_cue():
    assert AffinityParameters(cue=" Texture+LAB+lab").cue == "lab+texture"
    for cue in AffinityParameters.model_fields["cue"].examples:
        assert AffinityParameters(cue=cue).cue == cue
    with pytest.raises(ValueError, match="'smell'"):
        AffinityParameters(cue="lab+smell")


def test_bad_edge_maps_are_refused():
    with pytest.raises(ValueError, match=r"edge map.*\(24, 30\) and \(30, 24\)"):
        sm.image_affinity(NOISE, edges=np.zeros((30, 24)))
    with pytest.raises(ValueError, match="NaN"):
        edge_affinity([[0, np.nan]])


@pytest.mark.parametrize("cue", ["lab", "texture", "contours", "segmentations"])
def test_cues_can_be_cancelled(cue):
    def cancel(done):
        raise sm.Cancelled

    with pytest.raises(sm.Cancelled):
        sm.image_affinity(NOISE, cue=cue, progress=cancel)


@pytest.mark.parametrize("cue", ["texture", "contours"])
@pytest.mark.parametrize("shape", [(190, 21), (170, 6, 5)])
def test_filters_leave_no_seam_between_bands(monkeypatch, cue, shape):
    image = np.random.default_rng(0).integers(0, 40, shape, np.uint8)
    whole = sm.image_affinity(image, radius=1.5, cue=cue).planes()
    monkeypatch.setattr("segmatch_gui.common.bands.BAND_PIXELS", 1)
    np.testing.assert_allclose(sm.image_affinity(image, radius=1.5, cue=cue).planes(), whole, atol=1e-6)
