"""Four scales of 48-value pair descriptors against OpenCV's dense SIFT on the paper's grid."""

import cv2

from benchmarks.timing import data_folder, race
from segmatch_gui import describe, io
from segmatch_gui.describe.sift import grid_keypoints
from segmatch_gui.oversegment import watershed_scales


def main():
    images = list(map(io.read_image, io.list_images(data_folder() / "VOC2008" / "JPEGImages")[:5]))
    scales = [watershed_scales(image, describe.ExtractionParameters().n_segments) for image in images]
    segmented = list(zip(images, scales, strict=True))
    grids = [(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), grid_keypoints(image.shape)) for image in images]
    sift = cv2.SIFT.create()

    def dense_sift():
        return [sift.compute(*grid) for grid in grids]

    for title, job, goal in [
        ("given the segmentations", lambda: [describe.describe_labelings(*one) for one in segmented], 4),
        (
            "given the segmentations, one call a scale",
            lambda: [describe.pair_descriptors(image, one) for image, four in segmented for one in four],
            4,
        ),
        ("with the watershed", lambda: list(map(describe.describe_scales, images)), 1),
        ("with texture and the watershed", lambda: list(map(describe.image_features, images)), 1),
    ]:
        race(f"Pair descriptors of 5 VOC images, {title} / OpenCV dense SIFT", job, dense_sift, goal)


if __name__ == "__main__":
    main()
