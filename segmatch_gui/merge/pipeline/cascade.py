"""Join regions in rounds, asking a network again after each, as larger regions give better evidence."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import entr, expit

from ...common.jit import kernel
from .graph import AREA, Graph
from .pairs import pair_features
from .trees import Tree

Judge = Callable[[np.ndarray], np.ndarray]
"""Gives the log odds of a boundary for each row of `pair_features`."""


@dataclass(frozen=True)
class Schedule:
    """How a run of rounds goes."""

    stop: int  # the regions that are left at its end
    pace: float  # the largest share of them that one round joins
    patience: float  # larger regions wait, by this much log odds for each factor e of area


EARLY = Schedule(stop=400, pace=0.3, patience=1.0)
LATE = Schedule(stop=1, pace=0.15, patience=0.3)


@dataclass(frozen=True, eq=False)
class Round:
    """One round's state, and what it joined."""

    graph: Graph
    features: np.ndarray  # of `graph.pairs`
    odds: np.ndarray
    joined: np.ndarray  # indices into `graph.pairs`, in order
    numbers: np.ndarray  # each region's number in the next round


def rounds(graph: Graph, judge: Judge, schedule: Schedule) -> Iterator[Round]:
    """Join the likeliest pairs, round after round."""
    while len(graph) > schedule.stop:
        features = pair_features(graph)
        odds, areas = judge(features), graph.regions[:, AREA].copy()
        urgency = odds + schedule.patience * np.log(np.minimum(*areas[graph.pairs.T]))
        wanted = min(max(int(schedule.pace * len(graph)), 1), len(graph) - schedule.stop)
        candidates = np.argsort(urgency, kind="stable")[: 3 * wanted]
        joined, numbers = _choose(graph.pairs, candidates, areas, wanted)
        yield Round(graph, features, odds, joined, numbers)
        graph = graph.merged(numbers)


def coarsen(graph: Graph, judge: Judge) -> tuple[Graph, np.ndarray]:
    """The graph after the early rounds, with its modes; and the number in it of each former region."""
    numbers = np.arange(len(graph), dtype=np.int32)
    for step in rounds(graph, judge, EARLY):
        numbers = step.numbers[numbers]
    return graph.merged(numbers).with_modes(), numbers


def stakes(areas: np.ndarray) -> np.ndarray:
    """How much the variation of information can change, times the pixels, if (n, 2) areas join."""
    total = areas.sum(axis=1)
    return total * entr(areas / total[:, None]).sum(axis=1)


def learnt_tree(graph: Graph, judge: Judge) -> Tree:
    """The hierarchy of the graph's regions, whose heights are the chances of a boundary."""
    names = np.arange(len(graph), dtype=np.int32)
    pairs, chances, areas = [], [], []
    for step in rounds(graph, judge, LATE):
        joined = step.graph.pairs[step.joined]
        pairs.append(names[joined])
        chances.append(expit(step.odds[step.joined]))
        areas.append(step.graph.regions[joined, AREA])
        names = names[np.unique(step.numbers, return_index=True)[1]]
    return Tree.levelled(np.concatenate(pairs), np.concatenate(chances), stakes(np.concatenate(areas)))


@kernel
def _choose(
    pairs: np.ndarray, candidates: np.ndarray, areas: np.ndarray, wanted: int
) -> tuple[np.ndarray, np.ndarray]:
    """Take candidates in turn, but none whose regions have changed much since they were described."""
    owners, gained = np.arange(len(areas), dtype=np.int32), np.zeros(len(areas))
    joined, count = np.empty(wanted, np.int64), 0
    for index in candidates:
        small, large = pairs[index, 0], pairs[index, 1]
        if areas[small] > areas[large]:
            small, large = large, small
        fresh = owners[small] == small and owners[large] == large and gained[small] == 0
        if fresh and gained[large] < areas[large] / 2 and count < wanted:
            owners[small], joined[count] = large, index
            gained[large] += areas[small]
            count += 1
    numbers = np.cumsum(owners == np.arange(len(areas))) - 1
    return joined[:count], numbers[owners].astype(np.int32)
