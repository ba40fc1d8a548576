"""Choose a subcommand or the window, and turn errors into one line."""

import argparse
import atexit
import difflib
import gc
import importlib
import logging
import os
import pkgutil
import sys
import warnings
from collections.abc import Sequence
from io import TextIOWrapper
from pathlib import Path
from types import ModuleType

from ...io.files import describe_error
from .console import warn
from .launcher import open_window

_INTERRUPTED = 130


def main(words: Sequence[str] | None = None) -> int:
    """Run a command line, and return its exit status."""
    if words is None:
        _set_up_process()
    words = list(sys.argv[1:] if words is None else words)
    try:
        if words and words[0] in _subcommand_names():
            return _run_subcommand(words[0], words[1:])
        if words and not words[0].startswith("-") and not Path(words[0]).exists():
            near = difflib.get_close_matches(words[0].lower(), _subcommand_names(), 1)
            hint = f"Did you mean `segmatch {near[0]}`?" if near else "`segmatch --help` lists the commands."
            raise ValueError(f"{words[0]}: There is no such file or command. {hint}")
        return open_window(_window_parser(words).parse_args(words).files)
    except BrokenPipeError:  # Whatever read the output, `head` for one, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except FileExistsError as error:
        warn(f"{describe_error(error)} Choose another name, or add --overwrite.")
    except (ValueError, OSError, MemoryError) as error:
        warn(describe_error(error))
    except KeyboardInterrupt:
        warn("Interrupted.")
        return _INTERRUPTED
    return 1


def _set_up_process() -> None:
    # The readers check sizes and damage themselves, and report them with the file's name.
    warnings.filterwarnings("ignore", "Image size", module="PIL")
    logging.getLogger("tifffile").disabled = True
    if isinstance(sys.stdout, TextIOWrapper):  # A pipe's encoding may lack σ, or a name's script.
        sys.stdout.reconfigure(errors="backslashreplace")
    atexit.register(gc.freeze)  # or Python searches all of numba's objects for cycles as it ends


def _subcommand_names() -> list[str]:
    modules = pkgutil.iter_modules([str(Path(__file__).parents[1])])
    return [module.name for module in modules if not module.ispkg and not module.name.startswith("_")]


def _subcommand(name: str) -> ModuleType:
    return importlib.import_module(f"..{name}", __package__)


def _run_subcommand(name: str, words: list[str]) -> int:
    module = _subcommand(name)
    parser = argparse.ArgumentParser(
        f"segmatch {name}", description=module.__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    module.add_arguments(parser)
    return module.run(parser.parse_args(words)) or 0


def _window_parser(words: list[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "segmatch",
        usage="segmatch [FILE ...]\n       segmatch COMMAND ...",
        description="See and measure image structure. With no command, open the window.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "files",
        nargs="*",
        type=Path,
        metavar="FILE",
        help="images, labelings, folders of them, points or saved work (default: a sample)",
    )
    if any(word.startswith("-") for word in words):  # The window need not wait for these to load.
        from importlib.metadata import version

        parser.add_argument("--version", action="version", version=f"SegMatch {version('segmatch-gui')}")
        lines = [
            f"  {name:10}{(_subcommand(name).__doc__ or '').splitlines()[0]}" for name in _subcommand_names()
        ]
        parser.epilog = "\n".join(["commands (each has its own --help):", *lines])
    return parser
