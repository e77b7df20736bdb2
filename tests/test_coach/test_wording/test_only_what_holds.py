"""Kinds of sentence that would be false or empty, and claims that would not hold."""

import re
from dataclasses import replace

import numpy as np
import pytest

import coach
from benchmarks.songs import songs_folder
from coach.audio.decoding import load_take
from coach.issues.finding import measure_faults
from coach.pipeline import Request, run
from coach.reference.performance import line_of
from coach.reference.reading import from_line, tunes
from coach.reference.song import Song
from coach.wording.grades import grade_lines
from examples.takes import tune
from examples.voice import Sung, sing
from tests.support import changed, performed, take_of

GRACE = tunes()["amazing-grace"]


def faults(result):
    return {d.issue: d for d in result.review.diagnoses if d.severity != "polish"}


def test_a_drift_is_a_fault_unless_the_recorded_melody_drifts_too():
    take = take_of(sing([replace(n, midi=n.midi - at / 27) for at, n in enumerate(tune())]))
    alone = run(Request(take)).performance
    recorded = from_line("", line_of(alone))
    written = replace(recorded, notes=tuple(replace(n, bent=0.0) for n in recorded.notes))
    for melody, drifts in ((recorded, False), (written, True)):
        result = run(Request(take, song=Song(melody), analysis=alone))
        assert ("key_drift" in faults(result)) == drifts


def test_perfect_rhythm_rates_near_the_top_beside_a_missed_note_that_is_named():
    notes = performed(GRACE, shift=-12)[:16]
    notes[6] = replace(notes[6], midi=notes[6].midi + 2)
    result = run(Request(take_of(sing(notes)), song=Song(GRACE)))
    assert result.review.areas["RHYTHM"].rating >= 4.8
    assert "To work on: the missed note at 0:05." in result.review.areas["PITCH"].text
    assert "you sing a higher note than the melody has" in faults(result)["wrong_notes"].plain


def test_a_half_spoken_song_is_coached_with_its_backing_and_never_denied_without(singing):
    voice, backing = (
        songs_folder() / "rated-karaoke" / f"second40.{part}.opus" for part in ("voice", "backing")
    )
    assert coach.review(voice, backing=backing).score < 3
    with pytest.raises(coach.NoSingingError, match="If you were singing"):
        coach.review(voice)


def test_a_next_step_is_for_a_place_past_the_limit_or_for_a_clean_one():
    errors = np.resize([0.2, -0.2], 14)  # nearly, but not, out of tune
    notes = [replace(n, midi=n.midi + off) for n, off in zip(tune(), errors, strict=False)]
    said = " ".join(d.text for d in run(Request(take_of(sing(notes)))).review.diagnoses)
    assert "least exact" not in said


def birthday(name, **options):
    return coach.review(songs_folder() / "birthday" / f"{name}.opus", **options)


def test_a_voice_behind_a_loud_piano_is_coached_and_an_instrument_alone_is_not(singing):
    assert any("accompaniment" in each for each in birthday("b46").warnings)
    with pytest.raises(coach.NoSingingError, match="instrument"):
        birthday("b70")


def test_a_last_note_that_sounds_like_an_instrument_is_still_the_singers(singing):
    review = birthday("b08", reference="happy-birthday")
    assert not review.excluded
    assert "not heard" not in " ".join(each.text for each in review.diagnoses)


def test_what_an_accompaniment_hid_is_not_called_missed_or_cut_short(singing):
    review = birthday("b00", reference="happy-birthday")
    said = {each.issue for each in review.diagnoses}
    assert said.isdisjoint({"wrong_notes", "abrupt_endings"})
    assert not any("cut_short" in note.faults for note in review.melody.notes)
    assert review.areas["RHYTHM"].rating is None


def test_a_melody_that_was_not_recognised_is_not_asked_for_again(singing):
    rhythm = birthday("b44", reference="happy-birthday").areas["RHYTHM"].text
    assert "not recognised" in rhythm and "Add the melody" not in rhythm


