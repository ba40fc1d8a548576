"""Pictures of a match, and of a detector's exemplars."""

import numpy as np
from napari.utils.colormaps import ensure_colormap
from qtpy.QtCore import QSize, Qt
from qtpy.QtGui import QColor, QIcon
from qtpy.QtWidgets import QGridLayout, QLabel, QListWidget, QListWidgetItem, QWidget

from ...common.images import luma
from ...detect import Detector, Match
from ...detect.boosting import BoostedExemplars
from ...detect.patches import resized
from ..plots import BLUE, ORANGE, pixmap
from ..widgets import set_tip

_MOST_SHOWN = 50
_CARD_WIDTH, _PATCH_HEIGHT, _PLOT_HEIGHT, _BINS = 64, 40, 24, 32


class MatchView(QWidget):
    """A detection, its best exemplar, and where they agree."""

    def __init__(self) -> None:
        super().__init__()
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(2)
        self.pictures, self.captions = [QLabel() for _ in range(3)], [QLabel() for _ in range(3)]
        for place, labels in enumerate(zip(self.pictures, self.captions, strict=True)):
            for line, label in enumerate(labels):
                grid.addWidget(label, line, place, Qt.AlignmentFlag.AlignCenter)
        set_tip(self.pictures[2], "Yellow where the structure agrees, and dark blue where it does not.")

    def display(self, match: Match) -> None:
        colours = ensure_colormap("viridis").map(match.agreement.ravel())[:, :3]
        pictures = (
            _visible(match.window),
            _visible(match.exemplar),
            255 * colours.reshape(-1, match.window.shape[1], 3),
        )
        texts = (
            "Found",
            "Exemplar, mirrored" if match.mirrored else "Exemplar",
            f"Alike: {match.similarity:.3f}",
        )
        height, width = match.agreement.shape
        for label, caption, picture, text in zip(self.pictures, self.captions, pictures, texts, strict=True):
            label.setPixmap(pixmap(picture, min(112, 72 * max(height, width) // height)))
            caption.setText(text)


class Gallery(QListWidget):
    """The weightiest exemplars. Under AdaBoost's stand the training patches' responses, and the threshold."""

    def __init__(self) -> None:
        super().__init__()
        self.setViewMode(QListWidget.ViewMode.IconMode)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setMovement(QListWidget.Movement.Static)
        self.setIconSize(QSize(_CARD_WIDTH, _PATCH_HEIGHT + _PLOT_HEIGHT))
        self.setFixedHeight(190)
        set_tip(
            self,
            "Exemplars with their weights: above 0 for the object, below for background. For AdaBoost, the "
            "similarities of object patches are orange, those of background blue, and the threshold white.",
        )

    def display(self, detector: Detector) -> None:
        self.clear()
        classifier = detector.classifier
        for n, weight in enumerate(classifier.weights[:_MOST_SHOWN]):
            card = _thumbnail(classifier.exemplars[n])
            if isinstance(classifier, BoostedExemplars):
                card = np.vstack([card, _distributions(classifier, n)])
            self.addItem(QListWidgetItem(QIcon(pixmap(card)), f"{weight:+.2f}"))


def _visible(levels: np.ndarray) -> np.ndarray:
    return levels if levels.shape[2] == 3 else luma(levels)[..., None].repeat(3, axis=2)


def _thumbnail(levels: np.ndarray) -> np.ndarray:
    zoom = min(_PATCH_HEIGHT / levels.shape[0], _CARD_WIDTH / levels.shape[1])
    height, width = (max(1, int(side * zoom)) for side in levels.shape[:2])
    spare = _CARD_WIDTH - width
    return np.pad(
        resized(_visible(levels), (height, width)), ((0, 0), (spare // 2, spare - spare // 2), (0, 0))
    )


def _distributions(classifier: BoostedExemplars, n: int) -> np.ndarray:
    classes = classifier.positive_responses[:, n], classifier.negative_responses[:, n]
    threshold = classifier.thresholds[n]
    # The exemplar's match with itself lies far out, and would squeeze the rest.
    span = np.append(np.percentile(np.concatenate(classes), [1, 98]), threshold)
    edges = np.histogram_bin_edges(span, _BINS)
    plot = np.zeros((_PLOT_HEIGHT, _BINS, 3))
    for responses, colour in zip(classes, (ORANGE, BLUE), strict=True):
        counts = np.histogram(responses, edges)[0]
        bars = np.linspace(1, 0, _PLOT_HEIGHT)[:, None] < counts / max(counts.max(), 1)
        plot[bars] += 0.8 * np.array(QColor(colour).getRgb()[:3])
    plot = plot.repeat(_CARD_WIDTH // _BINS, axis=1)
    plot[:, round(np.interp(threshold, edges[[0, -1]], [0, _CARD_WIDTH - 1]))] = 255
    return plot
