"""A picture with a labeling and descriptor settings, which a background job can describe. No Qt."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from ... import describe, io
from ...common.progress import Progress, portion
from ...describe.parameters import ExtractionParameters
from ...oversegment.parameters import MAX_SEGMENTS, SCALE_COUNT, OversegmentParameters, scale_counts
from ..picture import Picture
from ..pixels import check_aligned
from ..segment.segmenter import Segmenter
from ..snippets import HEADER, call, data_code, file_of

if TYPE_CHECKING:
    from ...describe import PairDescriptors


@dataclass(frozen=True)
class Source:
    """`settings` name one watershed scale, which `labeling` replaces if there is one."""

    picture: Picture
    labeling: Picture | None
    settings: ExtractionParameters

    @property
    def layers(self) -> list[object]:
        return [one.pixels.layer for one in (self.picture, self.labeling) if one]

    def descriptors(self, progress: Progress | None) -> "PairDescriptors":
        key = self.labeling.key if self.labeling else self._watershed, self.settings.pair
        return self.picture.remember("descriptors", key, lambda: self._describe(progress))

    def elsewhere(self, picture: Picture, segment_count: int) -> "Source":
        """Another picture, whose watershed is as fine as this source's `segment_count` segments."""
        if self.labeling is None:
            return replace(self, picture=picture)
        count = int(np.clip(segment_count, 2, MAX_SEGMENTS))
        return Source(picture, None, self.settings.replace(n_segments=count, scales=(0,)))

    def table(self, every_scale: bool, progress: Progress) -> dict[str, np.ndarray]:
        """What `segmatch describe` would export."""
        scales = (0,) if self.labeling else range(SCALE_COUNT) if every_scale else self.settings.scales
        sources = {scale: replace(self, settings=self.settings.replace(scales=(scale,))) for scale in scales}
        return describe.descriptor_table({scale: one.descriptors(progress) for scale, one in sources.items()})

    def python(self) -> str:
        shades = {"value_range": self.picture.value_range}
        labels = call("sm.oversegment", "image", n_segments=self._watershed.n_segments, **shades)
        changed = self.settings.pair.model_dump(exclude_defaults=True)
        return (
            f"{HEADER}image = {data_code(self.picture.pixels)}\n"
            f"labels = {data_code(self.labeling.pixels) if self.labeling else labels}\n"
            f"d = {call('sm.pair_descriptors', 'image', 'labels', **changed, **shades)}\n"
        )

    def command(self) -> str:
        return io.command_line(
            "describe",
            file_of(self.picture.pixels),
            self.settings.pair if self.labeling else self.settings,
            labels=self.labeling and file_of(self.labeling.pixels),
            value_range=self.picture.value_range,
            output="pairs.npz",
        )

    @property
    def _watershed(self) -> OversegmentParameters:
        return OversegmentParameters(
            n_segments=scale_counts(self.settings.n_segments)[self.settings.scales[0]]
        )

    def _describe(self, progress: Progress | None) -> "PairDescriptors":
        picture = self.picture
        if self.labeling:
            check_aligned([picture.pixels, self.labeling.pixels])
            labels = self.labeling.array()
        else:
            labels = Segmenter(self._watershed).labels(picture, portion(progress, 0, 0.8))
        step = portion(progress, 0.8, 1)
        return describe.pair_descriptors(
            picture.array(), labels, self.settings.pair, value_range=picture.value_range, progress=step
        )
