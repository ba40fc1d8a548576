"""Show the clusters of a cloud as a Points layer."""

import numpy as np
from napari.layers import Layer

from ..results import Results
from .frames import Frame
from .subjects import Cloud

ROLE = "clusters"


def show_clusters(results: Results, frame: Frame) -> Layer:
    """Colour each point by its cluster, which is also its feature "cluster". A lit side is ringed."""
    cloud = frame.run.recipe.subject
    assert isinstance(cloud, Cloud)
    layer = results.layer(ROLE, None)
    if layer is not None and layer.data.shape != cloud.points.shape:
        results.remove(ROLE)
    size = np.ptp(cloud.points, axis=0).max() / 55 or 1
    layer = results.show(ROLE, None, cloud.points, "points", name=f"{cloud.layer.name} {ROLE}", size=size)
    colours = frame.point_colours()
    rings = colours.copy()
    if frame.lit is not None:
        ids = frame.lit.labeling.whole()
        rings[ids == frame.lit.kept], rings[ids == frame.lit.absorbed] = (1, 1, 1, 1), (1, 0.2, 0.75, 1)
    layer.features = {"cluster": frame.run.history.labels_at(frame.step)}
    layer.border_width, layer.face_color, layer.border_color = 0.25, colours, rings
    return layer
