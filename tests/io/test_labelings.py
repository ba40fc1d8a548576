import h5py
import numpy as np
import pytest
import scipy.io
import tifffile
from PIL import Image

import segmatch_gui as sm
from segmatch_gui import io

A = np.uint16([[1, 1, 2], [3, 3, 2]])
B = np.uint16([[1, 2, 2], [1, 1, 1]])


def read(path):
    return [labels.tolist() for labels in io.read_labelings(path)]


def cell(*items):
    array = np.empty((1, len(items)), object)
    for index, item in enumerate(items):
        array[0, index] = item
    return array


@pytest.mark.parametrize("suffix", [".png", ".tif", ".bmp"])
def test_a_palette_mask_gives_its_indices_with_the_border(tmp_path, suffix):
    mask = np.uint8([[0, 255, 15], [0, 255, 15]])
    picture = Image.fromarray(mask)
    picture.putpalette(np.random.default_rng(0).integers(0, 256, 768, np.uint8).tobytes())
    picture.save(tmp_path / f"mask{suffix}")
    [labels] = io.read_labelings(tmp_path / f"mask{suffix}")
    assert labels.tolist() == mask.tolist()
    assert sm.smi(labels, [[1, 1, 2], [1, 2, 2]], ignore=255).score == pytest.approx(1)


def test_each_colour_is_a_segment(tmp_path):
    colours = np.uint8([[0, 0, 0], [0, 0, 1], [0, 1, 0], [1, 0, 0]])
    Image.fromarray(colours[A]).save(tmp_path / "a.png")
    assert read(tmp_path / "a.png") == [A.tolist()]
    Image.fromarray(np.uint8(A * 50)).convert("RGB").save(tmp_path / "a.png")
    assert read(tmp_path / "a.png") == [(A * 50).tolist()]


@pytest.mark.parametrize(
    "labels",
    [A.astype(np.float32), -A.astype(np.int8), A.astype(np.int64) + 2**62, A.astype(np.uint64) + 2**63],
)
def test_any_whole_numbers_are_kept(tmp_path, labels):
    tifffile.imwrite(tmp_path / "a.tif", labels)
    [found] = io.read_labelings(tmp_path / "a.tif")
    assert found.dtype.kind in "iu" and found.tolist() == labels.tolist()


def test_a_boolean_mask_has_two_segments(tmp_path):
    Image.fromarray(A > 1).save(tmp_path / "a.png")
    assert read(tmp_path / "a.png") == [[[0, 0, 255], [255, 255, 255]]]


def test_what_cannot_be_labels_is_refused(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", A / 2)
    Image.fromarray(np.uint8(A)).save(tmp_path / "a.jpg")
    scipy.io.savemat(tmp_path / "ucm.mat", {"ucm2": np.zeros((5, 7))})
    scipy.io.savemat(tmp_path / "none.mat", {"count": 3, "note": "text"})
    scipy.io.savemat(tmp_path / "cut.mat", {"segs": cell(A, B)})
    (tmp_path / "cut.mat").write_bytes((tmp_path / "cut.mat").read_bytes()[:-20])
    causes = {
        "a.tif": "holds 0.5",
        "a.jpg": "JPEG",
        "ucm.mat": "contour map",
        "none.mat": "are: count",
        "cut.mat": "damaged",
    }
    for name, cause in causes.items():
        with pytest.raises(ValueError, match=f"{name}: .*{cause}"):
            io.read_labelings(tmp_path / name)


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"groundTruth": cell({"Segmentation": A, "Boundaries": A > 1}, {"Segmentation": B})}, [A, B]),
        ({"groundTruth": {"Segmentation": A, "Boundaries": A > 1}}, [A]),
        ({"groundTruth": np.array([(A,), (B,)], [("Segmentation", object)])}, [A, B]),
        ({"segs": cell(A, B), "ucm2": np.zeros((5, 7))}, [A, B]),
        ({"segs": cell(A[:1])}, [A[:1]]),
        ({"labels": A.astype(float), "count": 3, "note": "text"}, [A]),
    ],
)
def test_matlab_layouts(tmp_path, variables, expected):
    scipy.io.savemat(tmp_path / "a.mat", variables)
    assert read(tmp_path / "a.mat") == [labels.tolist() for labels in expected]


def write_v73(path, fill):
    with h5py.File(path, "w", userblock_size=512) as file:
        fill(file)
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def test_matlab_7_3(tmp_path):
    def fill(file):
        for name, labels in {"b": A, "a": B}.items():
            file[f"#refs#/{name}/Segmentation"] = labels.T
            file[f"#refs#/{name}/Boundaries"] = np.uint8(labels.T > 1)
        file["groundTruth"] = np.array([[file["#refs#/b"].ref], [file["#refs#/a"].ref]], h5py.ref_dtype)

    write_v73(tmp_path / "a.mat", fill)
    assert read(tmp_path / "a.mat") == [A.tolist(), B.tolist()]


def test_matlab_7_3_that_is_huge_or_circular_is_refused(tmp_path):
    def circular(file):
        loop = file.create_dataset("segs", (1, 1), h5py.ref_dtype)
        loop[0, 0] = loop.ref

    write_v73(tmp_path / "a.mat", circular)
    with pytest.raises(ValueError, match="nest"):
        read(tmp_path / "a.mat")
    write_v73(tmp_path / "a.mat", lambda file: file.create_dataset("segs", (10**6, 10**6), "u2", chunks=True))
    with pytest.raises(ValueError, match="limit"):
        read(tmp_path / "a.mat")


def test_a_bsds_file_gives_each_person(data):
    path = data / "BSDS500/groundTruth/train/92059.mat"
    people = scipy.io.loadmat(path, simplify_cells=True)["groundTruth"]
    assert read(path) == [person["Segmentation"].tolist() for person in people]


@pytest.mark.parametrize("suffix", [".tif", ".npy"])
@pytest.mark.parametrize("shape", [(2, 5, 3), (2, 5, 4), (2, 3, 5, 6)])
def test_labels_of_any_shape_come_back(tmp_path, suffix, shape):
    labels = np.random.default_rng(0).integers(0, 200, shape, np.uint8)
    io.write_labels(tmp_path / f"a{suffix}", labels)
    [content] = io.read_contents(tmp_path / f"a{suffix}")
    assert content.kind == "labels"
    np.testing.assert_array_equal(content.data, labels)
