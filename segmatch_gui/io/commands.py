"""Write parameter models as the `segmatch` command that reproduces them."""

import os
import shlex
from collections.abc import Iterator

from ..common.parameters import Parameters


def option_name(field: str) -> str:
    """The command-line option of a model's field."""
    return "--" + field.replace("_", "-")


def command_line(subcommand: str, *parts: str | os.PathLike[str] | Parameters, **options: object) -> str:
    """A command for a POSIX shell, in which every name stays one inert word.

    Parameters
    ----------
    *parts
        File names, and models, whose settings are written where they differ from the defaults.
    **options
        Further options. None is left out.

    >>> from segmatch_gui.affinity.parameters import AffinityParameters
    >>> command_line("segment", "my cat.png", AffinityParameters(sigma=20), method="merge", output="out")
    "segmatch segment 'my cat.png' --sigma 20 --method merge --output out"
    """
    words = ["segmatch", subcommand]
    for part in parts:
        if isinstance(part, Parameters):
            words += _changed_options(part, type(part)())
        else:
            words.append(f"./{part}" if str(part).startswith("-") else str(part))
    for name, value in options.items():
        words += _option(name, value)
    return shlex.join(words)


def _changed_options(settings: Parameters, defaults: Parameters) -> Iterator[str]:
    for name, value in settings:
        if isinstance(value, Parameters):
            yield from _changed_options(value, getattr(defaults, name))
        elif value != getattr(defaults, name):
            yield from _option(name, value)


def _option(name: str, value: object) -> list[str]:
    if value is None:
        return []
    if isinstance(value, bool):
        return [option_name(name if value else f"no_{name}")]
    if isinstance(value, tuple | list):
        return [option_name(name), *map(_word, value)]
    word = _word(value)
    return [f"{option_name(name)}={word}"] if word.startswith("-") else [option_name(name), word]


def _word(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
