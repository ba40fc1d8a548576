"""Each tab's jobs in the real window: their time, their longest stall, and how soon Cancel would act.

xvfb-run -a -s "-screen 0 1366x768x24" python -m benchmarks.jobs DATA_FOLDER
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from unittest import mock

import numpy as np

import segmatch_gui as sm
from segmatch_gui.merge.pipeline.parameters import SegmentParameters
from segmatch_gui.oversegment.parameters import METHODS, OversegmentParameters
from segmatch_gui.panels.jobs import Job

from .bench import Bench
from .pictures import SHAPES, photograph, tiled
from .timing import data_folder

Action = Callable[[], object]


def segmenting(settings: SegmentParameters | OversegmentParameters, bench: Bench) -> Action:
    tab = bench.dock.open_tab("Segment")
    tab.adopt(settings)
    return tab.segment_button.click


def merging(bench: Bench) -> Action:
    tab = bench.dock.open_tab("Merge")

    def play() -> None:
        tab.transport.run_button.click()
        bench.wait(lambda: tab.current and tab.current.finished and not tab.timeline.direction)

    return play


def comparing(bench: Bench) -> Action:
    labels = sm.oversegment(bench.dock.image.data)
    bench.viewer.add_labels(labels, name="first")
    bench.viewer.add_labels(np.roll(labels, 3, axis=1), name="second")
    tab = bench.dock.open_tab("Compare")

    def compare() -> None:
        tab.all_button.click()
        for view in (tab.matrix, tab.pair, tab.people):
            tab.views.setCurrentWidget(view)
            bench.wait()

    return compare


def detecting(bench: Bench) -> Action:
    sources = bench.dock.tab("Detect").sources
    sources.clear.click()  # or the last image's detector would search this one
    bench.dock.open_tab("Detect")
    sources.draw.click()
    return lambda: bench.viewer.layers["photo exemplars"].add_rectangles([[(20, 20), (60, 100)]])


def describing(bench: Bench) -> Action:
    return lambda: bench.dock.open_tab("Describe")


JOBS = {
    "Segment": partial(segmenting, SegmentParameters()),
    **{title: partial(segmenting, OversegmentParameters(method=name)) for name, title in METHODS.items()},
    "Merge, played": merging,
    "Compare, three views": comparing,
    "Detect from a box": detecting,
    "Describe": describing,
}


@contextmanager
def silences(bench: Bench) -> Iterator[list[float]]:
    """The times for which jobs with a Cancel button go without looking whether they are cancelled."""
    jobs, progress = bench.dock.jobs, Job.progress
    gaps, looks, titled = [0.0], defaultdict(list), set()

    def note_look(job: Job, share: float) -> None:
        looks[job].append(time.monotonic())
        progress(job, share)

    def note_titled() -> None:
        titled.update(job for _, job in jobs.titled())

    jobs.changed.connect(note_titled)
    with mock.patch.object(Job, "progress", note_look):
        yield gaps
    jobs.changed.disconnect(note_titled)
    gaps += [np.diff([job.started, *looks[job]]).max(initial=0) for job in titled]


def time_job(bench: Bench, prepare: Callable[[Bench], Action], image: np.ndarray) -> tuple[float, ...]:
    bench.show_only(image)
    action = prepare(bench)
    bench.wait()
    bench.rest(0.3)
    with silences(bench) as gaps:
        start = time.perf_counter()
        stalls = bench.stalls(action)
        seconds = time.perf_counter() - start
    return seconds, *stalls, max(gaps)


def main() -> None:
    photo, bench = photograph(data_folder()), Bench()
    for prepare in JOBS.values():  # to load each job's kernels and build its tab
        time_job(bench, prepare, photo)
    print("| job | size | time | longest stall | adding layers | Cancel |")
    for shape in SHAPES:
        image, size = tiled(photo, shape), "{}×{}".format(*shape)
        bench.show_only(image)
        bare = bench.bare_labels(image)
        print(f"| bare napari | {size} | | {bare.working * 1e3:.0f} ms | {bare.adding * 1e3:.0f} ms | |")
        for title, prepare in JOBS.items():
            seconds, stall, adding, silence = time_job(bench, prepare, image)
            ratios = f"{stall / bare.working:.1f}× | {f'{adding / bare.adding:.1f}×' if adding else ''}"
            print(f"| {title} | {size} | {seconds:.2f} s | {ratios} | {silence * 1e3:.0f} ms |", flush=True)
    bench.viewer.close()


if __name__ == "__main__":
    main()
