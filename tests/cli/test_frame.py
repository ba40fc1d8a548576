import argparse
import json
import os
import shlex
import subprocess
import sys
from typing import Literal

import numpy as np
import pytest

from segmatch_gui import io
from segmatch_gui.cli import frame, main
from segmatch_gui.common.parameters import Parameters, setting


class Inner(Parameters):
    sigma: float = setting(10.0, "σ", "100% of it.", gt=0)


class Outer(Parameters):
    inner: Inner = Inner(sigma=3)
    bins: Literal[8, 12] = setting(8, "Bins", "Bins.")
    soft_edges: bool = setting(True, "Soft", "Soft.")
    scales: tuple[float, ...] = setting((1.0,), "Scales", "Scales.")
    offset: float | None = setting(None, "Offset", "Offset.")


def parse(words):
    parser = argparse.ArgumentParser()
    frame.add_options(parser, Outer)
    assert "100% of it. (default: 3.0)" in parser.format_help()
    return frame.from_options(parser.parse_args(words), Outer)


@pytest.mark.parametrize(
    "settings",
    [Outer(), Outer(inner=Inner(), bins=12, soft_edges=False, scales=(0.5, 1 / 3), offset=-1e-7)],
)
def test_a_copied_command_gives_its_settings_back(settings):
    assert parse(shlex.split(io.command_line("any", settings))[2:]) == settings


@pytest.mark.parametrize("value", ["0", "nan"])
def test_the_model_checks_the_options(value):
    with pytest.raises(ValueError, match="sigma"):
        parse(["--sigma", value])


def test_help_lists_the_commands_and_loads_nothing_heavy():
    script = (
        "import contextlib, sys\n"
        "from segmatch_gui.cli import main\n"
        "from segmatch_gui.cli.frame.main import _subcommand_names\n"
        "for words in [[], *([name] for name in _subcommand_names())]:\n"
        "    with contextlib.suppress(SystemExit): main([*words, '--help'])\n"
        "print(sorted({'numba', 'qtpy', 'napari', 'scipy', 'dask'} & set(sys.modules)))"
    )
    output = subprocess.run(
        [sys.executable, "-Xutf8", "-c", script], capture_output=True, check=True
    ).stdout.decode()
    assert "compare   Measure" in output and "usage: segmatch segment" in output
    assert output.splitlines()[-1] == "[]"


def test_a_mistyped_command_is_one_line_of_plain_text(capsys):
    assert main(["segmnet\x1b[2J\n"]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert line.startswith(r"segmatch: segmnet\x1b[2J") and "no such file or command" in line


def test_a_mistyped_command_with_options_gets_a_suggestion(capsys):
    assert main(["segmnet", "a.png", "-o", "b.tif"]) == 1
    assert "`segmatch segment`?" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_the_window_without_a_display_says_so(monkeypatch, capsys):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    assert main([]) == 1
    assert "no display" in capsys.readouterr().err


def test_json_is_strict(capsys):
    frame.print_json({"scores": np.array([0.5, np.nan]), "count": np.int32(2)})
    assert json.loads(capsys.readouterr().out) == {"scores": [0.5, None], "count": 2}


def test_help_is_printed_where_only_ascii_can_be():
    command = [sys.executable, "-m", "segmatch_gui", "segment", "--help"]
    assert b"--sigma" in subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "ascii"})
