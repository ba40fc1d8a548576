from pathlib import Path

import dask.array
import numpy as np
import pytest
from napari.components import ViewerModel
from npe2 import PluginManager
from PIL import Image

from segmatch_gui import io
from segmatch_gui.io.samples import SAMPLES

PLUGIN = "segmatch-gui"
SAMPLE_DATA = Path(__file__).parents[2] / "sample_data"
LABELS = np.arange(12, dtype=np.int32).reshape(3, 4) // 2 + 1


@pytest.fixture
def model():
    PluginManager.instance().discover()
    return ViewerModel()


def test_a_mat_file_opens_as_one_layer_a_labeling(model):
    layers = model.open(SAMPLE_DATA / "scene.mat", plugin=None)  # None chooses as a drop does
    assert [layer.name for layer in layers] == [f"scene labeling {number}" for number in range(1, 5)]
    np.testing.assert_array_equal(
        [layer.data for layer in layers], io.read_labelings(SAMPLE_DATA / "scene.mat")
    )


def test_the_reader_claims_every_suffix_that_the_command_line_reads(model):
    for suffix in {*io.IMAGE_SUFFIXES, *io.LABEL_SUFFIXES, io.WORK_SUFFIX, ".csv"}:
        readers = PluginManager.instance().iter_compatible_readers([f"a{suffix.upper()}"])
        assert PLUGIN in [reader.plugin_name for reader in readers], suffix


def test_a_turned_photograph_and_a_deep_pgm_open_as_on_the_command_line(model, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    noise = np.random.default_rng(0).integers(0, 4096, (20, 30), np.uint16)
    Image.fromarray(noise.astype(np.uint8)).save(tmp_path / "turned 写真.JPG", exif=exif)
    Image.fromarray(noise).save(tmp_path / "deep.pgm")
    for name, shape in {"turned 写真.JPG": (30, 20), "deep.pgm": (20, 30)}.items():
        [layer] = model.open(tmp_path / name, plugin=PLUGIN)
        assert (type(layer).__name__, layer.data.shape) == ("Image", shape)
        np.testing.assert_array_equal(layer.data, io.read_image(tmp_path / name))


def test_a_table_opens_as_points_with_its_other_columns(model, tmp_path):
    (tmp_path / "a.csv").write_text("name;X;Y;cluster\nfirst;1,5;2;7\nsecond;3;4;8\n")
    [layer] = model.open(tmp_path / "a.csv", plugin=PLUGIN)
    assert layer.data.tolist() == [[2, 1.5], [4, 3]]
    assert layer.features.to_dict("list") == {"name": ["first", "second"], "cluster": [7, 8]}


def test_saving_a_time_series_of_volumes_still_works_with_the_plugin_installed(model, tmp_path):
    series = np.tile(LABELS, (2, 5, 1, 1))
    model.add_labels(series).save(str(tmp_path / "a.tif"), plugin=PLUGIN)
    np.testing.assert_array_equal(model.open(tmp_path / "a.tif")[0].data, series)


@pytest.mark.parametrize("name", SAMPLES)
def test_offline_samples_open(model, name):
    picture, *labelings = model.open_sample(PLUGIN, name)
    assert name in picture.name and picture.ndim == 2
    assert all(layer.name.endswith(("(synthetic)", "(computed)")) for layer in labelings)
    assert len(labelings) == (4 if name == "scene" else 0)


@pytest.mark.parametrize(
    ("suffix", "count"), [(".tif", 1), (".png", 1), (".seg", 1), (".mat", 1), (".mat", 3)]
)
def test_labels_layers_are_saved(model, tmp_path, suffix, count):
    for _ in range(count):
        model.add_labels(LABELS)
    model.layers.save(str(tmp_path / f"a{suffix}"), plugin=PLUGIN)
    np.testing.assert_array_equal(io.read_labelings(tmp_path / f"a{suffix}"), [LABELS] * count)


def test_saved_work_restores_every_type_of_layer(model, tmp_path):
    place = {"scale": (2, 0.5), "translate": (7, -3), "rotate": 30, "units": ("um", "um"), "opacity": 0.4}
    triangle = np.array([[0.0, 0], [0, 9], [5, 5]])
    model.add_image(LABELS / 7, name="<b>=x", colormap="magma", contrast_limits=(0.1, 0.6), gamma=2, **place)
    model.add_image([np.zeros((8, 8, 3), np.uint8), dask.array.zeros((4, 4, 3), dtype=np.uint8)], rgb=True)
    model.add_labels(
        LABELS, visible=False, metadata={"path": Path("a.seg"), "foreign": object()}, **place
    ).new_colormap()
    model.add_labels(
        LABELS, colormap={1: "red", 2: "lime", None: "blue"}, affine=[[1, 0.2, 3], [0, 1, 4], [0, 0, 1]]
    )
    model.add_points(
        triangle, features={"n": [1, 2, 3], "s": list("abc")}, text="{s}", symbol="star", size=[1, 2, 3]
    )
    model.add_points()
    model.add_shapes(
        [triangle, triangle[1:]], shape_type=["polygon", "line"], edge_color=["red", "blue"], text=["a", "b"]
    )
    model.add_shapes()
    model.add_vectors(triangle[None, :2], length=3)
    model.add_surface((triangle, np.array([[0, 1, 2]])))
    model.add_tracks(np.array([[1, 0, 2, 2], [1, 1, 3, 3], [2, 2, 4, 4]]), graph={2: [1]})
    io.save_work(
        tmp_path / "a.segmatch",
        io.Work([layer.as_layer_data_tuple() for layer in model.layers], {"sigma": 3}),
    )

    reopened = ViewerModel().open(tmp_path / "a.segmatch", plugin=None)
    assert reopened[-1].metadata[io.WORK_STATE_KEY] == {"sigma": 3}
    assert reopened[2].metadata == {"path": "a.seg"}
    shown = "name visible opacity units contrast_limits gamma size symbol shape_type edge_color length graph"
    for old, new in zip(model.layers, reopened, strict=True):
        assert type(new) is type(old)
        for found, expected in zip(new.data, old.data, strict=True):
            np.testing.assert_array_equal(found, expected, strict=True)
        corner = np.full(old.ndim, 5.0)
        np.testing.assert_allclose(new.data_to_world(corner), old.data_to_world(corner))
        for name in shown.split():
            np.testing.assert_array_equal(getattr(new, name, None), getattr(old, name, None), name)
    assert reopened[0].colormap.name == "magma"
    for index in (2, 3):
        np.testing.assert_array_equal(
            reopened[index].colormap.map(LABELS * 37), model.layers[index].colormap.map(LABELS * 37)
        )
        np.testing.assert_array_equal(
            reopened[index].colormap.map(LABELS - 1), model.layers[index].colormap.map(LABELS - 1)
        )
    assert reopened[4].features.to_dict("list") == {"n": [1, 2, 3], "s": ["a", "b", "c"]}
    assert [list(reopened[index].text.values) for index in (4, 6)] == [["a", "b", "c"], ["a", "b"]]
