from qtpy.QtCore import QEvent, QPoint, QPointF, Qt
from qtpy.QtGui import QEnterEvent
from qtpy.QtWidgets import QApplication

from segmatch_gui.panels.widgets import Text, column


class CountingText(Text):
    paints = 0

    def paintEvent(self, event):
        self.paints += 1
        super().paintEvent(event)


def test_new_text_is_painted_once_however_deep_it_lies(qtbot):
    text = CountingText("12 segments")
    qtbot.addWidget(page := column(column(column(column(text)))))
    page.resize(300, 100)
    with qtbot.waitExposed(page):
        page.show()
    QApplication.sendEvent(text, QEvent(QEvent.Type.Leave))
    qtbot.wait(100)
    text.paints = 0
    text.setText("11 segments")
    qtbot.wait(100)
    assert text.paints == 1


def test_text_can_be_selected_and_stays_so_when_the_mouse_leaves(qtbot):
    qtbot.addWidget(text := Text("segments"))
    text.show()
    point = QPoint(10, text.height() // 2)
    QApplication.sendEvent(text, QEnterEvent(*[QPointF(point)] * 3))
    qtbot.mouseClick(text, Qt.MouseButton.LeftButton, pos=point)
    qtbot.mouseDClick(text, Qt.MouseButton.LeftButton, pos=point)
    QApplication.sendEvent(text, QEvent(QEvent.Type.Leave))
    assert text.selectedText() == "segments"
    assert text.focusPolicy() == Qt.FocusPolicy.NoFocus
