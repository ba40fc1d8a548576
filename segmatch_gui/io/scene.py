"""A drawn landscape whose true segments are known at several levels of detail."""

import numpy as np
from scipy import ndimage
from skimage.segmentation import felzenszwalb

_SHAPE = (240, 360)


def synthetic_scene() -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """A (240, 360, 3) uint8 picture, and four int32 labelings of it by name."""
    rows, columns = np.indices(_SHAPE, float)
    random = np.random.default_rng(0)
    objects, parts, image = _draw(rows, columns)
    image *= 1.08 - 0.2 * rows[..., None] / _SHAPE[0]
    image = ndimage.gaussian_filter(image, (0.6, 0.6, 0)) + random.normal(0, 3, image.shape)
    picture = np.clip(np.rint(image), 0, 255).astype(np.uint8)

    wobble = ndimage.gaussian_filter(random.normal(size=(2, *_SHAPE)), (0, 8, 8))
    wobble *= 2 / wobble.std()
    return picture, {
        "objects (synthetic)": objects,
        "parts (synthetic)": parts,
        "shaky outlines (synthetic)": _draw(rows + wobble[0], columns + wobble[1])[0],
        "Felzenszwalb (computed)": felzenszwalb(picture, scale=600, sigma=0, min_size=400).astype(np.int32)
        + 1,
    }


def _draw(rows: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The object, the part and the colour at each of these coordinates."""

    def ellipse(row: float, column: float, height: float, width: float) -> np.ndarray:
        return np.hypot((rows - row) / height, (columns - column) / width) < 1

    def box(top: float, left: float, bottom: float, right: float) -> np.ndarray:
        return (top <= rows) & (rows < bottom) & (left <= columns) & (columns < right)

    # Back to front; each object is a list of its parts and their colours.
    scene = [
        [
            (np.ones(_SHAPE, bool), (125, 175, 225)),
            (ellipse(45, 170, 13, 44) | ellipse(35, 160, 14, 22), (215, 222, 232)),
        ],
        [(ellipse(42, 305, 22, 22), (240, 210, 90))],
        [
            (rows > 122 + 16 * np.sin(columns / 48), (90, 125, 120)),
            (rows > 162 + 9 * np.cos(columns / 70), (125, 180, 85)),
        ],
        [(ellipse(212, 205, 16, 62), (60, 105, 175))],
        [
            (box(130, 45, 190, 135), (225, 205, 175)),
            ((rows < 130) & (rows > 88 + 0.75 * abs(columns - 90)), (165, 65, 50)),
            (box(152, 58, 190, 78), (95, 60, 40)),
            (box(145, 96, 168, 122), (70, 90, 125)),
        ],
        [
            (box(140, 292, 205, 305), (90, 62, 42)),
            (ellipse(122, 298, 34, 30) | ellipse(136, 298, 20, 42), (35, 90, 45)),
        ],
    ]
    objects, parts = np.zeros((2, *_SHAPE), np.int32)
    image = np.zeros((*_SHAPE, 3))
    for number, pieces in enumerate(scene, 1):
        for inside, colour in pieces:
            objects[inside], parts[inside], image[inside] = number, parts.max() + 1, colour
    return objects, parts, image