def test_a_noisy_take_of_four_lines_still_has_five_points(singing):
    cards = birthday("b04").diagnoses
    assert len(cards) == 5
    assert [each.severity for each in cards if each.issue == "broken_phrases"] == ["polish"]


def test_an_area_with_no_rating_says_why_and_what_was_checked():
    review = run(Request(take_of(sing(tune())))).review
    assert review.areas["EXPRESSION"].rating is None
    assert review.areas["EXPRESSION"].text == (
        "Only a listener can say how expressive you are. No fault showed in your range of loud "
        "and soft."
    )


def test_a_far_flat_note_has_one_name_and_is_no_example_of_anything():
    notes = performed(GRACE, shift=-12)[:16]
    at = max(range(4, 15), key=lambda at: notes[at].duration_s)
    notes[at] = replace(notes[at], midi=notes[at].midi - 0.62, scoop_cents=300)
    result = run(Request(take_of(sing(notes)), song=Song(GRACE)))
    cards = {each.issue: each for each in result.findings}
    assert round(cards["scooping"].events[0].midi) == round(cards["flat_notes"].events[0].midi)
    flat = cards["flat_notes"].events[0]
    examples = (f for f in result.findings if f.kind == "stretch" and not f.scale.whole_take)
    assert [f.issue for f in examples if f.events[0].stop == flat.stop] == []


def test_a_hidden_voice_is_not_called_another_song_nor_ranked_among_amateurs(singing):
    review = birthday("b84", reference="happy-birthday")
    assert review.warnings[0].startswith("Too little of the voice could be made out to follow")
    assert "different song" not in " ".join([*review.warnings, *grade_lines(review.melody)])
    assert "amateurs" not in review.areas["PITCH"].text
    assert review.verdict.startswith("Little of your singing could be made out")


def test_the_verdict_counts_as_the_card_does(singing):
    review = birthday("b18", reference="happy-birthday")
    assert any(each.plain.startswith("About half the notes of the") for each in review.diagnoses)
    assert "you seem to miss about half the notes of the melody" in review.verdict
    assert "add up to a low rating" in review.areas["RHYTHM"].text


def test_one_last_note_is_not_compared_with_other_singers(singing):
    assert (
        birthday("b16")
        .areas["BREATH"]
        .text.startswith("The one held last note that could be measured sinks in pitch.")
    )


def test_out_of_tune_notes_are_counted_only_where_there_is_a_key(singing):
    review = coach.review(songs_folder() / "rated" / "samf.flac")
    card = review.diagnoses[0]
    missed, held = map(
        int, re.match(r"(\d+) of (\d+) held notes seem a little", card.text).groups()
    )
    assert 4 < missed < 0.3 * held
    assert card.plain.startswith("Some held notes") and "some held notes" in review.verdict
    assert (
        birthday("b82").diagnoses[0].text.startswith("Your held notes seem out of tune with each")
    )


def test_words_that_have_no_hiss_are_not_faulted_for_it(singing):
    def issues(**options):
        return {each.issue for each in birthday("b30", **options).diagnoses}

    assert "weak_consonants" in issues() - issues(reference="happy-birthday")


def test_a_singer_off_the_music_is_told_to_mend_that_before_all_else(singing):
    voice, backing = (
        songs_folder() / "rated-karaoke" / f"first42.{part}.opus" for part in ("voice", "backing")
    )
    review = coach.review(voice, backing=backing)
    assert "Find its key first; the rest can wait." in review.verdict
    assert {"flat_notes", "sharp_notes"}.isdisjoint(each.issue for each in review.diagnoses)
    assert all(each.text.startswith("This can wait") for each in review.corrections[1:])


@pytest.mark.parametrize("name", ["b38", "b52"])
def test_the_stops_in_happy_birthday_to_you_are_no_choppy_line(singing, name):
    cards = birthday(name).diagnoses
    assert "choppy_line" not in {each.issue for each in cards if each.severity != "polish"}


