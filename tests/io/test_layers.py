import numpy as np
import pytest
import skimage.data
import skimage.segmentation
from PIL import Image

from segmatch_gui import io

BLOCKS = np.kron(np.arange(12, dtype=np.uint8).reshape(3, 4), np.ones((9, 9), np.uint8))
RAMP = np.tile(np.arange(200, dtype=np.uint8), (50, 1))
PICTURES = {
    "grey": skimage.data.camera,
    "colour": skimage.data.chelsea,
    "blurred": skimage.data.clock,
    "deep": lambda: skimage.data.camera().astype(np.uint16) * 16,
    "on a blank page": lambda: np.pad(skimage.data.camera()[200:260, 200:260], 200),
    "ramp": lambda: RAMP,
}
LABELINGS = {
    "blocks": lambda: BLOCKS,
    "mask": lambda: BLOCKS > 4,
    "stripes": lambda: RAMP[:7, :7],
    "colours": lambda: np.random.default_rng(0).integers(0, 256, (12, 3), np.uint8)[BLOCKS],
    "superpixels": lambda: skimage.segmentation.felzenszwalb(skimage.data.camera()[::2, ::2]).astype(
        np.uint16
    ),
}


@pytest.mark.parametrize("name", PICTURES | LABELINGS)
def test_pictures_and_labelings_are_told_apart_unless_the_user_says(tmp_path, name):
    Image.fromarray((PICTURES | LABELINGS)[name]()).save(tmp_path / "a.png")
    assert io.read_layers(tmp_path / "a.png")[0][2] == ("image" if name in PICTURES else "labels")
    for kind in ("image", "labels"):
        assert io.read_contents(tmp_path / "a.png", kind)[0].kind == kind


def test_a_palette_photograph_is_a_picture(tmp_path):
    Image.fromarray(skimage.data.chelsea()).convert("P").save(tmp_path / "a.png")
    [(pixels, attributes, kind)] = io.read_layers(tmp_path / "a.png")
    assert (kind, attributes["rgb"], pixels.shape) == ("image", True, (300, 451, 3))
