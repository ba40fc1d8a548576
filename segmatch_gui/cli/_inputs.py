"""Turn files into affinities, under the options of a command line."""

from pathlib import Path
from typing import Any, NamedTuple

from ..affinity import Affinity, image_affinity, label_affinity
from ..affinity.parameters import AffinityParameters
from ..io.layers import Content, Kind, read_contents


class Reader(NamedTuple):
    settings: AffinityParameters
    kind: Kind | None
    value_range: tuple[float, float] | None

    def contents(self, path: Path) -> list[Content]:
        return read_contents(path, self.kind)

    def image_options(self, image: Content) -> dict[str, Any]:
        """What the engine needs to take the image's axes and values as the window does."""
        return {"value_range": self.value_range, "channels": image.channels}

    def affinity(self, content: Content, **options: Any) -> Affinity:
        if content.kind == "labels":
            return label_affinity(content.data, self.settings.radius)
        return image_affinity(content.data, **dict(self.settings), **self.image_options(content), **options)
