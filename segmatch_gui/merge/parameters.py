"""The settings of a merging run."""

from ..common.parameters import Parameters, setting


class MergeParameters(Parameters):
    """How σ grows during a run. σ itself, D and the cue are `AffinityParameters`."""

    stages: int = setting(
        1,
        "Annealing stages",
        "How many times to merge, each from the last result with a larger σ, ending at the chosen σ. "
        "1 is no annealing. More stages settle fine edges first, and take longer.",
        ge=1,
        le=64,
        slider=(1, 8),
    )
    first_sigma: float = setting(
        2.0,
        "First σ",
        "σ of the first annealing stage, in grey levels of 0-255. Smaller starts more cautiously.",
        gt=0,
        slider=(0.5, 20),
        logarithmic=True,
        advanced=True,
    )

    def sigmas(self, last: float) -> list[float]:
        """Each stage's σ, growing by a constant factor up to `last`.

        >>> MergeParameters(stages=3, first_sigma=2).sigmas(8)
        [2.0, 4.0, 8.0]
        """
        first, steps = self.first_sigma, self.stages - 1 if self.first_sigma < last else 0
        return [*(first * (last / first) ** (stage / steps) for stage in range(steps)), float(last)]
