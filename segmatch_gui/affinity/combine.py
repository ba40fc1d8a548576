"""Means and products of affinities."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from .model import Affinity, Term
from .neighbourhood import Disc

# Past this many terms, reading a table beats weighing each term, if the table is small enough to keep.
_FEW_TERMS = 4
_SMALL_TABLE = 2**24


def mean_affinity(affinities: Iterable[Affinity]) -> Affinity:
    """The mean of affinities over the same pixels, with the same D.

    Given a generator, its memory does not grow with their number: once they are many, they are added
    into one table of pairs.

    >>> from segmatch_gui import label_affinity
    >>> mean_affinity(label_affinity(row, radius=1) for row in ([1, 1, 2], [1, 2, 2])).expected_size()
    array([1.5, 2. , 1.5], dtype=float32)
    """
    first, terms, count = None, list[Term](), 0
    total: np.ndarray | None = None
    for affinity in affinities:
        first = first or checked_affinity(affinity)
        first.neighbourhood.check_matches(checked_affinity(affinity).neighbourhood)
        whole = sum(term.share for term in affinity.terms)
        terms += [replace(term, share=term.share / whole) for term in affinity.terms]
        count += 1
        pending = Affinity(first.neighbourhood, tuple(terms))
        if total is not None or _better_as_table(pending):
            table = pending.table()
            table *= round(sum(term.share for term in terms))
            total, terms = table if total is None else np.add(total, table, out=total), []
    if first is None:
        raise ValueError("A mean needs at least one affinity; got none.")
    if total is not None:
        total /= count
        terms = [Term(tables=(total,))]
    return Affinity(first.neighbourhood, tuple(terms))


def joint_affinity(first: Affinity, second: Affinity) -> Affinity:
    """The product of two affinities: the chance that neighbours share a segment in both."""
    checked_affinity(first).neighbourhood.check_matches(checked_affinity(second).neighbourhood)
    terms = tuple(
        Term(a.features + b.features, a.barriers + b.barriers, a.tables + b.tables, a.share * b.share)
        for a in first.terms
        for b in second.terms
    )
    return Affinity(first.neighbourhood, terms, first.sigma if second.sigma else None)


def checked_affinity(affinity: object) -> Affinity:
    """Refuse an image or a labeling that stands where its affinity should."""
    if not isinstance(affinity, Affinity):
        raise ValueError(
            f"Expected an affinity, got {type(affinity).__name__}. "
            "Make one with image_affinity, label_affinity or point_affinity."
        )
    return affinity


def _better_as_table(mean: Affinity) -> bool:
    disc = mean.neighbourhood
    if not isinstance(disc, Disc) or len(mean.terms) == 1:
        return False
    if len(disc.offsets) * disc.slot_count <= _SMALL_TABLE and len(mean.terms) > _FEW_TERMS:
        return True
    rows = sum(cue.values.size // disc.slot_count for t in mean.terms for cue in t.features + t.barriers)
    return rows + sum(len(table) for term in mean.terms for table in term.tables) > len(disc.offsets)
