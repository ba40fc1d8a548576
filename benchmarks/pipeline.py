"""`segment` against scikit-image's quickshift, and the Lab cue against its `rgb2lab`."""

import cv2
from skimage.color import rgb2lab
from skimage.segmentation import quickshift, slic

import segmatch_gui as sm
from segmatch_gui.affinity.colour import lab
from segmatch_gui.common.images import grey_levels
from segmatch_gui.merge import segment_hierarchy

from .timing import data_folder, race


def main():
    image = sm.read_image(min((data_folder() / "BSDS500" / "images" / "val").glob("*.jpg")))
    large, hierarchy = (
        cv2.resize(image, (2048, 2048), interpolation=cv2.INTER_CUBIC),
        segment_hierarchy(image),
    )
    race("`segment`, 321×481 / `quickshift`", lambda: sm.segment(image), lambda: quickshift(image), 2)
    race("another detail / `quickshift`", lambda: hierarchy.cut(0.7), lambda: quickshift(image))
    race("`segment`, 2048×2048 / `slic`", lambda: sm.segment(large), lambda: slic(large))
    race("Lab, 321×481 / `rgb2lab`", lambda: lab(grey_levels(image)), lambda: rgb2lab(image), 2)


if __name__ == "__main__":
    main()
