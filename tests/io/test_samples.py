import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import numpy as np
import pytest

import segmatch_gui as sm
from segmatch_gui import io
from segmatch_gui.io import samples
from segmatch_gui.io.scene import synthetic_scene

SAMPLE_DATA = Path(__file__).parents[2] / "sample_data"


def test_the_sample_files_are_the_scene():
    picture, labelings = synthetic_scene()
    assert np.abs(io.read_image(SAMPLE_DATA / "scene.png") - picture.astype(int)).max() <= 1
    for stored, drawn in zip(io.read_labelings(SAMPLE_DATA / "scene.mat"), labelings.values(), strict=True):
        assert sm.smi(stored, drawn).score > 0.95


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A local stand-in for the data set's host, which serves the scene."""
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=SAMPLE_DATA))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    hashes = {
        name: hashlib.sha256((SAMPLE_DATA / name).read_bytes()).hexdigest()
        for name in ("scene.png", "scene.mat")
    }
    monkeypatch.setattr(samples, "BSDS_URL", f"http://127.0.0.1:{server.server_port}/")
    monkeypatch.setattr(samples, "BSDS_HASHES", hashes)
    monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield server
    stop(server)


def stop(server):
    server.shutdown()
    server.server_close()


def test_the_download_is_credited_and_made_once(server):
    layers = samples.bsds_layers()
    assert [kind for *_, kind in layers] == ["image"] + 4 * ["labels"]
    assert all("non-commercial" in attributes["metadata"]["credit"] for _, attributes, _ in layers)
    stop(server)
    assert len(samples.bsds_layers()) == 5


def test_offline_is_said_clearly(server):
    stop(server)
    with pytest.raises(ValueError, match="needs the internet"):
        samples.bsds_layers()


def test_a_changed_file_is_refused(server, tmp_path):
    samples.BSDS_HASHES["scene.png"] = "0" * 64
    with pytest.raises(ValueError, match="hash"):
        samples.bsds_layers()
    assert not list(tmp_path.rglob("*.png"))


def test_the_pinned_hashes_are_those_of_the_data_set(data):
    for name, pinned in samples.BSDS_HASHES.items():
        assert hashlib.sha256((data / "BSDS500" / name).read_bytes()).hexdigest() == pinned
