"""A retake against its first take. The voice is synthetic unless a test names a real clip."""

import json
from dataclasses import replace
from functools import cache

import pytest

from coach.audio.conditions import CONDITIONS
from coach.audio.decoding import load_take
from coach.audio.effects import low_pass, with_noise
from coach.pipeline import Request, run
from coach.practice.retake.verdict import Change, _verdict, _Weighed, compare
from coach.reference.reading import tunes
from coach.reference.song import NO_SONG, Song
from examples.takes import tune
from examples.voice import sing
from tests import command_line
from tests.support import changed, performed, take_of, write_wav

GOOD = tune(60)
FOUR = (2, 4, 11, 15)
TWINKLE = Song(tunes()["twinkle"])
with_and_without = pytest.mark.parametrize("song", [NO_SONG, TWINKLE], ids=["alone", "melody"])


def bent(where, cents, notes=GOOD):
    return [replace(n, midi=n.midi + cents / 100 * (at in where)) for at, n in enumerate(notes)]


@cache
def _heard(notes):
    return run(Request(take_of(sing(notes)))).performance


def retake(first, second, issue=None, song=NO_SONG):
    heard = (_heard(tuple(notes)) for notes in (first, second))
    return compare(*(run(Request(each.take(), song=song, analysis=each)) for each in heard), issue)


@with_and_without
def test_flat_notes_that_slide_on_to_the_next_semitone_are_worse(song):
    result = retake(bent(FOUR, -60), bent(FOUR, -100), "flat_notes", song)
    assert result.verdict == retake(bent(FOUR, -60), bent(FOUR, -100), song=song).verdict == "worse"
    assert (result.issues[0].before, result.issues[0].after) == pytest.approx((60, 100), abs=8)


@with_and_without
def test_three_of_four_fixed_are_counted(song):
    for issue in ("flat_notes", "off_centre_notes", None):
        result = retake(bent(FOUR, -60), bent(FOUR[:1], -60), issue, song)
        change = result.issues[0]
        assert (result.verdict, change.faults_before, change.faults_after) == ("better", 4, 1)
    assert "You fixed three." in change.text
    back = retake(bent(FOUR[:1], -60), bent(FOUR, -60), song=song)
    assert (back.verdict, len(back.issues[0].new_at_s)) == ("worse", 3)


def test_what_is_no_fault_in_either_take_is_no_worse():
    change = retake(GOOD, bent(FOUR, 22), "sharp_notes", TWINKLE).issues[0]
    assert (change.verdict, change.faults_after) == ("same", 0)
    assert change.after > change.before + 15


def test_a_repeated_phrase_is_compared_where_it_went_wrong():
    first = bent((22, 23, 24), -45)  # the fourth line, which repeats the third
    for song in (NO_SONG, TWINKLE):
        fixed, left = (retake(first, notes[21:], "flat_notes", song) for notes in (GOOD, first))
        assert (fixed.verdict, left.verdict, left.issues[0].faults_before) == ("better", "same", 3)
    assert "0:15 to 0:19" in fixed.warnings[0]


def test_a_new_fault_is_shown_beside_the_one_that_was_fixed():
    scooped = changed(GOOD, [2, 6, 9, 13], scoop_cents=280.0)
    result = retake(bent(FOUR, -60), scooped, "flat_notes")
    found = {each.issue: (each.verdict, each.new) for each in result.issues}
    assert (result.verdict, found["scooping"]) == ("better", ("worse", True))
    assert retake(scooped, bent(FOUR, -60), "scooping").verdict == "better"


@with_and_without
def test_another_song_is_not_comparable(song):
    result = retake(bent(FOUR, -60), performed(tunes()["amazing-grace"])[:16], song=song)
    assert (result.verdict, result.issues) == ("not_comparable", [])


def test_the_same_singing_is_the_same_and_another_room_is_noticed(real_take):
    take = load_take(real_take)
    first = run(Request(take))
    same = compare(first, run(Request(CONDITIONS[0].version(take))))
    assert (same.verdict, {each.verdict for each in same.issues}) == ("same", {"same"})
    assert same.warnings == []
    muffled = take.with_samples(with_noise(low_pass(take.samples, 1500, 2), 40))
    assert "microphone seems to differ" in compare(first, run(Request(muffled))).warnings[0]


def test_the_command(tmp_path):
    flat, good = (
        write_wav(tmp_path / f"{name}.wav", sing(notes[:7]))
        for name, notes in (("flat", bent([4], -45)), ("good", GOOD))
    )
    (line,) = command_line.lines("retake", flat, good, "--issue", "Flat notes")
    assert (line["verdict"], line["issues"][0]["issue"]) == ("better", "flat_notes")
    said = command_line.run("retake", good, flat, "--reference", "twinkle").stdout
    assert said.startswith("flat.wav against good.wav: worse")
    done = command_line.run("retake", tmp_path / "gone.wav", good, "--json")
    assert (done.exit_code, json.loads(done.stdout)["take"]["name"]) == (1, "gone.wav")
    assert "no issue 'tone'" in command_line.run("retake", flat, good, "--issue", "tone").stderr


@pytest.mark.parametrize(("slips", "expected"), [(1, "same"), (2, "worse")])
def test_one_slip_does_not_overrule_a_change_the_other_way(slips, expected):
    change = Change(issue="scooping", verdict="same", text="", places=9)
    mended, lost = _Weighed(change, 1.0, moved=1), _Weighed(change, -4.0, moved=slips)
    assert _verdict([mended, lost]) == expected
    assert _verdict([lost]) == "worse"
