"""The goals for speed, and the figures that a run has measured against them."""

import importlib
from enum import Enum
from typing import NamedTuple


class Goal(Enum):
    """What is measured, its bound, its unit, and whether more is better."""

    HIGRA = "Merging, times as fast as Higra", 10, "×", True
    SLIC = "Merging, times as fast as SLIC with `merge_hierarchical`", 2, "×", True
    FELZENSZWALB = "Merging, times as fast as `felzenszwalb` (long-term)", 1, "×", True
    GROWTH = "Time for ten times the pixels", 12, "×", False
    MEMORY = "Peak memory to merge 4000×6000", 4, " GB", False
    SLIDER = "From a slider to its frame, in refreshes", 3, "×", False
    STALL = "A job's longest stall, in refreshes", 2, "×", False
    ADDING = "The stall in which a layer is added, in refreshes", 2, "×", False
    CANCEL = "Cancel", 0.2, " s", False
    START = "Start, over bare napari's", 1.3, "×", False


class Figure(NamedTuple):
    goal: Goal
    value: float
    case: str


measured: list[Figure] = []


def note(goal: Goal, value: float, case: str) -> float:
    """Keep a figure for the summary, and hand it back."""
    measured.append(Figure(goal, value, case))
    return value


def figures_of(part: str) -> list[Figure]:
    """Run the benchmark of this name."""
    importlib.import_module(f"{__package__}.{part}").main()
    print(flush=True)
    return measured


def summarise(figures: list[Figure]) -> None:
    """Print each goal with its worst case, and then the worst cases that miss one."""
    print("| goal | bound | median | worst | worst case | cases that meet it |\n" + "| --- " * 6 + "|")
    missed = []
    for goal in Goal:
        title, bound, unit, is_least = goal.value
        sign = -1 if is_least else 1
        own = sorted((f for f in figures if f.goal is goal), key=lambda f: sign * f.value)
        misses = [figure for figure in own if sign * figure.value > sign * bound]
        values = " | ".join(
            f"{value:.3g}{unit}" for value in (bound, own[len(own) // 2].value, own[-1].value)
        )
        print(f"| {title} | {values} | {own[-1].case} | {len(own) - len(misses)} of {len(own)} |")
        missed += [f"Missed: {title}: {figure.value:.3g}{unit}, {figure.case}" for figure in misses[-9:]]
    print("", *missed, sep="\n")
