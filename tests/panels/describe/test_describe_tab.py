import csv
import shlex

import numpy as np
import pytest
from PIL import Image
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QApplication
from skimage import data

import segmatch_gui as sm
from segmatch_gui.cli import main


def tinted(line):
    return np.flatnonzero(np.isin(line[:, 3], (150, 255))).tolist()  # boundaries have another opacity


@pytest.fixture
def tab(viewer, user, photo):
    viewer.add_image(photo, name="cat")
    return user.open("Describe")


@pytest.fixture
def stripes(viewer, user, tab, photo):
    """Three upright segments, chosen as the labeling."""
    labels = np.broadcast_to(np.repeat([7, 3, 9], [40, 40, 33]), photo.shape[:2]).copy()
    tab.settings.labelings.layer = viewer.add_labels(labels, name="stripes")
    user.wait()
    return tab.settings.labelings.layer


def chosen(tab):
    return tab.study.descriptors.pairs[tab.study.row].tolist()


def click_item(user, gallery, index):
    place = gallery.visualItemRect(gallery.item(index)).center()
    user.qtbot.mouseClick(gallery.viewport(), Qt.MouseButton.LeftButton, pos=place)
    user.wait()


def test_without_an_image_the_buttons_say_what_is_missing(user):
    tab = user.open("Describe")
    assert not tab.rank_button.isEnabled() and "Open an image" in tab.rank_button.toolTip()


def test_a_click_shows_the_pair_at_that_boundary(viewer, user, tab, stripes, photo):
    user.click_canvas(30, 77)
    assert chosen(tab) == [3, 9] and "One of 2 pairs" in tab.summary.text()
    expected = sm.pair_descriptors(photo, stripes.data)
    np.testing.assert_array_equal(tab.chart.petals, expected.part("orientation")[1])
    np.testing.assert_array_equal(tab.chart.bars, expected.part("chroma")[1])
    assert tinted(viewer.layers["cat pair"].data[30]) == list(range(40, 113))
    ring = viewer.layers["cat ellipses"].data[:48, 0]
    np.testing.assert_allclose(ring.mean(axis=0), [37, 59.5], atol=1e-3)
    np.testing.assert_allclose(np.ptp(ring, axis=0), np.array([75, 40]) * 4 / 12**0.5, rtol=1e-3)

    user.qtbot.keyClicks(tab.settings.variants, "V4")
    user.wait()
    assert tinted(viewer.layers["cat pair"].data[30]) == list(range(77, 83))
    assert user.fits()


def test_the_click_keeps_its_place_at_every_scale_and_variant(user, tab):
    user.click_canvas(20, 30)
    user.qtbot.keyClick(tab.settings.scale, Qt.Key.Key_Home)
    for variant, count in enumerate([290, 181, 113, 71, 71, 71]):
        tab.settings.variants.setCurrentIndex(variant)
        tab.settings.parts.set(
            joint_chroma=variant == 2, dominant_orientation=variant == 3, texture=variant == 5
        )
        user.wait()
        segments = tab.study.descriptors.segments
        assert len(segments.values) == count and segments.values[segments.numbers[20, 30]] in chosen(tab)
        user.qtbot.keyClick(tab.settings.scale, Qt.Key.Key_Right)


def test_painting_changes_the_pairs_and_one_segment_is_explained(user, tab, stripes):
    stripes.fill((5, 5), 3)
    user.wait(lambda: len(tab.study.descriptors) == 1)
    stripes.fill((5, 100), 3)
    user.wait(lambda: "only one segment" in tab.summary.text())


def test_a_labeling_of_another_shape_is_refused(viewer, user, tab):
    tab.settings.labelings.layer = viewer.add_labels(np.ones((9, 9), int))
    user.wait()
    assert "differ in shape" in user.status and tab.study is None


