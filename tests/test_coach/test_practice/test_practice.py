"""From a finding to practice: preferences, hearing it fixed, drills and ranking."""

import json
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

import coach
from benchmarks.provider import Play
from coach.audio.take import RATE_HZ
from coach.issues import ISSUES
from coach.issues.choice import MATCH_A_NOTE, find_faults
from coach.issues.finding import measure_faults
from coach.issues.preferences import Preferences
from coach.listening.transcription import transcribe
from coach.notation import note_name
from coach.practice.lessons.pitch_correction import mend
from coach.practice.ranking.by_ear import read_choice
from coach.practice.sing_along.arranging import Arrangement, Music, arrange
from coach.practice.sing_along.guide_tones import Tone, guide_tones, render, to_sing_along
from coach.practice.sing_along.playback import Cue
from coach.reference.performance import listen
from coach.reference.reading import tunes
from coach.reference.song import NO_SONG
from coach.wording.cards import exercise
from examples.takes import EXAMPLES, tune
from examples.voice import sing
from tests.command_line import lines, run
from tests.support import changed, performed, take_of, verdicts, write_wav


@pytest.fixture(scope="module")
def flat():
    take = EXAMPLES[0].take()
    analysis = listen(take)
    return take, analysis, find_faults(analysis)[:5]


def test_style_strictness_and_on_purpose(tmp_path):
    path = write_wav(tmp_path / "a.wav", EXAMPLES[2].take().samples)
    plain, pop = verdicts(coach.review(path)), verdicts(coach.review(path, style="Pop"))
    assert plain[0] == ("scooping", "minor")
    assert ("scooping", "minor") not in pop
    limits = [
        next(d for d in coach.review(path, strictness=each).diagnoses if d.issue == "scooping")
        .evidence[-1]
        .value
        for each in ("strict", "gentle")
    ]
    assert limits[0] < limits[1]
    (meant,) = lines("review", path, "--on-purpose", "scooping")
    assert {d["issue"] for d in meant["diagnoses"]} > {issue for issue, _ in plain[1:]}
    assert "scooping" not in {d["issue"] for d in meant["diagnoses"]}
    assert (len(meant["diagnoses"]), meant["on_purpose"]) == (5, ["scooping"])
    assert {"vocal-coach", "swift-f0", "detectors", "scene", "breathiness"} <= meant[
        "versions"
    ].keys()
    with pytest.raises(coach.CoachError, match="no style 'opera'"):
        coach.review(path, style="opera")


@pytest.mark.parametrize("example", EXAMPLES[:3], ids=lambda example: example.issue)
def test_the_mended_phrase_no_longer_has_the_fault(example):
    take = example.take()
    analysis = listen(take)
    sung, mended = mend(take, analysis, find_faults(analysis)[0])
    assert len(sung.samples) == len(mended.samples) < len(take.samples) / 3
    whole = take.samples.copy()
    first = round(sung.start_s * RATE_HZ)
    whole[first : first + len(mended.samples)] = mended.samples
    after = listen(take_of(whole))
    for heard, is_there in ((analysis, True), (after, False)):
        finding = next(f for f in measure_faults(heard) if f.issue == example.issue)
        inside = [
            e for e in finding.events if sung.start_s < heard.frames.time_s(e.first) < sung.end_s
        ]
        assert any(e.value >= finding.scale.minor for e in inside) == is_there


def test_every_drill_sounds_within_the_singers_range(flat):
    _, analysis, (finding, *_) = flat
    sung = [note.midi for note in analysis.notes]
    for issue in (name for name, each in ISSUES.items() if each.drill):
        tones = guide_tones(analysis, replace(finding, issue=issue))
        assert all(min(sung) - 0.6 <= p <= max(sung) + 0.6 for t in tones for p in t.pitches), issue
    heard = transcribe(render(guide_tones(analysis, finding), "drill")).notes
    # The flat note was meant to be A4 or G4, and the drill gives it in tune.
    assert min(abs(heard[1].pitch_hz - hz) for hz in (440, 392)) < 2


@pytest.fixture(scope="module")
def takes(tmp_path_factory):
    folder, good = tmp_path_factory.mktemp("takes"), tune(60)[:14]
    flat = changed(good, [4, 5], midi=68.55)
    bad = changed(flat, [6, 13], wobble_cents=60, vibrato_cents=0)
    return [
        write_wav(folder / f"{name}.wav", sing(notes))
        for name, notes in (("z", good), ("a", flat), ("m", bad))
    ]


