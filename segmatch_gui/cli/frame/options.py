"""Make command-line options from parameter models, and models from the options given."""

import argparse
import math
from collections.abc import Collection, Iterator
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

from ...common.parameters import Parameters
from ...io.commands import option_name

Model = TypeVar("Model", bound=Parameters)


def add_options(
    parser: argparse.ArgumentParser | argparse._ArgumentGroup,
    model: type[Parameters],
    title: str | None = None,
    skip: Collection[str] = (),
) -> argparse._ArgumentGroup:
    """Add an option for each field of `model` and of the models nested in it, and return their group."""
    is_parser = isinstance(parser, argparse.ArgumentParser)
    group: Any = parser.add_argument_group(title or "settings") if is_parser else parser
    for name, field, default in _fields(model()):
        if name not in skip:
            shown = " ".join(map(str, default)) if isinstance(default, tuple) else default
            text = field.description if default is None else f"{field.description} (default: {shown})"
            options = _parsing(field.annotation)
            group.add_argument(
                option_name(name), default=argparse.SUPPRESS, help=str(text).replace("%", "%%"), **options
            )
    return group


def from_options(arguments: argparse.Namespace, model: type[Model] | Model) -> Model:
    """The model's defaults, or the values of a given instance, changed by the options on the command line."""
    defaults = model() if isinstance(model, type) else model
    changes = {
        name: from_options(arguments, value)
        if isinstance(value, Parameters)
        else getattr(arguments, name, value)
        for name, value in defaults
    }
    return defaults.replace(**changes)


def given_options(arguments: argparse.Namespace, model: type[Parameters]) -> list[str]:
    """The options of `model` that stand on the command line."""
    return [option_name(name) for name, _, _ in _fields(model()) if hasattr(arguments, name)]


def add_image_options(parser: argparse.ArgumentParser, kind: str = "judged from their pixels") -> None:
    """Add `--as` (read as `kind`, whose default is described) and `--value-range`."""
    parser.add_argument(
        "--as",
        dest="kind",
        choices=["image", "labels"],
        help=f"what the PNG, TIFF and other lossless files hold (default: {kind})",
    )
    add_range_option(parser)


def add_range_option(parser: argparse.ArgumentParser, extremes: str = "each image's extremes") -> None:
    """Add `--value-range`, whose default for other types than 8 bits is `extremes`."""
    parser.add_argument(
        "--value-range",
        nargs=2,
        type=float,
        action=_Range,
        metavar=("LOW", "HIGH"),
        help=f"the values that count as 0 and 255 (default: those for 8 bits, else {extremes})",
    )


class _Range(argparse.Action):
    """Refuses a bad range once, and not for each file of a folder."""

    def __call__(self, parser: Any, arguments: argparse.Namespace, values: Any, option: Any = None) -> None:
        low, high = values
        if not -math.inf < low < high < math.inf:
            raise ValueError(f"A value range runs from a lower to a higher number; got {low:g} and {high:g}.")
        arguments.value_range = low, high


def add_json_option(parser: argparse.ArgumentParser) -> None:
    """Add `--json`."""
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def add_overwrite_option(parser: argparse.ArgumentParser) -> None:
    """Add `--overwrite`."""
    parser.add_argument("--overwrite", action="store_true", help="replace output files that exist")


def _fields(defaults: Parameters) -> Iterator[tuple[str, Any, Any]]:
    for name, value in defaults:
        if isinstance(value, Parameters):
            yield from _fields(value)
        else:
            yield name, type(defaults).model_fields[name], value


def _parsing(annotation: Any) -> dict[str, Any]:
    """The arguments of `add_argument` that read a value of this type. The model checks its bounds."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Annotated, Union, UnionType):
        return _parsing(next(argument for argument in arguments if argument is not NoneType))
    if origin is Literal:
        return {"choices": arguments, "type": type(arguments[0])}
    if origin in (tuple, list):
        count = "*" if origin is list or arguments[-1] is ... else len(arguments)
        return {**_parsing(arguments[0]), "nargs": count}
    if annotation is bool:
        return {"action": argparse.BooleanOptionalAction}
    return {"type": annotation, "metavar": {int: "N", float: "X"}.get(annotation)}
