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
from .goals import Goal, note
from .pictures import KINDS, SHAPES, photograph, picture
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
    bench.viewer.layers.select_all()

    def compare() -> None:
        tab = bench.dock.open_tab("Compare")
        for view in (tab.matrix, tab.pair, tab.people):
            tab.views.setCurrentWidget(view)
            bench.wait()

    return compare


def tuning(bench: Bench) -> Action:
    bench.viewer.add_labels(sm.oversegment(bench.dock.image.data, n_segments=20))
    tab = bench.dock.open_tab("Compare")
    tab.views.setCurrentWidget(tab.tuning)

    def tune() -> None:
        end = time.perf_counter() + 10
        tab.tuning.image_button.click()
        bench.wait(lambda: bench.dock.is_idle() or time.perf_counter() > end)
        bench.dock.status.cancel()

    return tune


def sweeping(bench: Bench) -> Action:
    tab = bench.dock.open_tab("Merge")
    tab.sweep_fold.set_open(True)
    return tab.sweep.button.click


def detecting(bench: Bench) -> Action:
    sources = bench.dock.tab("Detect").sources
    sources.clear.click()  # or the last image's detector would search this one
    bench.dock.open_tab("Detect")
    sources.draw.click()
    bench.dock.jobs.close()  # so that napari's own drawing of the box is over before the job starts
    bench.viewer.layers["photo exemplars"].add_rectangles([[(20, 20), (60, 100)]])
    bench.wait()
    bench.dock.jobs.is_open = True
    return sources.changed.emit


def describing(bench: Bench) -> Action:
    return lambda: bench.dock.open_tab("Describe")


JOBS = {
    "Segment": partial(segmenting, SegmentParameters()),
    **{title: partial(segmenting, OversegmentParameters(method=name)) for name, title in METHODS.items()},
    "Merge, played": merging,
    "Compare, three views": comparing,
    "Sweep": sweeping,
    "Tune, cancelled after 10 s": tuning,
    "Detect from a box": detecting,
    "Describe": describing,
}
USING_D = "Merge, played", "Compare, three views", "Sweep"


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


def time_jobs(bench: Bench, image: np.ndarray, kind: str, radius: float) -> None:
    bench.show_only(image)
    bench.dock.header.form.set(radius=radius)
    bench.show_only(image)  # takes away the preview that a new D starts
    bare, case = bench.bare_labels(image), "{}×{}, {}, D = {}".format(*image.shape[:2], kind, radius)
    print(f"| bare napari | {case} | | {bare.working * 1e3:.0f} ms | {bare.adding * 1e3:.0f} ms | |")
    for title in JOBS if radius == 5 else USING_D:
        if kind == "flat" and JOBS[title] is detecting:  # an exemplar without structure is refused
            continue
        seconds, stall, adding, silence = time_job(bench, JOBS[title], image)
        where = f"{title}, {case}"
        stall = note(Goal.STALL, stall / bare.working, where)
        added = f"{adding / bare.adding:.1f}×" if adding else ""
        if adding:
            note(Goal.ADDING, adding / bare.working, where)
        cancel = note(Goal.CANCEL, silence, where) * 1e3
        print(
            f"| {title} | {case} | {seconds:.2f} s | {stall:.1f}× | {added} | {cancel:.0f} ms |", flush=True
        )


def main() -> None:
    photo, bench = photograph(data_folder()), Bench()
    for prepare in JOBS.values():  # to load each job's kernels and build its tab
        time_job(bench, prepare, photo)
    print("| job | picture | time | longest stall | adding, over napari's | Cancel |")
    for kind, radius in [*((kind, 5) for kind in KINDS), ("textured", 2), ("textured", 15)]:
        for shape in SHAPES:
            time_jobs(bench, picture(kind, shape, photo), kind, radius)
    bench.viewer.close()


if __name__ == "__main__":
    main()
