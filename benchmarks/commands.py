"""Time each command in a fresh process, beside the same job through Python.

The command's time holds start-up, reading, the job and writing. Python's is the
call alone, with the arrays in memory and the kernels loaded. Their difference is the command's overhead.
"""

import contextlib
import itertools
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

import segmatch_gui as sm
from segmatch_gui import describe, io
from segmatch_gui.detect import Detector
from segmatch_gui.measures.dataset import score_image

from .pictures import KINDS, SHAPES, picture
from .timing import data_folder, one_run

Job = Callable[[], object]


def merge(image: np.ndarray, radius: int) -> object:
    return sm.greedy_merge(sm.image_affinity(image, radius=radius))


def jobs(image: np.ndarray, labels: np.ndarray, detector: Detector, radii: Sequence[int]) -> dict[str, Job]:
    """Each command line with its job in Python, on files that this writes to the working folder."""
    other, scale = np.roll(labels, 3, axis=1), max(1, len(image) // 321)  # The object grows with the image.
    Path("images").mkdir(exist_ok=True)
    Image.fromarray(image).save("images/a.jpg", quality=95)
    image = sm.read_image("images/a.jpg")
    io.write_labels("groundTruth/a.tif", labels, overwrite=True)
    io.write_labels("results/a.tif", other, overwrite=True)
    found: dict[str, Job] = {
        "compare groundTruth/a.tif results/a.tif --measure smi": lambda: sm.smi(labels, other),
        "segment images/a.jpg -o a.tif": lambda: sm.segment(image),
        "segment images/a.jpg -o a.png --method watershed": lambda: sm.oversegment(image),
        "describe images/a.jpg -o a.npz": lambda: describe.describe_scales(image),
        f"detect run a.detector images/a.jpg --scales {scale}": lambda: detector.detect(
            image, scales=[scale]
        ),
        "evaluate . --results results": lambda: score_image([other], [labels]),
    }
    for radius in radii:
        found[f"segment images/a.jpg -o a.tif --sigma 10 --radius {radius}"] = partial(merge, image, radius)
    return found


def classifying(image: np.ndarray) -> Job:
    """Six images in two class folders, and the describing of them, which is all that their size affects."""
    images = [np.roll(image, 40 * number, axis=1)[:: (-1) ** number] for number in range(6)]
    for number, one in enumerate(images):
        (folder := Path("classes", str(number % 2))).mkdir(parents=True, exist_ok=True)
        Image.fromarray(one).save(folder / f"{number}.jpg", quality=95)
    return lambda: [describe.image_features(one) for one in images]


def command(line: str) -> None:
    words = [*line.split(), *([] if line.startswith(("classify", "--")) else ["--overwrite"])]
    # pip leaves an installation with its bytecode compiled, which not every installer does.
    caches = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(Path("bytecode").absolute())}
    program = [sys.executable, "-m", "segmatch_gui"]
    subprocess.run([*program, *words], check=True, stdout=subprocess.DEVNULL, env=os.environ | caches)


def timed(job: Job, warm_up: bool) -> float:
    if warm_up:
        job()
    return one_run(job)


def main() -> None:
    folder = data_folder() / "BSDS500"
    photo = sm.read_image(folder / "images" / "train" / "92059.jpg")
    person = sm.read_labelings(folder / "groundTruth" / "train" / "92059.mat")[0]
    detector = sm.train_detector([photo[150:190, 150:250]], [photo[:40, :100]])
    print("| command | picture | command | Python | overhead |\n| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        io.save_detector("a.detector", detector)
        print(f"| `--help` | | {timed(partial(command, '--help'), True):.2f} s | | |")
        for kind, shape in itertools.product(KINDS, SHAPES):
            is_first = shape == SHAPES[0]  # which compiles and loads the kernels
            image = np.asarray(Image.fromarray(photo).resize(shape[::-1], Image.Resampling.BICUBIC))
            image = picture(kind, shape, image)
            labels = np.asarray(Image.fromarray(person).resize(shape[::-1], Image.Resampling.NEAREST))
            radii = (5,) if shape == SHAPES[-1] else (2, 5, 15)  # `scaling` has the other, very long runs
            table = jobs(image, labels, detector, radii)
            if kind != "flat":  # which has no pair to describe
                table["classify classes"] = classifying(image)
            for line, job in table.items():
                python, whole = timed(job, is_first), timed(partial(command, line), is_first)
                cells = (
                    f"`{line}`",
                    "{}×{}, {}".format(*shape, kind),
                    *(f"{t:.2f} s" for t in (whole, python, whole - python)),
                )
                print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
