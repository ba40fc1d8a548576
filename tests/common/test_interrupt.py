from concurrent.futures import Future
from threading import Event

import pytest
from skimage import data as pictures

import segmatch_gui as sm
from segmatch_gui.common.interrupt import interruptible
from segmatch_gui.oversegment import METHODS, watershed_scales


def test_cancel_does_not_wait_for_a_library_call_and_stops_the_job_after_it():
    entered, released, ending = Event(), Event(), Future()

    def job(progress):
        entered.set()
        released.wait(60)
        try:
            ending.set_result(progress(0.5))
        except sm.Cancelled as error:
            ending.set_exception(error)

    def cancel_inside(_):
        if entered.is_set():
            raise sm.Cancelled

    with pytest.raises(sm.Cancelled):
        interruptible(job, cancel_inside)
    assert not ending.done()
    released.set()
    assert isinstance(ending.exception(60), sm.Cancelled)


def cancel_once_begun(done):
    if done > 0:
        raise sm.Cancelled


@pytest.mark.parametrize("method", METHODS)
def test_every_method_can_be_cancelled(method):
    with pytest.raises(sm.Cancelled):
        sm.oversegment(pictures.chelsea()[::2, ::2], method, progress=cancel_once_begun)


def test_the_scales_can_be_cancelled():
    with pytest.raises(sm.Cancelled):
        watershed_scales(pictures.chelsea(), progress=cancel_once_begun)


def test_region_scores_can_be_cancelled_in_the_middle_of_a_table(monkeypatch):
    begun, released = Event(), Event()

    def endless_table(*_):
        begun.set()
        assert released.wait(30), "the cancel waited for the table"
        raise sm.Cancelled

    def cancel_once_begun(_):
        if begun.is_set():
            raise sm.Cancelled

    monkeypatch.setattr("segmatch_gui.measures.regions.contingency", endless_table)
    with pytest.raises(sm.Cancelled):
        sm.region_scores([[1, 2]], [[[1, 1]]], progress=cancel_once_begun)
    released.set()
