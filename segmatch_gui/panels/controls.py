"""Controls generated from a `Parameters` model."""

import math
from collections.abc import Collection
from types import NoneType
from typing import Any, Generic, Literal, TypeVar, get_args, get_origin

from magicgui import widgets
from pydantic.fields import FieldInfo
from qtpy.QtCore import QSignalBlocker, Qt, Signal
from qtpy.QtWidgets import QFormLayout, QLabel, QSlider, QWidget

from ..common.parameters import Parameters
from .widgets import Fold, attempt, column, row, set_tip

Model = TypeVar("Model", bound=Parameters)

SLIDER_STEPS = 200


class Form(QWidget, Generic[Model]):
    """One control for each field of a model, with the advanced ones folded away.

    Parameters
    ----------
    initial
        The model, filled with the values to start from.
    only, without
        The names of the fields to show, or to leave out. Fields not shown keep their values.
    fold
        Whether advanced fields are folded.

    Attributes
    ----------
    controls, sliders
        The magicgui widget of each field, and the `QSlider` beside it if it has one.
    """

    changed = Signal()

    def __init__(
        self,
        initial: Model,
        *,
        only: Collection[str] | None = None,
        without: Collection[str] = (),
        fold: bool = True,
    ) -> None:
        super().__init__()
        self._base = initial
        self.controls: dict[str, Any] = {}
        self.sliders: dict[str, QSlider] = {}
        self._rows: dict[str, tuple[QWidget, QWidget]] = {}
        advanced = QWidget()
        main_layout, advanced_layout = _form_layout(self), _form_layout(advanced)
        for name, field in type(initial).model_fields.items():
            if name not in without and (only is None or name in only):
                folded = fold and _hints(field).get("advanced")
                (advanced_layout if folded else main_layout).addRow(*self._add(name, field))
        self.more = Fold("More", column(advanced))
        if advanced_layout.rowCount():
            main_layout.addRow(self.more)

    @property
    def value(self) -> Model:
        """The checked settings. Raises `ValueError` while a control holds something invalid."""
        fields = type(self._base).model_fields
        return self._base.replace(**{name: _read(c, fields[name]) for name, c in self.controls.items()})

    @value.setter
    def value(self, value: Model) -> None:
        self._base = value
        with QSignalBlocker(self):
            for name, control in self.controls.items():
                _write(control, getattr(value, name))
        self.changed.emit()

    def set(self, **changes: Any) -> None:
        """Change some values, with one `changed` signal."""
        self.value = self.value.replace(**changes)

    def show_field(self, name: str, shown: bool) -> None:
        """Hide a field that has no effect just now, or show it again."""
        for widget in self._rows[name]:
            widget.setVisible(shown)

    def _add(self, name: str, field: FieldInfo) -> tuple[QWidget, QWidget]:
        control = self.controls[name] = _control(field)
        _write(control, getattr(self._base, name))
        caption, holder = QLabel(field.title or name), control.native
        parts = [holder]
        if _hints(field).get("slider") and field.annotation in (int, float):
            self.sliders[name] = _slider(control, field)
            control.native.setFixedWidth(84)
            parts.append(self.sliders[name])
            holder = row(*reversed(parts))
        for widget in (caption, *parts):
            set_tip(widget, field.description or "")
            widget.setAccessibleName(caption.text())
        if isinstance(control, widgets.LineEdit):
            control.native.editingFinished.connect(self._announce)
        else:
            control.changed.connect(self._announce)
        self._rows[name] = caption, holder
        return caption, holder

    def _announce(self) -> None:
        attempt(self, lambda: (self.value, self.changed.emit()))


def _form_layout(owner: QWidget) -> QFormLayout:
    layout = QFormLayout(owner)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(4)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return layout


def _hints(field: FieldInfo) -> dict[str, Any]:
    return field.json_schema_extra if isinstance(field.json_schema_extra, dict) else {}


def _control(field: FieldInfo) -> Any:
    kind = field.annotation
    if get_origin(kind) is Literal:
        return widgets.ComboBox(
            choices=[(str(choice).replace("_", " "), choice) for choice in get_args(kind)]
        )
    if kind is bool:
        return widgets.CheckBox(text="")
    if kind not in (int, float):
        return widgets.LineEdit()
    least = 1 if kind is int else 0.001
    low, high = -(10**9), 10**9
    for bound in field.metadata:
        low = bound.gt + least if hasattr(bound, "gt") else getattr(bound, "ge", low)
        high = bound.lt - least if hasattr(bound, "lt") else getattr(bound, "le", high)
    if kind is int:
        box: Any = widgets.SpinBox(value=max(low, min(0, high)), min=low, max=high)
    else:
        box = widgets.FloatSpinBox(value=max(low, min(0, high)), min=low, max=high)
        box.native.setDecimals(3)
        box.native.setRange(low, high)
        box.native.textFromValue = lambda value: f"{value:g}"
    box.native.setKeyboardTracking(False)
    return box


def _read(control: Any, field: FieldInfo) -> Any:
    if not isinstance(control, widgets.LineEdit) or field.annotation is str:
        return control.value
    text, options = control.value.strip(), (field.annotation, *get_args(field.annotation))
    if not text and NoneType in options:
        return None
    if any(get_origin(option) in (tuple, list) for option in options):
        return text.replace(",", " ").split()
    return text


def _write(control: Any, value: Any) -> None:
    if isinstance(control, widgets.LineEdit):
        items = value if isinstance(value, tuple | list) else [] if value is None else [value]
        value = ", ".join(map(str, items))
    control.value = value


def _slider(box: Any, field: FieldInfo) -> QSlider:
    """A slider over the useful range, tied to a spin box that takes any valid value."""
    low, high = _hints(field)["slider"]
    warp, unwarp = (math.log, math.exp) if _hints(field)["logarithmic"] else (float, float)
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
    box.native.valueChanged.connect(follow)
    return slider
