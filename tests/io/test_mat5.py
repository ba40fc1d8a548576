from pathlib import Path

import numpy as np
import pytest
import scipy.io

from segmatch_gui import io

# Files that MATLAB itself wrote, in many versions and both byte orders.
MATLAB_FILES = sorted(
    (Path(scipy.io.matlab.__file__).parent / "tests" / "data").glob("test*_[567].[1345]*.mat")
)


def flattened(name, value):
    if type(value) is not np.ndarray:
        return
    if value.dtype.kind in "buif" and value.size:
        yield name, value.tolist()
    for item in value.ravel("F") if value.dtype.hasobject else ():
        for field in value.dtype.names or [None]:
            yield from flattened(f"{name}.{field}", item[field]) if field else flattened(name, item)


@pytest.mark.parametrize(
    "path", [path for path in MATLAB_FILES if "hdf5" not in path.name], ids=lambda path: path.stem
)
def test_it_agrees_with_scipy(path):
    expected = {}
    for variable, value in scipy.io.loadmat(path).items():
        for name, numbers in flattened(variable, value):
            expected.setdefault(name, []).append(numbers)
    found = {name: [a.tolist() for a in arrays if a.size] for name, arrays in io.read_mat(path).items()}
    assert {name: arrays for name, arrays in found.items() if arrays} == expected


@pytest.mark.parametrize("compressed", [False, True])
def test_a_damaged_byte_never_crashes_and_never_passes_a_checksum(tmp_path, compressed):
    path, random = tmp_path / "a.mat", np.random.default_rng(0)
    people = np.array([(np.eye(3, 4, dtype=np.uint16),)] * 2, [("Segmentation", object)])
    scipy.io.savemat(path, {"groundTruth": people}, do_compression=compressed)
    original, refused = path.read_bytes(), 0
    for _ in range(700):
        damaged = bytearray(original)
        damaged[random.integers(120, len(damaged))] = random.integers(256)
        path.write_bytes(damaged)
        try:
            labelings = io.read_labelings(path)
        except ValueError:
            refused += 1
        else:
            assert not compressed or np.array_equal(labelings, [np.eye(3, 4)] * 2)
    assert refused > 100


def test_a_stretch_of_zeros_is_refused_at_its_start(tmp_path):
    scipy.io.savemat(tmp_path / "a.mat", {"a": np.ones((100, 100))})
    content = (tmp_path / "a.mat").read_bytes()
    (tmp_path / "a.mat").write_bytes(content[:136].ljust(len(content), b"\0"))
    with pytest.raises(ValueError, match="an element has no type"):
        io.read_mat(tmp_path / "a.mat")
