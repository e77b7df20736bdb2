"""What the one way to a review promises to its callers and to detectors."""

import threading
import weakref
from dataclasses import replace

import numpy as np

from benchmarks.provider import Play
from coach.coaches import get_coach
from coach.pipeline import Request, run
from coach.reference.reading import tunes
from coach.reference.song import Song
from examples.voice import sing
from tests.support import changed, performed, take_of

TWINKLE = Song(tunes()["twinkle"])
WRONG = sing(changed(performed(TWINKLE.melody)[:14], [4], midi=70))
CLAIM = '{"diagnoses": [{"issue": "wrong_notes", "text": "A wrong note."}]}'


def test_a_models_claim_is_checked_against_the_melody_even_on_an_earlier_analysis(provider):
    provider.script = lambda _: Play(CLAIM)
    model, take = get_coach("gpt-audio-1.5"), take_of(WRONG)
    alone = run(Request(take, model))
    with_tune = run(Request(take, model, TWINKLE, alone.performance))
    marks = [each.review.diagnoses[0].check.mark for each in (alone, with_tune)]
    assert marks == ["not_measured", "agrees"]
    assert run(Request(take, model, analysis=with_tune.performance)).review.melody is None


def test_neither_the_samples_nor_the_turn_are_held_while_a_model_answers(provider):
    turn, loaded, held = threading.Lock(), [], []

    def load():
        loaded.append(weakref.ref(take := take_of(WRONG)))
        return take

    provider.script = lambda _: held.append((turn.locked(), loaded[0]())) or Play(CLAIM)
    result = run(Request(load, get_coach("gpt-audio-1.5")), turn=turn)
    assert held == [(False, None)]
    assert np.array_equal(result.performance.take().samples, np.float32(WRONG))


def test_a_span_keeps_the_whole_backing():
    backing = np.arange(len(WRONG), dtype=np.float32)
    assert replace(take_of(WRONG), backing=backing).span(1, 6).backing is backing
