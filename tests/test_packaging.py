"""What the package declares, and what the set-up script does on a machine that lacks something."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

import run

ROOT = Path(__file__).parents[1]


def imported_packages(*folders):
    nodes = [
        node
        for folder in folders
        for path in (ROOT / folder).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
    ]
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
    return {name.partition(".")[0] for name in names} - sys.stdlib_module_names - {"segmatch_gui"}


def test_every_imported_package_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    requirements = project["dependencies"] + project["optional-dependencies"]["cluster"]
    declared = {re.match(r"[\w-]+", requirement)[0] for requirement in requirements}
    providers = {
        module: {name.lower().replace("_", "-") for name in names}
        for module, names in packages_distributions().items()
    }
    assert [
        module
        for module in imported_packages("segmatch_gui", "plugins")
        if not providers.get(module, set()) & declared
    ] == []


@pytest.mark.skipif(sys.platform != "linux", reason="system packages are installed on Linux only")
@pytest.mark.parametrize("allowed", [True, False])
def test_a_missing_library_is_installed_or_named(monkeypatch, capsys, allowed):
    libraries, commands = {"libsegmatch-absent.so.0": "libabsent0"}, []

    def call(command, **_):
        commands.append(command)
        if allowed and "install" in command:
            libraries.clear()

    monkeypatch.setattr(run, "LIBRARIES", libraries)
    monkeypatch.setattr(run.subprocess, "call", call)
    monkeypatch.setattr(run.shutil, "which", lambda name: name)
    run.install_system_packages(virtual_screen=False)
    assert commands[-1][-1] == "libabsent0"
    assert ("sudo apt-get install libabsent0" in capsys.readouterr().err) != allowed