def test_a_short_gap_between_long_ones_does_not_hide_them():
    rests_s = (0.2, 0.08, 0.2, 0.08, 0.2, 0)
    line = [
        Sung(60 + at % 3 * 2, 0.3, rest_s=rest_s, attack_s=0.02, release_s=0.02)
        for at, rest_s in enumerate(rests_s)
    ]
    found = run(Request(take_of(sing(line)))).findings
    assert next(each for each in found if each.issue == "choppy_line").worst > 140


def test_a_soft_phrase_does_not_make_the_breath_before_it_louder():
    def loudest_db(last_db):
        notes = changed(tune(), [20], breath_db=-18)
        notes = changed(notes, range(21, 28), level_db=last_db)
        found = measure_faults(run(Request(take_of(sing(notes)))).performance)
        return next(each for each in found if each.issue == "noisy_breaths").worst

    assert loudest_db(-16) == pytest.approx(loudest_db(-8), abs=2)


def test_dotted_pairs_that_are_sung_evenly_are_no_change_of_pace():
    pairs_s = np.resize([0.75, 0.25], 28)
    written = [Sung((60, 64, 62, 67)[at % 4], s) for at, s in enumerate(pairs_s)]
    melody = from_line("", line_of(run(Request(take_of(sing(written)))).performance))
    even = changed(written, range(15, 28), duration_s=0.5)
    heard = run(Request(take_of(sing(even)), song=Song(melody))).performance
    paces = [each for each in measure_faults(heard) if each.issue in ("rushing", "dragging")]
    assert [each.is_fault for each in paces] == [False, False]


@pytest.mark.parametrize("name", ["b12", "b58", "b76", "b80"])
def test_with_a_melody_every_exercise_is_on_one_of_its_notes(singing, name):
    song = Song(tunes()["happy-birthday"])
    result = run(Request(load_take(songs_folder() / "birthday" / f"{name}.opus"), song=song))
    heard = result.performance
    key = round(heard.in_own_tuning(heard.match.key_semitones))
    for finding in (each for each in result.findings if not each.scale.whole_take):
        event = finding.events[0]
        written = {
            round(song.melody.midi[each.index] + key) % 12
            for each in heard.targets
            if heard.frames.time_s(event.first) < each.end_s
            and each.start_s < heard.frames.time_s(event.stop) + 1
        }
        assert round(heard.in_own_tuning(event.midi)) % 12 in written, finding.issue


def test_a_written_step_down_is_no_sag_and_a_possible_one_is_doubted(singing):
    def sags(name, **options):
        return [d for d in birthday(name, **options).diagnoses if d.issue == "sagging_phrase_ends"]

    assert not any("E♭4 at 0:02" in d.text for d in sags("b36", reference="happy-birthday"))
    assert sags("b50")[0].plain.endswith("Ignore this if the tune steps down there.")


def test_a_slip_to_a_high_harmonic_is_no_crack(singing):
    voice, backing = (
        songs_folder() / "rated-karaoke" / f"first50.{part}.opus" for part in ("voice", "backing")
    )
    cards = coach.review(voice, backing=backing).diagnoses
    assert "register_break" not in {each.issue for each in cards if each.severity != "polish"}


def test_a_take_that_starts_midway_has_no_first_line(singing):
    review = birthday("b78", reference="happy-birthday")
    assert review.melody.notes[0].number > 1
    assert not any(re.search(r"your \w+ line", each.plain) for each in review.diagnoses)


def test_what_the_coach_left_out_is_not_blamed_on_a_short_take(singing):
    review = birthday("b42", reference="happy-birthday")
    said = " ".join(review.warnings)
    assert "record your voice alone" in said and "different song" not in said
    assert {each.rating for each in review.areas.values()} == {None}
    assert "steady" not in review.areas["PITCH"].text
    assert "too short" not in " ".join(each.text for each in review.areas.values())


def test_a_note_that_may_be_the_next_one_makes_no_big_fault(singing):
    voice, backing = (
        songs_folder() / "rated-karaoke" / f"second20.{part}.opus" for part in ("voice", "backing")
    )
    card = coach.review(voice, backing=backing).diagnoses[0]
    assert ("between two notes" in card.text, card.severity) == (True, "minor")
