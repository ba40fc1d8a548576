import io as streams
import json
import zipfile
from pathlib import Path

import dask.array
import numpy as np
import pytest

import segmatch_gui as sm
from segmatch_gui import io

VERSION_1 = Path(__file__).parent / "fixtures" / "version-1.segmatch"
LAYER = (np.zeros((2, 2), np.uint8), {"name": "picture"}, "image")


def test_a_version_1_file_still_opens():
    (picture, segments), state = io.load_work(VERSION_1)
    assert picture[0].tolist() == [[0, 10, 200], [5, 210, 205]]
    assert picture[1:] == ({"name": "picture", "scale": [2, 0.5], "metadata": {}}, "image")
    assert segments[1:] == ({"name": "segments", "opacity": 0.5, "metadata": {"role": "merged"}}, "labels")
    assert state.pop("scores").tolist() == [0, 0.25]
    assert state == {"sigma": 10, "apart": [((0, 0), (1, 2))], "worst": np.inf, "by_step": {3: "forced"}}


@pytest.mark.parametrize("dtype", ["?", "u1", ">u2", "i8", "u8", "f2", ">f4", "f8"])
def test_arrays_come_back_bit_for_bit(tmp_path, dtype):
    noise = np.random.default_rng(0).bytes(480 * np.dtype(dtype).itemsize)  # NaNs with payloads among them
    whole = np.frombuffer(noise, dtype).reshape(20, 24)
    arrays = [whole, whole.T, whole[::2, ::-3], whole[:0], whole[0, 0, ...]]
    io.save_work(tmp_path / "a.segmatch", io.Work([(whole, {}, "image")], {"$array": arrays}))
    layers, state = io.load_work(tmp_path / "a.segmatch")
    for found, array in zip([layers[0][0], *state["$array"]], [whole, *arrays], strict=True):
        assert (found.dtype, found.shape, found.tobytes()) == (array.dtype, array.shape, array.tobytes())


def test_layers_that_shared_an_array_do_not_change_together(tmp_path):
    io.save_work(tmp_path / "a.segmatch", io.Work([LAYER, LAYER], {}))
    first, second = io.load_work(tmp_path / "a.segmatch").layers
    assert not np.shares_memory(first[0], second[0])


def test_a_failed_save_leaves_the_old_file_whole(tmp_path):
    def cancel(done):
        raise sm.Cancelled

    path = tmp_path / "a.segmatch"
    path.write_bytes(VERSION_1.read_bytes())
    huge = (dask.array.zeros((10**6, 10**6), chunks=10**5), {"name": "slide"}, "image")
    with pytest.raises(FileExistsError):
        io.save_work(path, io.Work([LAYER], {}))
    with pytest.raises(sm.Cancelled):
        io.save_work(path, io.Work([LAYER], {}), overwrite=True, progress=cancel)
    with pytest.raises(ValueError, match="got object"):
        io.save_work(path, io.Work([LAYER], {"odd": object()}), overwrite=True)
    with pytest.raises(ValueError, match=r"'slide' cannot be saved.*limit"):
        io.save_work(path, io.Work([huge], {}), overwrite=True)
    assert path.read_bytes() == VERSION_1.read_bytes()
    assert list(tmp_path.iterdir()) == [path]


def rewritten(tmp_path, change):
    with zipfile.ZipFile(VERSION_1) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members.pop("manifest.json"))
    change(manifest, members)
    with zipfile.ZipFile(tmp_path / "a.segmatch", "w") as archive:
        for name, content in {"manifest.json": json.dumps(manifest), **members}.items():
            archive.writestr(name, content)
    return tmp_path / "a.segmatch"


def header(shape, descr="|u1"):
    stream = streams.BytesIO()
    np.lib.format.write_array_header_1_0(stream, {"shape": shape, "fortran_order": False, "descr": descr})
    return {"arrays/0.npy": stream.getvalue()}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda manifest, _: manifest.update(version=2), "version 2.*Update SegMatch"),
        (lambda manifest, _: manifest.update(format="other"), "holds 'other'"),
        (lambda manifest, _: manifest["content"]["layers"][0].update(type="script"), "no layer type"),
        (lambda manifest, _: manifest["content"]["layers"][0].update(data="a.png"), "no array"),
        (
            lambda manifest, _: manifest["content"]["layers"][0]["attributes"].update(units=["9**9**9"]),
            "not a unit",
        ),
        (lambda _, members: members.pop("arrays/1.npy"), "damaged"),
        (lambda _, members: members.update(header((10**6, 10**6))), "limit"),
        (lambda _, members: members.update(header((10**4, 10**5))), "does not match"),
        (lambda _, members: members.update(header((1,), "|O")), "pickled"),
    ],
)
def test_a_newer_or_damaged_file_is_refused_with_the_reason(tmp_path, change, cause):
    with pytest.raises(ValueError, match=cause):
        io.load_work(rewritten(tmp_path, change))


def test_fuzzed_bytes_give_the_same_work_or_a_refusal(tmp_path):
    random, path = np.random.default_rng(0), tmp_path / "a.segmatch"
    original, expected = VERSION_1.read_bytes(), repr(io.load_work(VERSION_1))
    refused = 0
    for trial in range(1000):
        damaged = bytearray(original[: random.integers(1, len(original))] if trial % 5 == 0 else original)
        damaged[random.integers(len(damaged))] ^= int(random.integers(1, 256))
        path.write_bytes(damaged)
        try:
            assert repr(io.load_work(path)) == expected
        except ValueError as error:
            assert str(error).startswith(str(path))
            refused += 1
    assert 500 < refused < 1000


def test_a_fuzzed_manifest_gives_well_formed_layers_or_a_refusal(tmp_path):
    random = np.random.default_rng(0)
    values = [
        None,
        -1,
        "x",
        [],
        {},
        [[]],
        1e400,
        {"$array": "manifest.json"},
        {"$dict": [[[], 1]]},
        {"$tuple": 3},
    ]

    def mutate(manifest, _):
        parent = manifest
        while True:
            key = random.choice(list(parent)) if isinstance(parent, dict) else random.integers(len(parent))
            if random.random() < 0.2 or not (isinstance(parent[key], dict | list) and parent[key]):
                parent[key] = values[random.integers(len(values))]
                return
            parent = parent[key]

    opened = 0
    for _ in range(500):
        try:
            layers = io.read_layers(rewritten(tmp_path, mutate))
        except ValueError:
            continue
        assert [(type(data), kind) for data, _, kind in layers] == [
            (np.ndarray, "image"),
            (np.ndarray, "labels"),
        ]
        opened += 1
    assert 20 < opened < 500
