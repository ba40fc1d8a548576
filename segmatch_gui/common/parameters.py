"""The base of the parameter models, which drive controls, command-line options and saved work."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError


class Parameters(BaseModel):
    """The frozen, checked settings of one operation. Modules that define one import no numba or Qt."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise ValueError("; ".join(map(_describe, error.errors()))) from None

    def replace(self, **changes: Any) -> Any:
        """A checked copy with some values changed."""
        return type(self)(**{**dict(self), **changes})


def _describe(problem: Any) -> str:
    name = ".".join(map(str, problem["loc"]))
    cause = problem["msg"].removeprefix("Value error, ")
    return f"{name} = {problem['input']!r}: {cause}" if name else cause


def setting(
    default: Any,
    title: str,
    description: str,
    *,
    slider: tuple[float, float] | None = None,
    logarithmic: bool = False,
    advanced: bool = False,
    **bounds: Any,
) -> Any:
    """One field of a `Parameters` model.

    Parameters
    ----------
    title
        The control's label.
    description
        The tooltip and the option's help: the meaning, the unit, and which way it acts.
    slider, logarithmic
        The useful range, which may be narrower than the valid one, and how a slider spreads it.
    advanced
        Whether the control starts folded away.
    **bounds
        pydantic's `gt`, `ge`, `lt` and `le`.
    """
    hints: dict[str, Any] = {"slider": slider, "logarithmic": logarithmic, "advanced": advanced}
    return Field(default, title=title, description=description, json_schema_extra=hints, **bounds)
