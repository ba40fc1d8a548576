"""The setting of `segment`."""

from ...common.parameters import Parameters, setting


class SegmentParameters(Parameters):
    """Where to cut an image's hierarchy of segments."""

    detail: float = setting(
        0.5,
        "Detail",
        "From 0, a few large segments, to 1, hundreds of small ones. More detail only ever splits segments. "
        "0.5 agrees best with people's labelings of photographs.",
        ge=0,
        le=1,
        slider=(0, 1),
    )
