import gc
import threading
import weakref
from concurrent.futures import wait

import pytest

from app import take_store as module
from app.reviews import WHOLE
from app.take_store import TakeStore
from app.work import BRIEF, MAX_DECODED, Work
from coach import CoachError
from coach.audio.decoding import decode_take
from coach.issues.preferences import DEFAULTS, Preferences
from coach.reference import performance
from coach.reference.reading import tunes
from coach.reference.song import Song
from examples.takes import EXAMPLES


@pytest.fixture(scope="module")
def take():
    return EXAMPLES[0].take().span(0, 6)


def finish(store, key, span=WHOLE):
    work = store.get(key, span).plain
    work.future.result(60)
    return work


def test_five_at_once_all_finish_but_only_two_run_together(take):
    store, gate, running = TakeStore(), threading.Event(), []

    def load():
        running.append(1)
        gate.wait(60)
        return take

    keys = [store.add(load) for _ in range(5)]
    wait([store.get(key).plain.future for key in keys], timeout=0.5)
    started = len(running)
    gate.set()
    assert started == MAX_DECODED
    assert all(finish(store, key).result for key in keys)


def test_a_span_is_analysed_once(take, monkeypatch):
    store, calls, analyse = TakeStore(), [], performance.analyse
    monkeypatch.setattr(performance, "analyse", lambda *given: calls.append(1) or analyse(*given))
    key = store.add(lambda: take)
    works = [finish(store, key, span) for span in (WHOLE, (1, 5), WHOLE, (1, 5))]
    assert len(calls) == 2
    assert works[1].result.result.review.take.span.start_s == 1


def test_the_least_recently_used_take_makes_room(take, monkeypatch):
    store = TakeStore()
    first, second = (store.add(lambda: take) for _ in range(2))
    for key in (second, first):
        finish(store, key)
    monkeypatch.setattr(module, "MAX_KEPT_BYTES", 2.5 * store._takes[first].kept_bytes)
    third = store.add(lambda: take)
    finish(store, third)
    assert [store.get(key) is None for key in (first, second, third)] == [False, True, False]


def test_an_idle_take_is_dropped(take, monkeypatch):
    store = TakeStore()
    key = store.add(lambda: take)
    finish(store, key)
    monkeypatch.setattr(module, "IDLE_S", -1)
    assert store.get(key) is None


def test_the_queue_has_a_limit(take):
    with pytest.raises(CoachError, match="Too many takes"):
        TakeStore().add(lambda: take, module.MAX_WAITING_BYTES + 1)


def test_a_bad_file_is_an_error_and_is_not_kept():
    store = TakeStore()
    key = store.add(lambda: decode_take(b"junk" * 99, "a.wav"), 396)
    assert "corrupt" in finish(store, key).error
    assert store.get(key).sound.waiting_bytes == 0


def test_a_new_style_aligns_nothing_again_and_no_review_keeps_the_samples(monkeypatch):
    store, calls, match, loaded = TakeStore(), [], performance.match, []
    monkeypatch.setattr(performance, "match", lambda *a, **k: calls.append(1) or match(*a, **k))

    def load():
        loaded.append(weakref.ref(take := EXAMPLES[0].take()))
        return take

    key, song = store.add(load), Song(tunes()["amazing-grace"])
    finish(store, key)
    for preferences in (DEFAULTS, Preferences("pop")):
        work = store.get(key).measure(song, preferences)
        work.future.result(60)
    gc.collect()
    assert (len(calls), work.result.result.review.style) == (1, "pop")
    assert work.result.result.review.melody
    assert [each() for each in loaded] == [None]


def test_a_fault_of_ours_is_logged_and_not_shown(caplog):
    work = Work(BRIEF, lambda _: {}["a private detail"])
    work.future.result(60)
    assert (work.result, "private" in work.error, "private" in caplog.text) == (None, False, True)
