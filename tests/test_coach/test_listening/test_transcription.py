import io

import mido
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.pitch import note_f1, pitch_accuracy
from coach.listening.notes import Note
from coach.listening.transcription import transcribe
from coach.listening.tuning import find_tuning
from coach.notation import midi_to_hz
from examples.takes import tune
from examples.voice import sing
from tests.support import span_of, take_of


@pytest.mark.parametrize("key_midi", [36, 57.4, 75])
def test_notes_and_midi_follow_the_tune(key_midi):
    notes = tune(key_midi)
    take = take_of(sing(notes, lead_s=3))
    result = transcribe(take)
    assert [n.pitch_hz for n in result.notes] == pytest.approx(
        [midi_to_hz(note.midi) for note in notes], rel=0.006
    )
    starts_s = [span_of(notes, index, lead_s=3)[0] + 0.07 for index in range(len(notes))]
    assert [note.start_s for note in result.notes] == pytest.approx(starts_s, abs=0.08)
    assert [result.pitch.time_s[0], result.pitch.time_s[-1]] == pytest.approx(
        [0, take.end_s], abs=0.02
    )
    assert result.pitch.f0_hz[:150] == [None] * 150

    now_s, played = 0, []
    for message in mido.MidiFile(file=io.BytesIO(result.to_midi())):
        now_s += message.time
        if message.type == "note_on":
            played.append((now_s, message.note))
    assert [key for _, key in played] == [round(note.midi) for note in notes]
    assert [at_s for at_s, _ in played] == pytest.approx(starts_s, abs=0.08)


def test_a_real_voice_matches_its_labels(clips):
    clip = next(clip for clip in clips if clip.path.name == "vocadito_1.flac")
    within_50, within_20 = pitch_accuracy(clip)
    assert within_50 > 0.95
    assert within_20 > 0.9
    assert note_f1(clip) > 0.8


@given(
    st.floats(40, 72), st.lists(st.sampled_from([0, 2, 4, 5, 7, 9, 11]), min_size=4, max_size=20)
)
def test_exact_intervals_are_in_tune_from_any_starting_pitch(root_midi, steps):
    notes = [
        Note(40 * i, 40 * i + 38, slice(40 * i + 4, 40 * i + 34), root_midi + step, True)
        for i, step in enumerate(steps)
    ]
    tuned = find_tuning(notes).notes
    assert max(abs(each.error_cents) for each in tuned) < 3
    assert np.diff([each.target for each in tuned]).tolist() == np.diff(steps).tolist()
