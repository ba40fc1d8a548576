"""Two layers, by every measure that applies."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from napari.layers import Layer

from ... import measures
from ...common.progress import Progress
from ..widgets import Check, CopyButton, Text, row
from .scores import Inputs, Measure
from .table import ScoreTable
from .view import LayerChoice, View

if TYPE_CHECKING:
    from .tab import CompareTab

JOINT, AGREEMENT = "joint structure", "agreement"

ENTROPY_ROWS = {
    "Score S": ("score", "S = I / H(A,B): the share of the two layers' structure that they have in common."),
    "H(A)": ("entropy_a", "A's structure entropy, in nats. More and smaller segments raise it."),
    "H(B)": ("entropy_b", "B's structure entropy, in nats."),
    "H(A,B)": ("joint_entropy", "The entropy of the joint structure, which has the boundaries of both."),
    "I(A;B)": ("mutual_information", "Mutual information, H(A) + H(B) − H(A,B), in nats."),
}
OTHER_ROWS = {
    "A with itself": "The S of A against A. It is 1 for a labeling, and lower for an image.",
    "B with itself": "The S of B against B.",
    "Rand index": "The chance that both layers say the same about two pixels within D of each other.",
}
SMI_SCALE = "SMI runs from 0 (unrelated) to 1 (the same segments). "
BAYESIAN_SCALE = "Bayesian S looks only within D, so it is much smaller: read it against each side's own."


class PairView(View):
    def __init__(self, tab: "CompareTab") -> None:
        super().__init__(tab)
        self.first = LayerChoice("The first layer of the pair.", tab.refresh)
        self.second = LayerChoice("The second layer of the pair.", tab.refresh)
        rows = {name: tip for name, (_, tip) in ENTROPY_ROWS.items()} | OTHER_ROWS
        self.table, self.scale = ScoreTable(["SMI", "Bayesian"], rows), Text()
        self.joint = Check("Joint structure", "A layer with the boundaries of both labelings.", tab.refresh)
        self.agreement = Check("Agreement map", "A layer that is bright where the two agree.", tab.refresh)
        self.copy_button = CopyButton(lambda: self._pair().python(), lambda: self._pair().command())
        self.lay_out(
            row("A", self.first, "B", self.second),
            self.table,
            self.scale,
            row(self.joint, self.agreement, self.copy_button),
        )

    def offer(self, layers: Sequence[Layer]) -> None:
        self.first.offer(layers, 0)
        self.second.offer(layers, 1)

    def refresh(self, inputs: Inputs) -> None:
        pair = self._pair(inputs)
        wants_joint, wants_map = self.joint.isChecked() and pair.are_labelings, self.agreement.isChecked()
        self.joint.setEnabled(pair.are_labelings)

        def work(progress: Progress) -> tuple[Any, ...]:
            smi, bayesian = pair.smi() if pair.are_labelings else None, pair.bayesian(progress)
            ignore = pair.options.ignore
            joint = measures.joint_structure(*pair.read(), ignore=ignore) if wants_joint else None
            agreement = bayesian.agreement if wants_map else None
            if wants_map and smi:
                agreement = measures.label_agreement(*pair.read(), ignore=ignore)
            return smi, bayesian, joint, agreement

        self.compute(pair, work, lambda answer: self._show(pair, *answer))

    def clear(self) -> None:
        self.table.show_values({})
        self.scale.clear()
        self.tab.results.remove(AGREEMENT)

    def headline(self, inputs: Inputs) -> Callable[[Progress], str]:
        pair = self._pair(inputs)
        measure: Measure = "SMI" if pair.are_labelings else "Bayesian similarity"
        names = " and ".join(picture.pixels.name for picture in pair.pictures)
        return lambda progress: f"{measure} {pair.score(measure, progress):.4f}: {names}"

    def _pair(self, inputs: Inputs | None = None) -> Inputs:
        inputs = inputs or self.tab.inputs()
        return inputs.only(*(inputs.pictures[choice.currentIndex()] for choice in (self.first, self.second)))

    def _show(self, pair: Inputs, smi: Any, bayesian: Any, joint: Any, agreement: Any) -> None:
        values = {
            name: [smi and getattr(smi, field), getattr(bayesian.similarity, field)]
            for name, (field, _) in ENTROPY_ROWS.items()
        }
        others = (bayesian.self_a, bayesian.self_b, bayesian.rand)
        self.table.show_values(values | {name: [None, v] for name, v in zip(OTHER_ROWS, others, strict=True)})
        self.scale.setText(SMI_SCALE * bool(smi) + BAYESIAN_SCALE)
        pixels = pair.pictures[0].pixels
        look = {"colormap": "viridis", "contrast_limits": (0, 1), "opacity": 0.8, "rgb": False}
        self.show_map(JOINT, pixels, joint, "labels")
        self.show_map(AGREEMENT, pixels, agreement, "image", decoration=True, **look)
