import threading
import time
from contextlib import closing
from itertools import count, islice

import numpy as np
import pytest
import soundfile
from threadpoolctl import threadpool_info, threadpool_limits
from two_voices import SAMPLES

from pyannote_bicseg import PhoneSegmentation, SpeakerDiarization, threads
from pyannote_bicseg.threads import made_ahead, mapped, spare_cores


@pytest.fixture(autouse=True)
def _four_cores(monkeypatch):
    monkeypatch.setattr(threads, "cores", lambda: 4)


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def noted(item):
    time.sleep(0.002)
    return item, threading.get_ident()


@pytest.mark.parametrize("limit", [1, 2, 3])
def test_the_callers_limit_holds_and_comes_back(limit):
    running = threading.active_count()
    with threadpool_limits(limit):
        with spare_cores():
            items, workers = zip(*mapped(noted, range(40)), strict=True)
            assert blas_threads() == {1}
        assert blas_threads() == {limit}
    assert items == tuple(range(40))
    assert len(set(workers)) == limit
    assert threading.active_count() == running


def test_a_few_items_start_no_thread():
    with threadpool_limits(2), spare_cores():
        assert {worker for _, worker in mapped(noted, range(3), alone=3)} == {threading.get_ident()}


def test_an_error_reaches_the_caller_and_frees_the_threads():
    running = threading.active_count()
    with threadpool_limits(2):
        with pytest.raises(ZeroDivisionError), spare_cores():
            list(mapped(lambda item: 1 / (item - 7), range(40)))
        assert (blas_threads(), threading.active_count()) == ({2}, running)


def test_a_helper_makes_items_ahead_and_stops_when_they_are_closed():
    source = count()
    with threadpool_limits(2), spare_cores():
        with closing(made_ahead(map(noted, source), alone=2, at_once=4)) as made:
            items, makers = zip(*islice(made, 12), strict=True)
        stopped_at = next(source)
        time.sleep(0.02)
        assert next(source) == stopped_at + 1 <= 12 + 2 * 4
        assert len({worker for _, worker in mapped(noted, range(20))}) == 2
    assert items == tuple(range(12))
    assert makers[0] == threading.get_ident() != makers[-1]


def test_an_error_in_making_an_item_comes_after_all_those_before_it():
    made = []
    with threadpool_limits(2), spare_cores(), pytest.raises(ZeroDivisionError):
        made.extend(made_ahead((1 / (item - 9) for item in range(40)), alone=2, at_once=4))
    assert len(made) == 9


@pytest.mark.parametrize("pipeline", [SpeakerDiarization, PhoneSegmentation])
def test_threads_give_the_same_result(pipeline, tmp_path):
    soundfile.write(talk := tmp_path / "talk.flac", np.tile(SAMPLES, 14), 16_000)
    results = []
    for limit in 1, 2, 3:
        with threadpool_limits(limit):
            results.append(pipeline()(talk))
    assert results[0] == results[1] == results[2]
