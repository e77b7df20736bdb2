import gc
import pickle
import threading
import weakref
from concurrent.futures import wait
from functools import partial

import pytest

from app import take_store as module
from app.reviews import WHOLE
from app.take_store import TakeStore
from app.work import BRIEF, MAX_DECODED, WORKERS, Work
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
    keys = [store.add(load) for _ in range(5)]
    wait([store.get(key).plain.future for key in keys], timeout=0.5)
    started = len(running)
    gate.set()
    assert started == MAX_DECODED
    assert all(finish(store, key).result for key in keys)


def test_a_span_is_analysed_once(load):
    store = TakeStore()
    key = store.add(load)
    works = [finish(store, key, span) for span in (WHOLE, (1, 5), WHOLE, (1, 5))]
    assert works[:2] == works[2:]
    assert works[1].result.result.review.take.span.start_s == 1


def test_the_least_recently_used_take_makes_room(load, monkeypatch):
    store = TakeStore()
    first, second = (store.add(load) for _ in range(2))
    for key in (second, first):
        finish(store, key)
    monkeypatch.setattr(module, "MAX_KEPT_BYTES", 2.5 * store._takes[first].kept_bytes)
    third = store.add(load)
    finish(store, third)
    assert [store.get(key) is None for key in (first, second, third)] == [False, True, False]


def test_an_idle_take_is_dropped(load, monkeypatch):
    store = TakeStore()
    key = store.add(load)
    finish(store, key)
    monkeypatch.setattr(module, "IDLE_S", -1)
    assert store.get(key) is None


def test_the_queue_has_a_limit(load):
    with pytest.raises(CoachError, match="Too many takes"):
        TakeStore().add(load, module.MAX_WAITING_BYTES + 1)


def test_a_bad_file_is_an_error_and_is_not_kept():
    store = TakeStore()
    key = store.add(partial(decode_take, b"junk" * 99, "a.wav"), 396)
    assert "corrupt" in finish(store, key).error
    assert store.get(key).sound.waiting_bytes == 0


def test_a_new_style_aligns_nothing_again_and_no_review_keeps_the_samples(monkeypatch):
    store, calls, match = TakeStore(), [], performance.with_melody
    key, song = store.add(EXAMPLES[0].take), Song(tunes()["amazing-grace"])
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
