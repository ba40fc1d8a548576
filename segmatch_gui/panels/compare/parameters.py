"""The settings of a comparison, apart from σ, D and the cue."""

from ...common.parameters import Parameters, setting


class CompareParameters(Parameters):
    ignore: int | None = setting(
        None,
        "Leave out label",
        "A label whose pixels SMI and the region scores leave out, such as 0 for the unpainted part or 255 "
        "for a border. Empty counts every pixel.",
    )
    variance: bool = setting(
        False,
        "Variance correction",
        "Correct Bayesian similarity for the spread of segment sizes, which brings it nearer the exact mean.",
    )
