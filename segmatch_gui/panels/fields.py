"""The Qt widget for one field of a `Parameters` model."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import NoneType
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo
from qtpy.QtCore import QSignalBlocker, Qt
from qtpy.QtWidgets import QCheckBox, QDoubleSpinBox, QLineEdit, QSlider, QSpinBox

from .widgets import Choice

SLIDER_STEPS = 200
DECIMALS = 3
UNBOUNDED = 10**9


@dataclass
class Control:
    """A widget, the signal that it has changed, and the way to its value."""

    native: Any
    changed: Any
    _read: Callable[[], Any]
    _write: Callable[[Any], object]

    @property
    def value(self) -> Any:
        return self._read()

    @value.setter
    def value(self, value: Any) -> None:
        self._write(value)


class _NumberBox(QDoubleSpinBox):
    """Shows 10 as 10, and not as 10.000."""

    def textFromValue(self, value: float) -> str:
        locale = self.locale()
        return super().textFromValue(value).rstrip(locale.zeroDigit()).rstrip(locale.decimalPoint())


def hints(field: FieldInfo) -> dict[str, Any]:
    """The `slider`, `logarithmic` and `advanced` of a `setting`."""
    return field.json_schema_extra if isinstance(field.json_schema_extra, dict) else {}


def control_for(field: FieldInfo, titles: Mapping[Any, str]) -> Control:
    """The control that suits a field's type. `titles` names the choices of a `Literal`."""
    kind = field.annotation
    if get_origin(kind) is Literal:
        choices = get_args(kind)
        box = Choice([titles.get(choice, str(choice).replace("_", " ")) for choice in choices], "")
        return Control(
            box,
            box.currentIndexChanged,
            lambda: choices[box.currentIndex()],
            lambda choice: box.setCurrentIndex(choices.index(choice)),
        )
    if kind is bool:
        check = QCheckBox()
        return Control(check, check.toggled, check.isChecked, check.setChecked)
    return _number(field) if kind in (int, float) else _text(field)


def slider_for(box: Control, field: FieldInfo) -> QSlider:
    """A slider over the useful range, tied to a spin box that takes any valid value."""
    low, high = hints(field)["slider"]
    warp, unwarp = (math.log, math.exp) if hints(field)["logarithmic"] else (float, float)
    start, span = warp(low), warp(high) - warp(low)
    whole_steps = field.annotation is int and warp is float
    steps = min(SLIDER_STEPS, round(span)) if whole_steps else SLIDER_STEPS
    slider = QSlider(Qt.Orientation.Horizontal)
    slider.setRange(0, steps)

    def slide(position: int) -> None:
        value = unwarp(start + span * position / steps)
        with QSignalBlocker(slider):
            box.value = round(value) if field.annotation is int else float(f"{value:.3g}")

    def follow() -> None:
        if not slider.signalsBlocked():
            with QSignalBlocker(slider):
                slider.setValue(round((warp(max(box.value, low)) - start) / span * steps))

    follow()
    slider.valueChanged.connect(slide)
    box.changed.connect(follow)
    return slider


def _number(field: FieldInfo) -> Control:
    box: Any = QSpinBox() if field.annotation is int else _NumberBox()
    least, low, high = 1, -UNBOUNDED, UNBOUNDED
    if field.annotation is float:
        least = 10**-DECIMALS
        box.setDecimals(DECIMALS)
    for bound in field.metadata:
        low = bound.gt + least if hasattr(bound, "gt") else getattr(bound, "ge", low)
        high = bound.lt - least if hasattr(bound, "lt") else getattr(bound, "le", high)
    box.setRange(low, high)
    box.setStepType(QSpinBox.StepType.AdaptiveDecimalStepType)
    box.setAlignment(Qt.AlignmentFlag.AlignCenter)
    box.setKeyboardTracking(False)
    return Control(box, box.valueChanged, box.value, box.setValue)


def _text(field: FieldInfo) -> Control:
    """Free text, which the model converts: a string, a list, or a value that may be left empty."""
    line, options = QLineEdit(), (field.annotation, *get_args(field.annotation))

    def read() -> Any:
        text = line.text().strip()
        if not text and NoneType in options:
            return None
        is_list = any(get_origin(option) in (tuple, list) for option in options)
        return text.replace(",", " ").split() if is_list else text

    def write(value: Any) -> None:
        items = value if isinstance(value, tuple | list) else [] if value is None else [value]
        line.setText(", ".join(map(str, items)))

    return Control(line, line.editingFinished, read, write)
