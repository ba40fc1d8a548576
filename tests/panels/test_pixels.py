import dask.array as da
import numpy as np
import pytest
from napari.components import ViewerModel
from napari.layers import Labels

from segmatch_gui.panels import pixels as module
from segmatch_gui.panels.pixels import check_aligned, pixels_of
from segmatch_gui.panels.snippets import data_code

STACK = np.arange(4 * 10 * 12, dtype=np.uint16).reshape(4, 10, 12)
SKEW = np.array([[1, 0, 0, 2], [0, 1, 0.3, 5], [0, -0.2, 1, 7], [0, 0, 0, 1]])


@pytest.fixture
def model():
    return ViewerModel()


@pytest.mark.parametrize(
    ("scope", "expected"),
    [("This slice", STACK[2]), ("3D", STACK), ("As channels", STACK.transpose(1, 2, 0))],
)
def test_scopes_read_what_the_copied_code_reads(model, scope, expected):
    layer = model.add_image(STACK, scale=(3, 1, 1), translate=(10, 0, 0), name="it's")
    model.dims.set_point(0, 16)
    block = pixels_of(layer, model.dims, scope)
    np.testing.assert_array_equal(block.read(), expected)
    np.testing.assert_array_equal(eval(data_code(block), {"viewer": model}), expected)
    assert block.spacing == ((3, 1, 1) if scope == "3D" else None)


def test_a_rolled_view_reads_the_plane_on_screen(model):
    layer = model.add_image(STACK)
    model.dims.order = (2, 0, 1)
    model.dims.set_point(2, 7)
    np.testing.assert_array_equal(pixels_of(layer, model.dims).read(), STACK[:, :, 7])


@pytest.mark.parametrize("scope", ["This slice", "3D", "As channels"])
def test_a_result_lies_on_the_pixels_that_it_came_from(model, scope):
    layer = model.add_image(STACK, scale=(3, 2, 0.5), translate=(1, -4, 9), rotate=20, affine=SKEW)
    model.dims.set_point(0, layer.data_to_world((2, 0, 0))[0])
    whole = pixels_of(layer, model.dims, scope)
    block = whole.cropped([slice(1, None, 2)] * len(whole.shape))
    result = Labels(block.expand(np.ones(block.shape, int)), **block.placement())
    index = (1,) * len(block.shape)
    world = layer.data_to_world((3 if scope == "3D" else 2, 3, 3))
    assert result.data_to_world(block.embed(index)) == pytest.approx(world[-result.ndim :])
    assert block.index_at(world) == index


def test_only_the_slice_on_screen_is_loaded(model):
    loaded = []

    def load(block, block_id):
        loaded.append(block_id[0])
        return block

    lazy = da.from_array(STACK, chunks=(1, 10, 12)).map_blocks(load, dtype=STACK.dtype, meta=STACK[:0])
    layer = model.add_image(lazy, contrast_limits=(0, 500), cache=False)
    model.dims.set_point(0, 3)
    loaded.clear()
    block = pixels_of(layer, model.dims)
    assert loaded == []
    np.testing.assert_array_equal(block.read(), STACK[3])
    assert loaded == [3]


def test_a_pyramid_is_read_at_a_level_that_fits(model, monkeypatch):
    monkeypatch.setattr(module, "PYRAMID_PIXELS", 300)
    layer = model.add_image([np.zeros((side, side)) for side in (64, 32, 16, 8)], multiscale=True)
    block = pixels_of(layer, model.dims)
    assert block.read().shape == (16, 16)
    assert block.index_at((4, 63)) == (1, 15)


@pytest.mark.parametrize("move", [{"scale": (1, 1.1)}, {"translate": (0.5, 0)}, {"rotate": 90}])
def test_moved_layers_are_not_aligned(model, move):
    first, same, moved = (model.add_image(STACK[0], **options) for options in ({}, {}, move))
    check_aligned([pixels_of(layer, model.dims) for layer in (first, same)])
    with pytest.raises(ValueError, match="do not lie on one another"):
        check_aligned([pixels_of(layer, model.dims) for layer in (first, moved)])
