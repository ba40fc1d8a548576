import importlib
import subprocess
import sys
import threading

import numpy as np
import pytest

import segmatch_gui as sm
from segmatch_gui.affinity import AffinityParameters
from segmatch_gui.common.images import grey_levels
from segmatch_gui.common.numbering import number_segments
from segmatch_gui.common.threads import thread_map


def python(code, **options):
    return subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True, **options
    ).stdout


def test_importing_the_package_loads_nothing_heavy():
    assert (
        python("import sys, segmatch_gui; print({'numba', 'napari', 'qtpy'} & set(sys.modules))") == "set()\n"
    )


def test_every_public_name_resolves():
    importlib.import_module("segmatch_gui.oversegment.parameters")
    assert all(callable(getattr(sm, name)) for name in sm.__all__)


def test_a_cached_kernel_follows_a_change_to_its_callee_in_another_file(tmp_path):
    header = "from segmatch_gui.common.jit import kernel\n"
    (tmp_path / "caller.py").write_text(
        header + "from segmatch_gui_callee import value\n@kernel\ndef call():\n    return value()\n"
    )
    for value in (1, 22):
        (tmp_path / "segmatch_gui_callee.py").write_text(
            header + f"@kernel\ndef value():\n    return {value}\n"
        )
        assert python("import caller; print(caller.call())", cwd=tmp_path) == f"{value}\n"


def test_kernels_work_where_no_cache_can_be_written(tmp_path, monkeypatch):
    # A file in each cache folder's place stops even root from writing there.
    (tmp_path / "__pycache__").touch()
    for variable in ("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"):
        monkeypatch.setenv(variable, str(tmp_path / "__pycache__"))
    (tmp_path / "lone.py").write_text(
        "from segmatch_gui.common.jit import kernel\n@kernel\ndef f():\n    return 7\n"
    )
    assert python("import lone; print(lone.f())", cwd=tmp_path) == "7\n"
    assert not list(tmp_path.rglob("*.nbi"))


@pytest.mark.parametrize("distinct", [1, 600, 50_000])
def test_numbering_goes_by_first_appearance(distinct):
    rng = np.random.default_rng(distinct)
    labels = rng.choice(rng.integers(-(2**63), 2**63, distinct), 80_000)
    seen = {}
    expected = [seen.setdefault(value, len(seen)) for value in labels.tolist()]
    numbers, firsts = number_segments(labels)
    assert numbers.tolist() == expected and labels[firsts].tolist() == list(seen)


def test_alpha_is_dropped_unless_the_axis_is_named_as_channels():
    rgba = np.arange(16, dtype=np.uint8).reshape(2, 2, 4)
    np.testing.assert_array_equal(grey_levels(rgba), rgba[..., :3])
    np.testing.assert_array_equal(grey_levels(rgba, channels=True), rgba)
    np.testing.assert_array_equal(grey_levels(rgba, channels=False), rgba[..., None])


def test_thread_map_keeps_the_order_and_stops_when_cancelled(monkeypatch):
    monkeypatch.setenv("SEGMATCH_THREADS", "3")
    assert thread_map(abs, range(0, -50, -1)) == list(range(50))

    def cancel(done):
        raise sm.Cancelled

    with pytest.raises(sm.Cancelled):
        thread_map(abs, range(50), cancel)
    monkeypatch.setenv("SEGMATCH_THREADS", "many")
    with pytest.raises(ValueError, match="SEGMATCH_THREADS"):
        thread_map(abs, [1])


def test_thread_map_nests_and_passes_on_a_helpers_error(monkeypatch):
    monkeypatch.setenv("SEGMATCH_THREADS", "2")
    assert thread_map(lambda n: sum(thread_map(abs, range(n))), range(5)) == [0, 0, 1, 3, 6]
    caller, both = threading.current_thread(), threading.Barrier(2, timeout=30)

    def fail_elsewhere(_):
        both.wait()
        if threading.current_thread() is not caller:
            raise KeyError

    with pytest.raises(KeyError):
        thread_map(fail_elsewhere, range(2))


def test_parameters_name_the_bad_value():
    with pytest.raises(ValueError, match=r"^sigma = -1: .*greater than 0$"):
        AffinityParameters().replace(sigma=-1)


def test_work_that_outlives_the_main_thread_still_ends(monkeypatch):
    """An export goes on after the window is closed, when Python's thread pools refuse new tasks."""
    monkeypatch.setenv("SEGMATCH_THREADS", "2")
    code = """
import threading
from segmatch_gui.common.blas import serial_blas
from segmatch_gui.common.interrupt import interruptible
from segmatch_gui.common.threads import thread_map

def export():
    threading.main_thread().join()
    with serial_blas():
        print(interruptible(lambda _: thread_map(abs, [-1, -2]), lambda _: None))

threading.Thread(target=export).start()
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[1, 2]\n"
