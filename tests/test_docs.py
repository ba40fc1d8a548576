"""Run the Python blocks of each page from top to bottom, in an empty folder, and follow its links."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from segmatch_gui.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
LOCAL_LINK = re.compile(r"\]\((?!\w+:|#)([^)#\s]+)")
SAMPLE_COMMAND = re.compile(r"^segmatch (\w+ sample_data/.*)", re.MULTILINE)


def name(page):
    return page.stem


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, namespace = page.read_text("utf-8"), {"__name__": "__main__"}
    for block in BLOCK.finditer(text):
        # The blank lines make a traceback point at the page's own line.
        source = "\n" * text.count("\n", 0, block.start(1)) + block[1]
        exec(compile(source, page, "exec"), namespace)


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_the_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text("utf-8"))
    assert [link for link in LOCAL_LINK.findall(prose) if not (page.parent / link).exists()] == []


def test_the_commands_on_the_sample_files_run(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "sample_data", tmp_path / "sample_data").parent)
    monkeypatch.setattr("segmatch_gui.io.jobs.user_cache_path", lambda name: tmp_path / "cache")
    commands = SAMPLE_COMMAND.findall((ROOT / "docs" / "command-line.md").read_text("utf-8"))
    assert commands
    assert [command for command in commands if main(shlex.split(command))] == []
