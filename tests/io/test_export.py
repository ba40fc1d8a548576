import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image, ImageSequence

import segmatch_gui as sm
from segmatch_gui import io

LABELS = np.random.default_rng(0).permutation(600).reshape(20, 30) // 2 + 1
COLOURS = [(255, 0, 0), (0, 255, 0), (0, 0, 255)]


@pytest.mark.parametrize("suffix", [*io.LABEL_EXPORT_SUFFIXES, ".PNG", ".NPY"])
@pytest.mark.parametrize("shape", [(20, 30), (600, 1), (1, 600), (200, 3)])
def test_labels_come_back_as_labels(tmp_path, suffix, shape):
    io.write_labels(tmp_path / f"a b{suffix}", LABELS.reshape(shape))
    [content] = io.read_contents(tmp_path / f"a b{suffix}")
    assert (content.kind, content.data.tolist()) == ("labels", LABELS.reshape(shape).tolist())


@pytest.mark.parametrize("suffix", [".tif", ".mat", ".npy"])
@pytest.mark.parametrize("shape", [(3, 10, 20), (10, 20, 3), (1, 20, 30)])
def test_volumes_and_wide_labels(tmp_path, suffix, shape):
    volume = LABELS.reshape(shape) - 2**40
    io.write_labels(tmp_path / f"a{suffix}", volume)
    assert io.read_labelings(tmp_path / f"a{suffix}")[0].tolist() == volume.tolist()


def test_mat_holds_several(tmp_path):
    io.write_labels(tmp_path / "a.mat", [LABELS, LABELS // 7])
    np.testing.assert_array_equal(io.read_labelings(tmp_path / "a.mat"), [LABELS, LABELS // 7])


@pytest.mark.parametrize(
    ("name", "labels", "cause"),
    [
        ("a.png", LABELS * 1000, "Use TIFF"),
        ("a.png", -LABELS, "Use TIFF"),
        ("a.seg", LABELS[None], "cannot hold"),
        ("a.tif", [LABELS, LABELS], "Got 2 labelings"),
        ("a.jpg", LABELS, "must end in"),
    ],
)
def test_a_format_that_would_lose_labels_is_refused(tmp_path, name, labels, cause):
    with pytest.raises(ValueError, match=cause):
        io.write_labels(tmp_path / name, labels)
    assert not any(tmp_path.iterdir())


def frames():
    return (np.full((21, 33, 3), colour, np.uint8) for colour in COLOURS)


def test_gif(tmp_path):
    io.write_movie(tmp_path / "a.gif", frames(), fps=10)
    with Image.open(tmp_path / "a.gif") as movie:
        found = [
            (f.convert("RGB").getpixel((32, 20)), f.info["duration"]) for f in ImageSequence.Iterator(movie)
        ]
    assert found == [(colour, 100) for colour in COLOURS]


def test_mp4_of_odd_size(tmp_path):
    io.write_movie(tmp_path / "-a 映画.MP4", frames(), fps=10)
    details, *decoded = imageio_ffmpeg.read_frames(str(tmp_path / "-a 映画.MP4"))
    assert (details["size"], details["fps"]) == ((34, 22), 10)
    np.testing.assert_allclose([list(frame[:3]) for frame in decoded], COLOURS, atol=4)


@pytest.mark.parametrize("suffix", io.MOVIE_SUFFIXES)
def test_a_cancelled_or_bad_movie_leaves_nothing(tmp_path, suffix):
    def cancelled():
        yield from frames()
        raise sm.Cancelled

    with pytest.raises(sm.Cancelled):
        io.write_movie(tmp_path / f"a{suffix}", cancelled())
    with pytest.raises(ValueError, match="at least one"):
        io.write_movie(tmp_path / f"a{suffix}", [])
    with pytest.raises(ValueError, match="one size"):
        io.write_movie(tmp_path / f"a{suffix}", [*frames(), np.zeros((4, 4), np.uint8)])
    assert not any(tmp_path.iterdir())
