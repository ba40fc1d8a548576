"""The settings of merging that only the window has."""

from ...common.parameters import Parameters, setting


class PointParameters(Parameters):
    """The keyword arguments of `point_affinity`."""

    sigma: float = setting(
        150.0,
        "σ of points",
        "How far apart the points of one cluster lie, in their own unit. Larger gives larger clusters.",
        gt=0,
        slider=(1, 1000),
        logarithmic=True,
    )
    radius: float = setting(
        150.0,
        "D of points",
        "How far each point looks, in the points' own unit. It must reach into neighbouring clusters.",
        gt=0,
        slider=(1, 1000),
        logarithmic=True,
    )