def test_similar_pairs_here_and_in_another_image(viewer, user, tab, photo):
    user.click("Find similar")
    assert tab.matches.count() == 5 and viewer.layers["cat similar pairs"].data.any()
    pair = chosen(tab)
    twin = viewer.add_image(photo.copy(), name="twin", translate=(0, 200))
    user.wait()
    tab.dock.header.picker.layer, tab.targets.layer = viewer.layers["cat"], twin
    user.wait()
    assert tab.study.matches.scores[0] == pytest.approx(1, abs=1e-5)
    assert (
        "cat similar pairs" not in viewer.layers and viewer.layers["twin similar pairs"].translate[1] == 200
    )
    click_item(user, tab.matches, 0)
    assert tab.dock.image is twin and chosen(tab) == pair
    user.click("Find similar")
    assert [layer.name for layer in viewer.layers if layer.visible] == [
        "cat",
        "twin",
        "twin pair",
        "twin ellipses",
    ]


def test_exports_copied_code_and_the_command_agree(viewer, user, tab, photo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("segmatch_gui.io.jobs.user_cache_path", lambda name: tmp_path)
    Image.fromarray(photo).save("my cat.png")
    viewer.layers["cat"].metadata["path"] = "my cat.png"
    tab.settings.parts.set(chroma="yuv", orientations=8)
    user.answer(tmp_path / "window.npz")
    user.choose(tab.export_button, "These vectors…")
    user.choose(tab.copy_button, "As a command")
    assert main(shlex.split(QApplication.clipboard().text())[1:]) == 0
    user.choose(tab.copy_button, "As Python")
    exec(QApplication.clipboard().text(), names := {"viewer": viewer})
    for vectors in (np.load("window.npz")["vectors"], np.load("pairs.npz")["vectors"], names["d"].vectors):
        np.testing.assert_array_equal(vectors, tab.study.descriptors.vectors)
    user.answer(tmp_path / "all.csv")
    user.choose(tab.export_button, "Vectors of all four scales…")
    assert set(np.loadtxt("all.csv", delimiter=",", skiprows=1)[:, 0]) == {0, 1, 2, 3}


def test_a_folder_is_ranked_and_a_bad_file_named(viewer, user, tab, photo, tmp_path):
    pictures = {"a cup": data.coffee()[::4, ::4], "grey": data.camera()[::4, ::4], "same cat": photo[4:, 6:]}
    for name, picture in pictures.items():
        Image.fromarray(picture).save(tmp_path / f"{name}.png")
    (tmp_path / "broken.jpg").write_text("no picture")
    user.answer(tmp_path)
    user.click("Rank a folder…")
    assert tab.ranked.count() == 3 and "broken.jpg" in tab.ranking_summary.text()
    user.answer(tmp_path / "ranking.csv")
    user.choose(tab.export_button, "The folder’s ranking…")
    assert list(csv.reader((tmp_path / "ranking.csv").read_text().splitlines()))[1][1].endswith(
        "same cat.png"
    )
    click_item(user, tab.ranked, 0)
    np.testing.assert_array_equal(viewer.layers["same cat"].data, pictures["same cat"])


def test_one_slice_of_a_grey_stack(viewer, user, photo):
    viewer.add_image(np.stack([photo[..., 0], photo[::-1, :, 1]] * 3).astype(np.uint16), rgb=False)
    tab = user.open("Describe")
    before = tab.study.descriptors.vectors
    viewer.dims.set_current_step(0, viewer.dims.current_step[0] + 1)
    user.wait(lambda: not np.array_equal(tab.study.descriptors.vectors, before))
    assert before.shape[1] == 28 and tab.chart.bars is None


def test_leaving_or_deleting_the_image_takes_the_overlays_away(viewer, user, tab):
    user.open("Segment")
    assert [layer.name for layer in viewer.layers if layer.visible] == ["cat"]
    user.open("Describe")
    assert viewer.layers["cat pair"].visible
    viewer.layers.remove("cat")
    user.wait()
    assert not len(viewer.layers) and tab.study is None


def test_saved_work_brings_back_the_pair(viewer, user, tab, stripes, tmp_path):
    user.click_canvas(30, 77)
    tab.settings.parts.set(orientations=10)
    user.answer(tmp_path / "pairs.segmatch")
    user.click("Save work")
    viewer.layers.clear()
    tab.settings.parts.set(orientations=8)
    viewer.open(tmp_path / "pairs.segmatch", plugin="segmatch-gui")
    user.wait()
    assert chosen(tab) == [3, 9] and tab.chart.petals.shape == (2, 1, 10)
    assert sorted(layer.name for layer in viewer.layers) == ["cat", "cat ellipses", "cat pair", "stripes"]
