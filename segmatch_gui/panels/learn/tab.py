"""The Learn tab: the list of lessons."""

from functools import partial
from typing import TYPE_CHECKING

from ..tab import Tab
from ..widgets import Button, Text
from .agreement import AgreementLesson
from .clusters import ClustersLesson
from .entropy import EntropyLesson
from .lesson import Lesson
from .merging import MergingLesson
from .partitions import PartitionsLesson
from .reach import ReachLesson
from .shifts import ShiftsLesson
from .window import LessonWindow

if TYPE_CHECKING:
    from ..dock import Dock

LESSONS: tuple[type[Lesson], ...] = (
    EntropyLesson,
    PartitionsLesson,
    ReachLesson,
    MergingLesson,
    AgreementLesson,
    ShiftsLesson,
    ClustersLesson,
)


class LearnTab(Tab):
    """Opens lessons in `slides`. They draw only there, so the viewer is never touched."""

    def __init__(self, dock: "Dock") -> None:
        super().__init__(dock)
        self.slides = LessonWindow(self, LESSONS)
        self.buttons = [
            Button(
                f"{index + 1}   {lesson.title}\n     {lesson.question}",
                f"Open this lesson. Try: {lesson.task}",
                partial(self.slides.open, index),
            )
            for index, lesson in enumerate(LESSONS)
        ]
        for button in self.buttons:
            button.setStyleSheet("QPushButton {text-align: left; padding: 7px 10px}")
        note = Text("Lessons open in their own window, ready for a projector. Your layers stay as they are.")
        self.add(note, *self.buttons)

    def left(self) -> None:
        self.slides.close()
