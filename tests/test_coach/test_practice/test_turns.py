"""What a turn plays, and the verdict on what the microphone heard."""

from dataclasses import replace

import numpy as np
import pytest

from app.jobs.tries import run_through_music
from coach.audio.decoding import load_take
from coach.audio.take import RATE_HZ
from coach.listening.backing.transform import cut
from coach.practice.journal.setup import File, Setup
from coach.practice.lessons.exercises import UNHEARD, Voice
from coach.practice.lessons.material import Material, material_of
from coach.practice.lessons.tasks import Task
from coach.practice.lessons.turns import turn_for
from coach.practice.lessons.verdicts import judge
from coach.reference.song import Song
from tests import songs
from tests.lessons import LINES, MELODY, START, in_turn, noise
from tests.support import take_of
from visualizers.playback import to_flac

SCORE = Material(Song(MELODY), LINES)


def turn_at(guide, material=SCORE, line=0, semitones=0, voice=UNHEARD, **how):
    task = Task("", "", material.lines[line].notes, guide, listen_first=guide == "voice", **how)
    return turn_for(task, material, semitones, voice)


def speaker(turn, n_samples):
    """A small one, with an echo."""
    played = cut(np.tanh(turn.sound.samples), 0, n_samples)
    return 0.1 * played + 0.04 * cut(played, -700, n_samples - 700) + noise(n_samples)


def test_the_guide_fades_to_a_first_note_and_then_to_ticks():
    def sounding_s(turn):
        blocks = cut(turn.sound.samples, round(turn.count_s * RATE_HZ), 20 * RATE_HZ)
        return (np.abs(blocks[: 10 * RATE_HZ]).reshape(1000, -1).max(axis=1) > 0.05).sum() / 100

    voice, note, none = (turn_at(guide) for guide in ("voice", "note", "none"))
    assert sounding_s(voice) > 3 > 1 > sounding_s(note) > 0.5 > sounding_s(none) > 0
    assert note.cues and not none.cues
    slow = turn_at("voice", slow=True, semitones=-2, voice=Voice(48))
    assert (slow.melody.duration_s, slow.melody.notes[0].midi) == (pytest.approx(4), 46)


@pytest.mark.parametrize(
    ("guide", "faults", "advice", "wrong"),
    [
        ("none", {"shift": -5}, "", None),
        ("note", {"shift": -12}, "", None),
        ("note", {"where": [2], "midi": 62.8}, "Go higher on “three”.", [2]),
        ("note", {"where": [4], "midi": 60.5}, "Ease “five” down a little.", None),
        ("note", {"shift": 3}, "Start lower: you are in another key.", [0, 1, 2, 3, 4, 5]),
        ("note", {"midi": 68}, "Listen to where the tune goes.", [0, 1, 2, 3, 4, 5]),
    ],
)
def test_a_verdict_has_each_note_and_one_thing_to_change(guide, faults, advice, wrong):
    verdict = judge(in_turn(turn := turn_at(guide), **faults), turn, START)
    assert (verdict.is_right, verdict.advice) == (not wrong, advice)
    assert [n for n, right in enumerate(verdict.notes) if not right] == (wrong or [])
    assert (verdict.record.guide, len(verdict.record.marks)) == (guide, 6)


def test_silence_a_cough_and_talk_are_no_try(clips):
    turn = turn_at("none")
    quiet, at = noise(round((turn.end_s + 0.3) * RATE_HZ)), round(turn.her_s * RATE_HZ)
    cough = quiet.copy()
    cough[at : at + 8000] += noise(8000, 0.3) * np.linspace(1, 0, 8000)
    talk = load_take(next(each.path for each in clips if each.kind == "speech")).samples
    for heard in (
        0 * quiet,
        quiet,
        cough,
        quiet + cut(talk, RATE_HZ - at, RATE_HZ - at + len(quiet)),
    ):
        assert judge(heard, turn, START).record is None


@pytest.mark.parametrize("setup", ["added", "teacher"])
def test_the_speakers_own_singer_is_no_try_but_she_is_heard_over_it(setup):
    teacher = Setup(melody=File("teacher.flac", to_flac(take_of(songs.sung()))))
    material = material_of(songs.setup() if setup == "added" else teacher)
    assert material.singer is not None and (material.band is None) == (setup == "teacher")
    turn = turn_at("voice", material, line=-1)
    hers = in_turn(turn, shift=-12)
    assert judge(speaker(turn, len(hers)), turn, START).record is None
    assert judge(hers + speaker(turn, len(hers)), turn, START).is_right


def test_a_guide_that_slips_in_time_is_still_no_try():
    turn = turn_at("voice")
    heard, at = speaker(turn, len(turn.sound.samples)), round(turn.her_s * RATE_HZ)
    slips = np.arange(len(heard) - at) // 9000 * 411  # as on a phone that drops sound
    heard[at:] = heard[at + np.arange(len(slips)) - slips]
    assert judge(heard, turn, START).record is None


def test_the_line_before_brings_her_in_and_is_not_taken_for_hers():
    turn = turn_at("none", line=1, run_in=LINES[0].notes)
    assert [cue.midi for cue in turn.cues] == [note.midi for note in LINES[0].notes]
    assert turn.her_s - turn.cues[-1].end_s == pytest.approx(1)
    hers = in_turn(turn)
    assert judge(speaker(turn, len(hers)), turn, START).record is None
    assert judge(hers + speaker(turn, len(hers)), turn, START).is_right


def test_an_added_songs_run_through_has_its_band_and_lines_but_no_guide():
    made = run_through_music(songs.setup())
    assert (made.has_singer, made.along.notes, len(made.along.lines)) == (False, (), 3)


def test_a_doubtful_note_is_not_judged():
    notes = tuple(replace(note, sure=n != 2) for n, note in enumerate(LINES[0].notes))
    turn = turn_for(Task("", "", notes, "none", listen_first=False), SCORE, 0, UNHEARD)
    verdict = judge(in_turn(turn, [2], midi=66), turn, START)
    assert (verdict.is_right, verdict.notes[2], len(verdict.record.marks)) == (True, None, 5)
