"""The MAP of each of the paper's descriptor variants on VOC 2008, as rows of a Markdown table.

Each row equals `segmatch classify` with its options, but here all rows share one watershed an image.
"""

import numpy as np

from benchmarks.timing import data_folder
from segmatch_gui import describe, io
from segmatch_gui.common.threads import thread_map
from segmatch_gui.describe.colour import as_rgb, picture_levels
from segmatch_gui.describe.features import weighted
from segmatch_gui.oversegment import watershed_scales

ONE, FOUR = (1,), (0, 1, 2, 3)
PLAIN = {"shape": "none", "chroma": "none"}
EARLY = PLAIN | {"sobel": False, "weakest_gradient": 0}
SOFT = EARLY | {"assignment": "soft"}
VARIANTS = {
    "V0": (ONE, PLAIN | {"variant": "V0"}),
    "V1, soft, dominant orientation": (ONE, SOFT | {"dominant_orientation": True}),
    "V1, soft, 8 orientations": (ONE, SOFT | {"orientations": 8}),
    "V1, soft, 10 orientations": (ONE, SOFT | {"orientations": 10}),
    "V1, soft": (ONE, SOFT),
    "V1, hard": (ONE, EARLY),
    "V1, hard, Sobel": (ONE, EARLY | {"sobel": True}),
    "V1": (ONE, PLAIN),
    **{name: (ONE, PLAIN | {"variant": name}) for name in ("V2", "V3", "V4", "V5")},
    "V1 + eigenvalues": (ONE, {"chroma": "none"}),
    "+ Opponent": (ONE, {}),
    "+ Opponent, normalised": (ONE, {"normalised_chroma": True}),
    "+ Opponent, joint": (ONE, {"joint_chroma": True}),
    "+ YUV": (ONE, {"chroma": "yuv"}),
    "V1 + eigenvalues, four scales": (FOUR, {"chroma": "none"}),
    "+ Opponent, four scales": (FOUR, {}),
}


def all_variants(path):
    image = as_rgb(picture_levels(io.read_image(path))).astype(np.uint8)
    labelings = watershed_scales(image, describe.ExtractionParameters().n_segments)
    features = []
    for scales, settings in VARIANTS.values():
        chosen = [labelings[scale] for scale in scales]
        found = describe.describe_labelings(image, chosen, describe.DescriptorParameters(**settings))
        features.append(np.vstack(list(map(weighted, found))).astype(np.float16))
    return features


def mean_average_precision(features, images):
    settings, count = describe.RecognitionParameters(), len(images.train)
    samples = [describe.training_sample(vectors, count, settings) for vectors in features[:count]]
    histograms = np.array(thread_map(describe.Vocabulary(samples, settings).histogram, features))
    kernel = describe.image_kernel(histograms, count, settings)
    scores = describe.class_scores(kernel, np.array(list(images.train.values())), settings)
    return describe.average_precisions(scores, np.array(list(images.val.values()))).mean()


def main():
    images = io.read_image_set(data_folder() / "VOC2008")
    by_variant = zip(*thread_map(all_variants, [*images.train, *images.val]), strict=True)
    for name, features in zip(VARIANTS, by_variant, strict=True):
        values = np.mean([vectors.size for vectors in features])
        score = 100 * mean_average_precision(features, images)
        print(f"| {name} | {features[0].shape[1]} | {values:,.0f} | {score:.1f} |", flush=True)


if __name__ == "__main__":
    main()
