"""Time SegMatch beside a peer in one run, and print rows of a Markdown table."""

import argparse
import math
import statistics
import time
from collections.abc import Callable
from pathlib import Path


def data_folder() -> Path:
    """The folder of public data sets that the command line names."""
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path, help="the folder that holds BSDS500 and the other data sets")
    return parser.parse_args().data


def one_run(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def seconds(job: Callable[[], object], budget: float = 2.0, once_from: float = math.inf) -> float:
    """The median time of the runs that fit in `budget` seconds, after one run to warm up.

    If that first run takes longer than `once_from` seconds, it is the only one.
    """
    if (first := one_run(job)) > once_from:
        return first
    times: list[float] = []
    while sum(times) < budget and len(times) < 50:
        times.append(one_run(job))
    return statistics.median(times)


def race(
    title: str, ours: Callable[[], object], peer: Callable[[], object], goal: float | None = None
) -> float:
    """Print the job, both times, how many times faster SegMatch is, and the goal for that ratio."""
    our_time, peer_time = seconds(ours), seconds(peer)
    ratio = peer_time / our_time
    wanted = f"{goal:g}×" if goal else ""
    print(
        f"| {title} | {our_time * 1e3:,.1f} ms | {peer_time * 1e3:,.1f} ms | {ratio:.1f}× | {wanted} |",
        flush=True,
    )
    return ratio
