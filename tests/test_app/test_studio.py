import threading
from concurrent.futures import wait

import pytest

from app import studio as module
from app.studio import MAX_ANALYSES, WHOLE, Studio
from coach import CoachError
from coach.audio.decoding import decode_take
from examples.takes import EXAMPLES


@pytest.fixture(scope="module")
def take():
    return EXAMPLES[0].take().span(0, 6)


def finish(studio, key, span=WHOLE):
    job = studio.job(studio.visit(key), span)
    job.future.result(60)
    return job


def test_five_at_once_all_finish_but_only_two_run_together(take):
    studio, gate, running = Studio(), threading.Event(), []

    def load():
        running.append(1)
        gate.wait(60)
        return take

    keys = [studio.admit(load) for _ in range(5)]
    wait([studio.job(studio.visit(key), WHOLE).future for key in keys], timeout=0.5)
    started = len(running)
    gate.set()
    assert started == MAX_ANALYSES
    assert all(finish(studio, key).outcome for key in keys)


def test_a_span_is_analysed_once(take, monkeypatch):
    studio, calls, analyse = Studio(), [], module.analyse
    monkeypatch.setattr(module, "analyse", lambda *given: calls.append(1) or analyse(*given))
    key = studio.admit(lambda: take)
    jobs = [finish(studio, key, span) for span in (WHOLE, (1, 5), WHOLE, (1, 5))]
    assert len(calls) == 2
    assert jobs[1].outcome.review.take.span.start_s == 1


def test_the_least_recently_used_take_makes_room(take, monkeypatch):
    studio = Studio()
    first, second = (studio.admit(lambda: take) for _ in range(2))
    for key in (second, first):
        finish(studio, key)
    monkeypatch.setattr(module, "MAX_KEPT_BYTES", 2.5 * studio.visit(first).kept_bytes)
    third = studio.admit(lambda: take)
    finish(studio, third)
    assert [studio.visit(key) is None for key in (first, second, third)] == [False, True, False]


def test_an_idle_take_is_dropped(take, monkeypatch):
    studio = Studio()
    key = studio.admit(lambda: take)
    finish(studio, key)
    monkeypatch.setattr(module, "IDLE_S", -1)
    assert studio.visit(key) is None


def test_the_queue_has_a_limit(take):
    with pytest.raises(CoachError, match="Too many takes"):
        Studio().admit(lambda: take, module.MAX_WAITING_BYTES + 1)


def test_a_bad_file_is_an_error_and_is_not_kept():
    studio = Studio()
    key = studio.admit(lambda: decode_take(b"junk" * 99, "a.wav"), 396)
    assert "corrupt" in finish(studio, key).error
    assert studio.visit(key).waiting_bytes == 0