def test_ranking_does_not_depend_on_the_order_given(takes):
    results = [
        sorted(lines("rank", *order), key=lambda each: each["rank"])
        for order in list(permutations(takes))[::5]
    ]
    assert results[0] == results[1]
    assert [each["take"]["name"] for each in results[0]] == ["z.wav", "a.wav", "m.wav"]
    assert "Flat notes" in results[0][0]["reasons"][0]
    assert run("rank", *takes[::-1]).stdout.startswith("1. z.wav")


def test_takes_that_do_not_follow_the_melody_go_last(takes, tmp_path):
    slips = np.tile([0, -2, 2, 0, 1, -1, 0], 4)
    wrong = [
        replace(note, midi=note.midi + slip) for note, slip in zip(tune(60), slips, strict=True)
    ]
    other = performed(tunes()["amazing-grace"])[:24]
    paths = [write_wav(tmp_path / f"{n}.wav", sing(each)) for n, each in enumerate((other, wrong))]
    placed = lines("rank", *paths, takes[2], "--reference", "twinkle")
    assert [each["rank"] for each in placed] == [3, 2, 1]
    assert "different song" in placed[0]["reasons"][0]
    assert "notes are wrong or left out" in placed[1]["reasons"][0]


def test_a_bad_take_is_left_out_of_the_ranking(takes, tmp_path):
    done = run("rank", takes[1], tmp_path / "gone", takes[0], "--json")
    assert done.exit_code == 1
    assert [json.loads(line).get("rank") for line in done.stdout.splitlines()] == [2, None, 1]


def test_a_model_that_always_says_a_contradicts_itself(takes, provider):
    provider.script = lambda _: Play("A: steadier.")
    placed = lines("rank", *takes[:2], "--model", "qwen3.5-omni-plus")  # no JSON is asked for
    assert [each["rank"] for each in placed] == [1, 1]
    assert "contradicted itself" in placed[0]["warnings"][0]
    one, other = (call.clips for call in provider.received)
    assert one == other[::-1]


def test_a_pair_whose_call_failed_is_no_draw(takes, provider):
    provider.plays["ollama"] = [Play(status=500, body={"error": {"message": "Died"}})]
    provider.script = lambda _: Play("A: steadier.")
    placed = lines("rank", *takes, "--model", "ollama:a")
    warnings = [warning for each in placed for warning in each["warnings"]]
    assert sorted("left out" in each for each in warnings) == [False] * 4 + [True] * 2
    assert [each["score"] for each in placed] == [0.5] * 3


def test_a_consistent_model_is_followed(takes, provider):
    provider.script = lambda call: Play(
        "AB"[int(np.argmax([c["data"] for c in call.clips]))] + ": why"
    )
    orders = [lines("rank", *order, "--model", "gpt-audio-1.5") for order in (takes, takes[::-1])]
    assert orders[0] == orders[1][::-1]
    assert sorted(each["rank"] for each in orders[0]) == [1, 2, 3]


@pytest.mark.parametrize(
    ("text", "choice"),
    [
        ("B: cleaner", 1),
        ("**Audio A** - steadier", 0),
        ('{"winner": "B"}', 1),
        ("A lovely pair, but Audio B is clearly better.", 1),
        ("A singer's taste differs.", None),
    ],
)
def test_a_models_choice(text, choice):
    assert read_choice(text) == choice


@pytest.mark.parametrize(("low", "high"), [(40, 52), (70, 82)])
def test_a_drills_easy_note_fits_the_singers_range(low, high):
    heard = listen(EXAMPLES[0].take().span(0, 6), NO_SONG)
    first = find_faults(heard, Preferences(range_midi=(low, high)))[0]
    finding = replace(first, drill=MATCH_A_NOTE)
    (easy,) = {round(cue.midi) for cue in to_sing_along(guide_tones(heard, finding)).notes}
    assert easy in (low + 3, high - 3)
    assert f"Play {note_name(easy)}, an easy note" in exercise(finding, heard)


def test_a_drills_notes_are_drawn_when_they_sound():
    along = to_sing_along([Tone((60,), 0.08), Tone((), 0.42), Tone((60, 64), 2.0)])
    assert along.notes == (Cue(0.5, 1.5, 60), Cue(1.5, 2.5, 64))
    assert along.loop_s == (0, along.sound.end_s)


@pytest.mark.parametrize(("name", "last"), [("amazing-grace", "see"), ("twinkle", "are")])
def test_our_tunes_words_keep_step_with_their_notes(name, last):
    along = arrange(Music(name, melody=tunes()[name], guide=True), Arrangement())
    words = [cue.word for cue in along.notes]
    assert words[-1] == last
    assert " ".join(filter(None, words)).replace("- ", "").split() == tunes()[name].lyrics.split()
