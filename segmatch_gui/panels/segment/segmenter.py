"""One choice of method and scale, which a background job can apply to a picture."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ... import io, merge
from ...common.progress import Progress, portion
from ...merge.pipeline.parameters import SegmentParameters
from ...oversegment import oversegment, watershed_hierarchy
from ...oversegment.parameters import OversegmentParameters, scale_counts
from ..picture import Picture
from ..snippets import HEADER, call, data_code, file_of

DETAIL_STEP = 0.15  # between the four scales of the best preset


@dataclass(frozen=True)
class Segmenter:
    settings: SegmentParameters | OversegmentParameters

    @property
    def method(self) -> str:
        return getattr(self.settings, "method", "segment")

    def is_instant(self, picture: Picture) -> bool:
        """Whether the picture's hierarchy is known, so that any scale is one cut."""
        return picture.knows("hierarchy", self.method)

    def labels(self, picture: Picture, progress: Progress | None) -> np.ndarray:
        """The segments of a plane."""
        settings = self.settings
        if isinstance(settings, SegmentParameters):
            return self._hierarchy(merge.segment_hierarchy, picture, progress).cut(settings.detail)
        if settings.method == "watershed":
            return self._hierarchy(watershed_hierarchy, picture, progress).cut(settings.n_segments)
        return oversegment(picture.array(), **dict(settings), **picture.reading, progress=progress)

    def four_scales(self, picture: Picture, progress: Progress) -> list[np.ndarray]:
        """The segments at this scale and at three coarser ones."""
        if isinstance(self.settings, SegmentParameters):
            details = np.linspace(self.settings.detail, max(0, self.settings.detail - 3 * DETAIL_STEP), 4)
            scales = [self.settings.replace(detail=detail) for detail in details]
        else:
            scales = [self.settings.replace(n_segments=n) for n in scale_counts(self.settings.n_segments)]
        return [
            Segmenter(scale).labels(picture, portion(progress, index / 4, (index + 1) / 4))
            for index, scale in enumerate(scales)
        ]

    def python(self, picture: Picture) -> str:
        function = "sm.segment" if self.method == "segment" else "sm.oversegment"
        options = {**dict(self.settings), **picture.reading}
        if picture.pixels.across is None:
            return f"{HEADER}labels = {call(function, data_code(picture.pixels), **options)}\n"
        planes = f"np.moveaxis({data_code(picture.pixels)}, {picture.pixels.stack_axis}, 0)"
        return f"import numpy as np\n{HEADER}slices = [{call(function, 'p', **options)} for p in {planes}]\n"

    def command(self, picture: Picture) -> str:
        settings = {**dict(self.settings), "method": self.method, "value_range": picture.value_range}
        return io.command_line("segment", file_of(picture.pixels), **settings, output="labels.tif")

    def _hierarchy(self, build: Any, picture: Picture, progress: Progress | None) -> Any:
        return picture.remember(
            "hierarchy", self.method, lambda: build(picture.array(), **picture.reading, progress=progress)
        )
