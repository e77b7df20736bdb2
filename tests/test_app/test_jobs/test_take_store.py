import gc
import pickle
import threading
import weakref
from concurrent.futures import wait
from functools import partial
from unittest.mock import Mock

import pytest

from app.jobs import take_store as module
from app.jobs.reviews import WHOLE
from app.jobs.shares import VISITOR, Share
from app.jobs.take_store import TakeStore
from app.jobs.work import BRIEF, MAX_DECODED, WORKERS, Work
from coach import CoachError
from coach.audio.decoding import decode_take
from coach.issues.preferences import DEFAULTS, Preferences
from coach.reference import performance
from coach.reference.reading import tunes
from coach.reference.song import Song
from examples.takes import EXAMPLES


@pytest.fixture(scope="module")
def load():
    return partial(EXAMPLES[0].take().span, 0, 6)


def finish(store, key, span=WHOLE):
    work = store.get(key, span).plain
    work.future.result(60)
    return work


def test_five_at_once_all_finish_but_only_two_run_together(load, monkeypatch):
    store, gate, running, run = TakeStore(), threading.Event(), [], WORKERS.run

    def held(*given, **callbacks):
        running.append(1)
        gate.wait(60)
        return run(*given, **callbacks)

    monkeypatch.setattr(WORKERS, "run", held)
    keys = [store.add(Share(), load) for _ in range(5)]
    wait([store.get(key).plain.future for key in keys], timeout=0.5)
    started = len(running)
    gate.set()
    assert started == MAX_DECODED
    assert all(finish(store, key).result for key in keys)


def test_a_span_is_analysed_once(load):
    store = TakeStore()
    key = store.add(Share(), load)
    works = [finish(store, key, span) for span in (WHOLE, (1, 5), WHOLE, (1, 5))]
    assert works[:2] == works[2:]
    assert works[1].result.result.review.take.span.start_s == 1


def test_the_least_recently_used_take_makes_room(load, monkeypatch):
    store = TakeStore()
    first, second = (store.add(Share(), load) for _ in range(2))
    for key in (second, first):
        finish(store, key)
    monkeypatch.setattr(module, "MAX_KEPT_BYTES", 2.5 * store._takes[first].kept_bytes)
    third = store.add(Share(), load)
    finish(store, third)
    assert [store.get(key) is None for key in (first, second, third)] == [False, True, False]


def test_an_idle_take_is_dropped(load, monkeypatch):
    store = TakeStore()
    key = store.add(Share(), load)
    finish(store, key)
    monkeypatch.setattr(module, "IDLE_S", -1)
    assert store.get(key) is None


def test_the_queue_has_a_limit(load):
    with pytest.raises(CoachError, match="Too many takes"):
        TakeStore().add(Share(), load, module.MAX_WAITING_BYTES + 1)


@pytest.fixture
def add_as(monkeypatch):
    """Adds a take that is never worked on."""

    def span(*_):
        plain = Mock(done=add.are_done, result=None, cancelled=False)
        return Mock(plain=plain, work=[plain])

    def add(store, share, size_mb=0):
        return store.add(share, pytest.fail, size_mb * 2**20)

    monkeypatch.setattr(module, "SpanReviews", span)
    add.are_done = False
    return add


def test_visitors_cannot_fill_the_queue_for_the_others(add_as):
    store, busy = TakeStore(), Share(VISITOR)
    for _ in range(module.MAX_IN_QUEUE):
        add_as(store, busy)
    with pytest.raises(CoachError, match="Your other takes"):
        add_as(store, busy)
    for _ in range(4):
        add_as(store, large := Share(VISITOR), 500)
    with pytest.raises(CoachError, match="Your other takes"):
        add_as(store, large, 1)
    with pytest.raises(CoachError, match="Too many takes"):
        add_as(store, Share(VISITOR), 500)
    assert add_as(store, Share(VISITOR), 20) and add_as(store, Share(), 500)


def test_a_device_with_more_than_its_part_loses_its_own_takes_first(add_as, monkeypatch):
    store, add_as.are_done = TakeStore(), True
    monkeypatch.setattr(module, "MAX_TAKES", 6)
    older = [add_as(store, Share()), add_as(store, Share(VISITOR, "a"))]
    many = [add_as(store, Share(VISITOR, "b")) for _ in range(8)]
    assert [key for key in older + many if store.get(key)] == older + many[-4:]


def test_a_bad_file_is_an_error_and_is_not_kept():
    store = TakeStore()
    key = store.add(Share(), partial(decode_take, b"junk" * 99, "a.wav"), 396)
    assert "corrupt" in finish(store, key).error
    assert store.get(key).sound.waiting_bytes == 0


def test_a_new_style_aligns_nothing_again_and_no_review_keeps_the_samples(monkeypatch):
    store, calls, match = TakeStore(), [], performance.with_melody
    key, song = store.add(Share(), EXAMPLES[0].take), Song(tunes()["amazing-grace"])
    first = finish(store, key).result
    samples = weakref.ref(first.result.performance.take())
    gc.collect()
    assert samples() is None

    def here(job, *_, **callbacks):
        return pickle.loads(pickle.dumps(job))(**callbacks)

    monkeypatch.setattr(WORKERS, "run", here)
    monkeypatch.setattr(
        performance, "with_melody", lambda *a, **k: calls.append(1) or match(*a, **k)
    )
    for preferences in (DEFAULTS, Preferences("pop")):
        work = store.get(key).measure(song, preferences)
        work.future.result(60)
    assert (len(calls), work.result.result.review.style) == (1, "pop")
    assert work.result.result.review.melody


def test_a_fault_of_ours_is_logged_and_not_shown(caplog):
    work = Work(BRIEF, lambda _: {}["a private detail"])
    work.future.result(60)
    assert (work.result, "private" in work.error, "private" in caplog.text) == (None, False, True)
