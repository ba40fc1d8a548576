"""The settings of a search for the best settings."""

from typing import Literal

from ..common.parameters import Parameters, setting
from ..oversegment.parameters import Method

Score = Literal["covering", "rand_index", "variation_of_information", "smi"]


class TuningParameters(Parameters):
    """What `tune` searches, and for what."""

    method: Literal["merge", "segment", Method] = setting(
        "merge",
        "Method",
        "Whose settings to search: σ and D of greedy merging, the detail of the best segmentation, "
        "or the segment count of an oversegmenter.",
    )
    score: Score = setting(
        "covering",
        "Score",
        "What to optimise against the labelings. Variation of information is made small, the others large.",
    )

    def default_axes(self) -> dict[str, list[float]]:
        """The values that are tried of each setting, unless others are given."""
        if self.method == "merge":
            return {"sigma": [3, 6, 10, 20, 35, 60], "radius": [2, 3, 5, 8]}
        if self.method == "segment":
            return {"detail": [step / 20 for step in range(21)]}
        return {"n_segments": [2, 3, 5, 8, 12, 20, 30, 50, 100, 200, 500, 1000]}
