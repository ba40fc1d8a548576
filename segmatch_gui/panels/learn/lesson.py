"""What every lesson is made of."""

from typing import Any, ClassVar

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QGridLayout, QHBoxLayout, QVBoxLayout, QWidget

from ..controls import Form, Model
from ..jobs import Work
from ..plots import ORANGE
from ..tab import Tab
from ..widgets import Text, row, set_tip
from .figure import Figure
from .formula import Formula, typeset


class Lesson(QWidget):
    """One slide: a formula, figures, a sentence on what they show, and one thing to try.

    A lesson fills in the texts below and three methods: `build`, `work` and `draw`.
    """

    title: ClassVar[str]
    question: ClassVar[str]
    formula: ClassVar[str]  # in matplotlib's mathtext
    task: ClassVar[str]
    source: ClassVar[str]  # where the data comes from

    def __init__(self, tab: Tab, place: str) -> None:
        super().__init__()
        self.tab = tab
        self.answer: Any = None
        self.figures: list[Figure] = []
        self.equation = Formula(tab.viewer)
        self.reading = _centred("Computing…", "reading")
        heading, task = Text(self.title), _centred(f"Try: {self.task}", "task")
        heading.setObjectName("title")
        task.setStyleSheet(f"border: 2px solid {ORANGE}; border-radius: 6px; padding: 4px")
        self._grid, self._controls = QGridLayout(), QHBoxLayout()
        self._grid.setHorizontalSpacing(20)
        self._controls.setSpacing(12)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 4)
        layout.addWidget(row(heading, f"{self.question}   ·   {place}"))
        layout.addWidget(self.equation)
        layout.addLayout(self._grid, 1)
        layout.addWidget(self.reading)
        layout.addWidget(task)
        layout.addLayout(self._controls)
        self.build()

    def build(self) -> None:
        """Make the figures and the controls."""
        raise NotImplementedError

    def work(self) -> Work:
        """What to compute, off the main thread, for the controls as they stand."""
        raise NotImplementedError

    def draw(self, answer: Any) -> str:
        """Fill the emptied figures, and return the sentence that goes under them."""
        raise NotImplementedError

    def figure(self, tip: str, width: int = 1, axes: tuple[str, str] | None = None) -> Figure:
        """Add a figure at the right, with this share of the width. One with `axes` is a chart."""
        figure, place = Figure(self.tab.viewer, _centred("", "caption"), axes), len(self.figures)
        set_tip(figure, tip)
        self._grid.addWidget(figure.caption, 0, place)
        self._grid.addWidget(figure, 1, place)
        self._grid.setColumnStretch(place, width)
        self._grid.setRowStretch(1, 1)
        self.figures.append(figure)
        return figure

    def controls(self, *widgets: QWidget, stretch: int = 0) -> None:
        """Add controls to the row at the foot."""
        for widget in widgets:
            self._controls.addWidget(widget, stretch)

    def slider(self, initial: Model, field: str) -> Form[Model]:
        """Add the control for one field of a model. Moving it computes the lesson again."""
        form = Form(initial, only=[field])
        form.controls[field].native.setFixedWidth(110)
        form.changed.connect(self.refresh)
        self.controls(form, stretch=1)
        return form

    def start(self) -> None:
        """Compute whatever the slide needs, now that it is on show."""
        formula = self.formula
        self.tab.run("formula", lambda _: typeset(formula), self.equation.show_mask, failed=self.complain)
        self.refresh()

    def refresh(self) -> None:
        """Compute and draw again."""
        self.tab.run("lesson", self.work(), self._show, follow=True, failed=self.complain)

    def complain(self, message: str) -> None:
        """Show what is wrong in the slide itself, which may be hiding the dock."""
        self.reading.setText(message)

    def restyle(self, zoom: float) -> None:
        """Follow the theme and the window's size."""
        self.reading.setMinimumHeight(round(58 * zoom))  # two lines, so that the figures never jump
        self.equation.setFixedHeight(round(78 * zoom))
        for figure in self.figures:
            figure.restyle(zoom)
        if self.answer is not None:
            self._show(self.answer)

    def _show(self, answer: object) -> None:
        self.answer = answer
        for figure in self.figures:
            figure.clear()
        self.reading.setText(self.draw(answer))


def _centred(text: str, name: str) -> Text:
    label = Text(text)
    label.setObjectName(name)
    label.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return label
