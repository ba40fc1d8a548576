"""Why a merge raises or lowers S, in numbers and in a sentence."""

from dataclasses import dataclass

from ..measures.similarity import Similarity


@dataclass(frozen=True)
class Explanation:
    """One merge, made or only considered. In `before` and `after`, A is the affinity and B the labeling."""

    ids: tuple[int, int]  # the kept and the absorbed segment
    sizes: tuple[int, int]
    before: Similarity
    after: Similarity
    forced: bool = False

    @property
    def score_change(self) -> float:
        return self.after.score - self.before.score

    @property
    def label_entropy_change(self) -> float:
        return self.after.entropy_b - self.before.entropy_b

    @property
    def joint_entropy_change(self) -> float:
        return self.after.joint_entropy - self.before.joint_entropy

    @property
    def support(self) -> float:
        """dJ / dL: the joint entropy's fall over the labeling's; 0 if no pixels lie within D."""
        return self.joint_entropy_change / self.label_entropy_change if self.label_entropy_change else 0.0

    @property
    def support_needed(self) -> float:
        """1 / (1 + S): the support above which S rises."""
        return 1 / (1 + self.before.score)

    def sentence(self, unit: str = "pixel") -> str:
        """The reason in plain words, for segments that are made of `unit`s."""
        large, small = self.sizes
        sides = f"These segments of {large:,} and {small:,} {unit}{'s' * (small > 1)}"
        if large == 1:
            sides = f"These two {unit}s"
        if not self.label_entropy_change:
            return f"{sides} lie more than D apart, so joining them leaves S as it is."
        verdict = (
            "raises" if self.score_change > 0 else "lowers" if self.score_change < 0 else "does not change"
        )
        amount = f" by {abs(self.score_change):.2g}" if self.score_change else ""
        joining = "the forced merge" if self.forced else "joining them"
        return (
            f"{sides} are {self.support:.1%} as alike across their border as inside, where "
            f"{self.support_needed:.1%} is needed, so {joining} {verdict} S{amount}."
        )
