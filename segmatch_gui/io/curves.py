"""Draw a method's scores over its settings, and its boundary precision against recall."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter

from .files import new_file

_TITLES = {
    "covering": "Covering ↑",
    "rand_index": "Rand index ↑",
    "variation_of_information": "Variation of information, bits ↓",
    "smi": "SMI ↑",
    "boundary_f": "Boundary F ↑",
}
_PEOPLE = "tab:green"


def write_curves(
    path: Path, summary: Mapping[str, Any], setting_name: str, *, overwrite: bool = False
) -> None:
    """Draw what `measures.dataset.summarize` returns, in the picture format that the suffix names."""
    curve = {name: [point[name] for point in summary["curve"]] for name in summary["curve"][0]}
    people, settings = summary["people"], curve["setting"]
    figure = Figure(figsize=(12, 7), layout="constrained")
    *plots, last = figure.subplots(2, 3).flat
    for plot, (name, title) in zip(plots, _TITLES.items(), strict=True):
        best = summary["ods"][name]
        plot.plot(settings, curve[name], ".-")
        plot.plot(best["setting"], best["score"], "o", label=f"ODS {best['score']:.3f}")
        if people:
            plot.axhline(people[name], color=_PEOPLE, linestyle="--", label=f"people {people[name]:.3f}")
        if min(settings) >= 1 and max(settings) > 10 * min(settings):
            plot.set_xscale("log")
            plot.xaxis.set_major_formatter(LogFormatter())
            plot.xaxis.set_minor_formatter(LogFormatter(minor_thresholds=(2, 0.5)))
        plot.set(title=title, xlabel=setting_name)
        plot.legend()
    _precision_against_recall(last, curve, people)
    with new_file(path, overwrite) as draft:
        figure.savefig(draft)


def _precision_against_recall(
    plot: Axes, curve: Mapping[str, Any], people: Mapping[str, float] | None
) -> None:
    recall, precision = np.meshgrid(*[np.linspace(0.01, 1, 100)] * 2)
    plot.contour(recall, precision, 2 / (1 / recall + 1 / precision), np.arange(1, 10) / 10, colors="0.88")
    plot.plot(curve["boundary_recall"], curve["boundary_precision"], ".-")
    if people:
        plot.plot(people["boundary_recall"], people["boundary_precision"], "o", color=_PEOPLE)
    plot.set(
        title="Boundaries, with lines of equal F",
        xlabel="recall",
        ylabel="precision",
        xlim=(0, 1),
        ylim=(0, 1),
    )
