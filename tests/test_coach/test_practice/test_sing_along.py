"""What is played to sing to: its key, its clock, its count and its limits."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coach import CoachError
from coach.arrays import close_gaps, runs
from coach.audio import decoding
from coach.audio.effects import envelope
from coach.audio.take import RATE_HZ, Take
from coach.notation import hz_to_midi
from coach.practice.sing_along import arranging, instruments
from coach.practice.sing_along.arranging import Arrangement, Music, arrange
from coach.practice.sing_along.count_in import beat_of_notes, beat_of_sound
from coach.practice.sing_along.keys import suggest_key, transposed
from coach.reference.accompaniment import other_notes
from coach.reference.melody import Melody, Target
from coach.reference.phrasing import phrase_label, phrases
from coach.reference.reading import tunes
from tests import scores
from visualizers.playback import to_flac

BEAT_S, BEGINS_S = 0.5, 1.2
BASS = Melody(
    "bass",
    tuple(
        Target(BEGINS_S + n * BEAT_S, BEGINS_S + (n + 0.7) * BEAT_S, midi)
        for n, midi in enumerate([40, 47, 45, 52] * 3)
    ),
)
BAND = instruments.play(BASS.notes, instruments.STRUCK, 8 * RATE_HZ)


def midi_at(along, cue):
    piece = along.sound.span(cue.start_s + 0.03, cue.end_s - 0.03).samples
    spectrum = np.abs(np.fft.rfft(piece * np.hanning(len(piece)), 4 * RATE_HZ))
    return hz_to_midi(spectrum.argmax() / 4)


def onsets_s(along):
    level = envelope(along.sound.samples, 0.02)
    return [first / RATE_HZ for first, _ in runs(close_gaps(level > 0.25 * level.max(), 1600))]


@pytest.mark.parametrize(("semitones", "speed"), [(0, 1), (-3, 0.7)])
@pytest.mark.parametrize(
    "music",
    [
        Music("guide", None, BASS, guide=True),
        Music("track", BAND, BASS),
        Music("teacher", BAND, BASS, solo=True),
    ],
    ids=lambda music: music.name,
)
def test_the_sound_has_the_cues_pitches_at_their_times_after_a_count_in_tempo(
    music, semitones, speed
):
    along = arrange(music, Arrangement(semitones, speed))
    assert [cue.midi for cue in along.notes] == list(BASS.midi + semitones)
    for cue in along.notes[:4]:
        assert midi_at(along, cue) == pytest.approx(cue.midi, abs=0.08)
    heard_s = np.array(onsets_s(along))
    assert np.diff(heard_s[:5]) == pytest.approx([BEAT_S / speed] * 4, abs=0.035)
    for cue in along.notes:
        assert np.abs(heard_s - cue.start_s).min() < 0.035
    assert along.loop_s is None


def test_a_loop_holds_only_its_phrase_and_lasts_whole_beats():
    tune = tunes()["twinkle"]
    second = phrases(tune)[1]
    how = Arrangement(count_in=False, loop_s=(tune.starts_s[7], tune.ends_s[second[-1]]))
    along = arrange(Music("tune", None, tune, guide=True), how)
    assert [cue.midi for cue in along.notes] == [65, 65, 64, 64, 62, 62, 60]
    assert along.notes[0].start_s < 0.5
    assert along.loop_s == pytest.approx((0, along.sound.end_s)) == (0, 9 * 0.6)


def test_the_count_follows_the_beat():
    assert 60 / beat_of_notes(tunes()["amazing-grace"].starts_s) == pytest.approx(88)
    assert beat_of_sound(BAND, 2.4) == pytest.approx((2.2, BEAT_S), abs=0.025)


def test_limits_come_before_the_work(monkeypatch):
    monkeypatch.setattr(arranging, "stretched", None)
    monkeypatch.setattr(arranging, "MAX_MUSIC_S", 8)
    with pytest.raises(CoachError, match=r"would play for 0:13.*go faster"):
        arrange(Music("track", BAND), Arrangement(speed=0.5))
    monkeypatch.setattr(decoding, "_read", None)
    with pytest.raises(CoachError, match="longer than the limit of 1 minutes"):
        decoding.decode_music(to_flac(Take("long", np.zeros(62 * RATE_HZ, "f4"), 62)), 60)


@pytest.mark.parametrize(
    "wrong",
    [
        {"semitones": 7},
        {"speed": 0.4},
        {"speed": np.nan},
        {"loop_s": (3, 3.5)},
        {"loop_s": (-1, 3)},
    ],
)
def test_an_impossible_arrangement_is_refused(wrong):
    with pytest.raises(CoachError):
        Arrangement(**wrong)


@pytest.mark.parametrize("loop_s", [(0, 1), (20, 25)])
def test_a_silent_part_is_named(loop_s):
    with pytest.raises(CoachError, match="track is silent from"):
        arrange(Music("track", np.pad(BAND, (RATE_HZ, 0))), Arrangement(loop_s=loop_s))


def test_the_other_parts_are_whole_chords_without_the_tune_or_the_drums():
    tune = scores.keys([72, 74, 76, 77], words=[b"la "] * 4)
    chords = scores.keys([(48, 52, 55), (50, 53, 57), 76], channel=1)
    data = scores.midi(tune, chords, scores.keys([36, 38], channel=9))
    others = other_notes(data, "song", scores.read(data))
    assert sorted(note.midi for note in others) == [48, 50, 52, 53, 55, 57]
    duet = scores.score(Soprano=[scores.notes([72, 74, 76, 77])], Alto=[scores.notes([64, 65], 2)])
    alto = scores.read(duet, "alto")
    assert [note.midi for note in other_notes(duet, "duet", alto)] == [72, 74, 76, 77]


def test_every_line_and_form_moves_with_the_key():
    bars = [scores.notes([60, 62, 64, 65]) + scores.CLOSE, scores.notes([67, 65, 64, 62])]
    melody = scores.read(scores.score(bars))
    moved = pickle.loads(pickle.dumps(transposed(melody, -2)))
    assert list(moved.midi) == [note.midi for note in moved.lines[0].notes] == list(melody.midi - 2)
    assert moved.lines[0].sing({})[0].midi == 58


@pytest.mark.parametrize(
    ("voice", "text"),
    [
        ((55, 79), "the original key. The melody then runs from D4 to D5."),
        (
            (43, 59),
            "four semitones down, sung one octave lower. The melody then runs from B♭2 to B♭3.",
        ),
        ((67, 75), "three semitones up. The melody then runs from F4 to F5, which is still wider"),
    ],
)
def test_a_key_is_suggested_for_the_range(voice, text):
    assert text in suggest_key(tunes()["amazing-grace"], *voice).text


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(24, 80), st.integers(12, 30), st.integers(-30, 30))
def test_a_tune_no_wider_than_the_range_is_put_inside_it(low, width, written):
    found = suggest_key(transposed(tunes()["amazing-grace"], written), low, low + width)
    assert found.fits and low <= found.low_midi < found.high_midi <= low + width
    assert found.low_midi == 62 + written + found.semitones + 12 * found.octaves


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.floats(0.05, 3), st.floats(0, 2)), min_size=2, max_size=60))
def test_phrases_hold_every_note_once(lengths_s):
    starts_s = np.cumsum([0, *map(sum, lengths_s)])
    notes = [Target(a, a + held, 60) for a, (held, _) in zip(starts_s, lengths_s, strict=False)]
    found = phrases(Melody("tune", tuple(notes)))
    assert [n for each in found for n in each] == list(range(len(notes)))


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.integers(1, 3 * RATE_HZ), st.floats(-2, 2), st.booleans(), st.none() | st.floats(0, 4))
def test_any_cut_of_any_track_is_played_whole_or_refused(n_samples, early_s, solo, loop_s):
    notes = tuple(replace(n, start_s=n.start_s - early_s) for n in BASS.notes[:3])
    music = Music("track", BAND[-n_samples - RATE_HZ : -RATE_HZ], Melody("", notes), solo=solo)
    how = Arrangement(1, 0.9, loop_s=None if loop_s is None else (loop_s, loop_s + 1.5))
    try:
        along = arrange(music, how)
    except CoachError as error:
        assert "is silent" in str(error)
    else:
        assert np.abs(along.sound.samples).max() == pytest.approx(0.9)
        assert all(n.start_s > 0 and n.end_s <= along.sound.end_s + 1e-3 for n in along.notes)


def test_a_line_of_words_is_a_phrase():
    said = ["Row ", "your ", "boat\n", "gent", "ly ", "down ", "the ", "stream"]
    notes = tuple(replace(n, syllable=each) for n, each in zip(BASS.notes, said, strict=False))
    melody = Melody("round", notes)
    assert [phrase_label(melody, each) for each in phrases(melody)] == [
        "0:01-0:02 Row your boat",
        "0:02-0:05 gently down the stream",
    ]
