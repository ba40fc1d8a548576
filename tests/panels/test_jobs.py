import os
import sys
import threading

import pytest

from segmatch_gui.panels.jobs import Jobs, Request
from segmatch_gui.panels.previews import REST_SECONDS, wait_for_rest


@pytest.fixture
def jobs(qtbot):
    jobs = Jobs()
    yield jobs
    jobs.cancel_where(lambda _: True)
    qtbot.waitUntil(lambda: not jobs.busy())


def endless(progress):
    while True:
        progress(0.5)


def test_the_newest_request_wins_and_those_between_never_start(jobs, qtbot):
    shown, started, gate = [], [], threading.Event()
    for number in range(4):
        jobs.submit("a", Request(lambda _, n=number: (started.append(n), gate.wait(), n)[-1], shown.append))
    gate.set()
    qtbot.waitUntil(lambda: not jobs.busy())
    assert (started, shown) == ([0, 3], [3])


def test_a_following_job_shows_its_first_answer_but_no_later_one(jobs, qtbot, monkeypatch):
    monkeypatch.setattr("segmatch_gui.panels.jobs.GRACE_SECONDS", 60)
    shown = []
    for name in "ab":
        jobs.submit("a", Request(lambda _, n=name: (n + part for part in "12"), shown.append, follow=True))
    qtbot.waitUntil(lambda: not jobs.busy())
    assert shown == ["a1", "b1", "b2"]


@pytest.mark.parametrize("paused", [False, True])
def test_cancelling_stops_the_thread_and_ends_the_request(jobs, qtbot, paused):
    events = []
    jobs.submit("a", Request(endless, events.append, ended=lambda: events.append("ended")))
    jobs.pause("a", paused)
    jobs.cancel("a")
    assert not jobs.busy("a")
    qtbot.waitUntil(lambda: not jobs.busy())
    assert events == ["ended"]


@pytest.mark.parametrize(
    ("error", "message"),
    [(ValueError("bad σ"), "bad σ"), (RuntimeError("odd"), "Unexpected RuntimeError: odd")],
)
def test_an_error_in_a_generator_becomes_a_message(jobs, qtbot, error, message):
    def work(_):
        yield 1
        raise error

    with qtbot.waitSignal(jobs.failed) as failure:
        jobs.submit("a", Request(work, lambda _: None))
    assert failure.args == [message]


def test_bad_input_met_at_the_end_of_a_job_becomes_a_message(jobs, qtbot):
    with qtbot.waitSignal(jobs.failed, timeout=2000) as failure:
        jobs.submit("a", Request(lambda _: None, lambda _: None, ended=lambda: int("x")))
    assert "'x'" in failure.args[0]


def test_the_switch_interval_comes_back_though_a_dock_opens_during_a_job(jobs, qtbot):
    usual = sys.getswitchinterval()
    jobs.submit("a", Request(endless, pytest.fail))
    later = Jobs()
    jobs.cancel("a")
    qtbot.waitUntil(lambda: not jobs.busy())
    later.submit("a", Request(lambda _: None, lambda _: None))
    qtbot.waitUntil(lambda: not later.busy())
    assert sys.getswitchinterval() == pytest.approx(usual)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux gives each thread a priority of its own")
def test_a_job_yields_to_the_window_and_leaves_its_priority_alone(jobs, qtbot):
    before, seen = os.nice(0), []
    jobs.submit("key", Request(lambda _: os.nice(0), seen.append))
    qtbot.waitUntil(lambda: bool(seen))
    assert seen[0] > before or before == 19
    assert os.nice(0) == before


def test_a_costly_job_waits_for_a_slow_preview(jobs, qtbot):
    released, shown = threading.Event(), []
    jobs.submit("preview", Request(lambda _: released.wait(30) and "preview", shown.append))
    full = Request(lambda progress: wait_for_rest(progress, lambda: jobs.busy("preview")), shown.append)
    jobs.submit("full", full)
    qtbot.wait(round(3000 * REST_SECONDS))
    released.set()
    qtbot.waitUntil(lambda: not jobs.busy())
    assert shown == ["preview", None]
