"""A song from its full mix: an amateur, as loud as the band that she sang to."""

import json
from dataclasses import replace

import mido
import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

import coach
from benchmarks.karaoke import Excerpt, take_of
from benchmarks.mixes import band_of, pitch_shares, silent
from benchmarks.songs import load_karaoke
from coach.audio.decoding import Stereo, load_take
from coach.audio.take import RATE_HZ, MusicFile
from coach.errors import CoachError, NoSingingError
from coach.issues.choice import find_faults
from coach.listening.analysis import analyse
from coach.listening.backing.beat import Lateness
from coach.listening.mixes import demucs_voice
from coach.listening.mixes.lead import Lead
from coach.listening.mixes.separation import separate
from coach.reference.grading import grade
from coach.reference.lifting import lift_melody
from coach.reference.matching import match
from coach.reference.melody import Target
from coach.reference.performance import line_of, listen
from coach.reference.phrasing import phrases
from coach.reference.reading import load_melody, read_melody, tunes
from coach.reference.released import read_released, take_apart
from coach.reference.song import Song
from coach.reference.song_chart import MAX_SONG_S, ChartLine, ChartNote, Skipped, SongChart
from coach.reference.song_lines import find_lines
from coach.schema import Word
from tests.command_line import run
from tests.support import analysis_of, performed, write_wav

LENGTH = 14 * RATE_HZ


def excerpt(name):
    song = Excerpt.of(next(s for s in load_karaoke() if s.path.name.startswith(name)), 1)
    return replace(song, voice=song.voice[:LENGTH], f0=song.f0[song.f0[:, 0] < LENGTH / RATE_HZ])


@pytest.fixture(scope="module")
def song(singing):
    return excerpt("ani_")


@pytest.fixture(scope="module")
def mix(song):
    return song.voice + band_of(song)


@pytest.fixture(scope="module")
def mix_file(mix, tmp_path_factory):
    return write_wav(tmp_path_factory.mktemp("song") / "mix.wav", mix / 2, subtype="FLOAT")


@pytest.fixture(scope="module")
def found(mix_file):
    return read_released(mix_file.read_bytes(), "mix.wav", whole=False)


def test_the_command_prints_the_tune_and_writes_its_parts(song, mix, mix_file, tmp_path):
    (tmp_path / "words.lrc").write_text("[00:00.50]first <b>line\n[00:07.00]second line\n")
    missing = tmp_path / "gone.mp3"
    done = run(
        "song", missing, mix_file, "--json", "--lyrics", tmp_path / "words.lrc", "--out", tmp_path
    )
    gone, said = map(json.loads, done.stdout.splitlines())
    assert (done.exit_code, gone["take"]) == (1, {"name": "gone.mp3"})
    hz = np.array([each or np.nan for each in said["pitch"]["f0_hz"]])
    right, stray = pitch_shares(69 + 12 * np.log2(hz / 440), song.f0)
    assert right > 0.8
    assert stray < 0.25
    assert [(line["start_s"], line["words"]) for line in said["lines"]] == [
        (0.5, "first line"),
        (7, "second line"),
    ]
    assert said["key"].endswith(("major", "minor"))
    assert np.diff(said["beats_s"]).mean() == pytest.approx(60 / said["tempo_bpm"], rel=0.1)
    backing, voice = (
        soundfile.read(tmp_path / f"{name}-2.flac")[0] for name in ("backing", "voice")
    )
    assert np.abs(backing + voice - mix / 2).max() < 1e-3
    assert (2 * backing - band_of(song)).std() < song.voice.std() / 2
    played = [m for m in mido.MidiFile(tmp_path / "melody-2.mid") if m.type == "note_on"]
    assert len(played) == len(said["notes"])


def test_a_sound_of_someone_elses_is_not_overwritten(mix_file, tmp_path):
    soundfile.write(tmp_path / "voice.flac", np.ones(100) / 2, RATE_HZ)
    done = run("song", mix_file, "--out", tmp_path)
    assert "was not overwritten" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["voice.flac"]


def test_key_tuning_and_beat_of_a_synthetic_band():
    from coach.listening.mixes.key_and_beat import hear_key_and_beat

    times_s, beats = np.arange(round(0.6 * RATE_HZ)) / RATE_HZ, []
    for chord in np.repeat([(57, 60, 64), (62, 65, 69), (64, 68, 71), (57, 60, 64)], 5, axis=0):
        hz = 440 * 2 ** ((chord[:, None] + 0.25 - 69) / 12)
        beats.append(np.sin(2 * np.pi * hz * times_s).sum(axis=0) * np.exp(-6 * times_s))
    band = np.concatenate(beats).astype(np.float32)
    heard = hear_key_and_beat(band, band, np.array([69, 69, 71, 72, 76]) + 0.25)
    assert heard.key == "A minor"
    assert heard.tuning_cents == pytest.approx(25, abs=6)
    assert heard.tempo_bpm == pytest.approx(100, abs=1.5)


def test_a_mix_as_the_reference_gives_the_same_melody(mix_file, found):
    assert load_melody(mix_file).notes == found.melody.notes


def test_its_own_singer_hits_its_notes_though_her_wave_is_in_the_record(song, mix_file, tmp_path):
    review = coach.review(write_wav(tmp_path / "take.wav", song.voice / 2), song=mix_file)
    assert review.melody.notes_hit >= 0.9
    assert not any("taken out with" in warning for warning in review.warnings)


def test_the_records_voice_is_never_coached(song, found):
    through = replace(silent(song), start_s=0).heard(40, found.music.with_guide)
    for music in (found.music, replace(found.music, samples=found.mix[0], with_guide=None)):
        with pytest.raises(NoSingingError, match="song's own singer"):
            analyse(take_of(through).sung_to(music))


@pytest.mark.parametrize("version", ["with_guide", "samples"])
def test_another_singer_is_heard_over_either_version(found, version):
    other = replace(excerpt("stool_"), start_s=0)
    heard = analyse(take_of(other.heard(0, getattr(found.music, version))).sung_to(found.music))
    assert heard.backing.guide_sounded == (version == "with_guide")
    assert pitch_shares(heard.midi, other.f0 - [heard.frames.origin_s, 0])[0] > 0.75


def test_level_and_stereo(song, mix):
    chances = separate(mix[None, : 4 * RATE_HZ]).chances
    assert np.abs(separate(mix[None, : 4 * RATE_HZ] / 100).chances - chances).max() < 0.05
    band = band_of(song)
    wide = np.stack([song.voice + 1.7 * band, song.voice + 0.3 * band])
    errors = [(separate(each).voice.mean(axis=0) - song.voice).std() for each in (wide, mix[None])]
    assert errors[0] < errors[1]


def test_what_is_no_song_is_refused_with_the_cause(song, clips, tmp_path):
    talk = [load_take(c.path).samples for c in clips if c.kind == "speech" and c.held_out][:4]
    talk = np.concatenate(talk)
    bed = np.resize(band_of(song), len(talk))
    for sound, cause in (
        (band_of(song), "instrumental"),
        (talk + 0.3 * bed * talk.std() / bed.std(), "speech"),
        (np.zeros(RATE_HZ), "silent"),
        (song.voice[:50], "No singer"),
    ):
        with pytest.raises(CoachError, match=f"x cannot be used as the song.*{cause}"):
            read_released(write_wav(tmp_path / "x.wav", sound).read_bytes(), "x")
    long = write_wav(tmp_path / "x.wav", np.zeros(8000 * (MAX_SONG_S + 60)), 8000, "PCM_U8")
    with pytest.raises(CoachError, match="15"):
        read_released(long.read_bytes(), "x")


def test_notes_in_doubt_and_notes_that_it_lacks_are_no_faults():
    tune = tunes()["amazing-grace"]
    line = line_of(analysis_of(performed(tune)))
    notes = [replace(n, midi=n.midi + 2) if at in (5, 12) else n for at, n in enumerate(tune.notes)]
    del notes[20]
    wrong = replace(tune, notes=tuple(notes))
    assert {"wrong", "extra"} <= {note.status for note in grade(line, match(line, wrong)).notes}
    notes = [replace(note, sure=at not in (5, 12)) for at, note in enumerate(notes)]
    result = grade(line, match(line, replace(tune, notes=tuple(notes), lifted=True)))
    assert {note.status for note in result.notes} == {"in_tune"}
    assert len(result.notes) == len(notes) - 2


@pytest.mark.parametrize("semitones", [None, 3], ids=["left out", "sung otherwise"])
def test_a_run_of_doubtful_notes_does_not_lose_her_place(semitones):
    tune = tunes()["amazing-grace"]
    notes = [replace(n, sure=not 8 <= at < 16) for at, n in enumerate(tune.notes)]
    hers = [
        n if n.sure else replace(n, midi=n.midi + semitones) for n in notes if n.sure or semitones
    ]
    line = line_of(analysis_of(performed(replace(tune, notes=tuple(hers)))))
    result = grade(line, match(line, replace(tune, notes=tuple(notes), lifted=True)))
    assert [note.status for note in result.notes] == ["in_tune"] * (len(notes) - 8)


@pytest.mark.parametrize(("early_s", "is_rushing"), [(0, False), (0.15, True)])
def test_she_may_be_as_far_ahead_of_the_beat_as_the_record(
    song, found, monkeypatch, early_s, is_rushing
):
    monkeypatch.setattr("coach.issues.rhythm.find_lateness", lambda *_: Lateness(-200.0, -12))
    take = take_of(np.roll(song.voice, -round(early_s * RATE_HZ)))
    heard = listen(take.sung_to(MusicFile(band_of(song)), in_step=True), Song(found.melody))
    assert any(f.issue == "rushing" and f.is_fault for f in find_faults(heard)) == is_rushing


def test_notes_long_before_the_first_timed_line_are_not_hers(mix_file, found):
    late = read_released(mix_file.read_bytes(), "x", "[00:08.00]la", whole=False)
    assert found.melody.notes[0].end_s < 6 < late.melody.notes[0].end_s


def test_lyrics_that_cannot_be_placed_are_said_to_be_so(found, monkeypatch):
    monkeypatch.setattr("coach.checkpoints.is_installed", lambda: False)
    voice, melody = take_of(found.voice[0]), replace(found.melody, lifted=False)
    for sheet, why in (
        ("la la\nlo lo", "no times"),
        ("[01:00.00]la\n[01:10.00]lo", "another version"),
    ):
        lines, (warning,) = find_lines(melody, voice, sheet, print)
        assert why in warning
        assert lines == list(found.chart.lines)


def test_lines_placed_by_ear_start_after_a_rest_and_never_in_a_break(monkeypatch):
    starts_s = (2, 7, 40, 45)
    sheet = [
        "red kites fly home",
        "over wet green hills",
        "nobody heard this one",
        "until day ends now",
    ]
    targets = tuple(Target(at_s + n, at_s + n + 1, 60) for at_s in starts_s for n in range(4))
    heard = [
        Word(text=word, heard=True, start_s=at_s + n - 0.8 * (at_s == 7), end_s=at_s + n + 0.9)
        for at_s, line in zip(starts_s, sheet, strict=True)
        for n, word in enumerate(line.split())
        if at_s != 40
    ]
    monkeypatch.setattr("coach.checkpoints.local_source", str)
    monkeypatch.setattr(
        "coach.listening.words.hear_words",
        lambda voice, spans, *_: [w for w in heard if spans[0][0] <= w.end_s <= spans[0][1]],
    )
    voice = replace(take_of(np.zeros(1)), start_s=60)
    melody = replace(tunes()["twinkle"], notes=targets)
    lines, _ = find_lines(melody, voice, "\n".join(sheet), print)
    assert [(line.start_s, line.words) for line in lines] == list(zip(starts_s, sheet, strict=True))


def test_a_bass_and_a_few_doubtful_notes_in_a_break_are_left_out():
    midi, chance = np.full(2500, np.nan), np.full(2500, 0.7)
    for at, note in enumerate((60, 62, 64, 62, 60, 43, 64)):
        midi[60 * at : 60 * at + 55] = note
    chance[:300], midi[1500:1540] = 0.95, 62
    melody = lift_melody("x", Lead(midi, chance, np.zeros(2500), np.zeros(2500)), 1)
    assert melody.midi.round().tolist() == [60, 62, 64, 62, 60, 64]
    assert not melody.notes[-1].sure


@given(st.lists(st.floats(0, 70).map(lambda at_s: round(at_s, 2)), min_size=1, max_size=12))
def test_any_times_give_lines_in_order_that_share_out_the_notes(starts_s):
    targets = tuple(Target(at_s, at_s + 0.8, 60) for at_s in range(2, 58))
    sheet = "\n".join(
        f"[{int(at_s // 60):02}:{at_s % 60:05.2f}]line {n}" for n, at_s in enumerate(starts_s)
    )
    voice = replace(take_of(np.zeros(1)), start_s=60)
    lines, _ = find_lines(replace(tunes()["twinkle"], notes=targets), voice, sheet, print)
    notes = [ChartNote(start_s=note.start_s, end_s=note.end_s, midi=60) for note in targets]
    melody = read_melody(
        SongChart(name="x", duration_s=60, notes=notes, lines=lines).to_bytes(), "x"
    )
    assert [index for line in phrases(melody) for index in line] == list(range(len(melody.notes)))
    assert {n.start_s for n in notes if n.start_s >= lines[0].start_s} <= {*melody.starts_s}


def test_a_chart_leaves_out_what_is_skipped_and_refuses_damage():
    chart = SongChart(
        name="x",
        duration_s=9,
        notes=[ChartNote(start_s=at_s, end_s=at_s + 1, midi=60 + at_s) for at_s in range(8)],
        lines=[ChartLine.between(0, 4, "one two"), ChartLine.between(4, 8, "three")],
        skipped=[Skipped(start_s=2, end_s=5, why="rap")],
    )
    melody = read_melody(chart.to_bytes(), "kept")
    assert melody.midi.tolist() == [60, 61, 65, 66, 67]
    assert "".join(note.prompt for note in melody.notes) == "one two\nthree\n"
    with pytest.raises(CoachError, match="damaged"):
        read_melody(chart.to_bytes().replace(b'"end_s":1.0', b'"end_s":7.0'), "kept")


def test_demucs_gives_the_voice_once_its_weights_are_here(mix, found, tmp_path, monkeypatch):
    """With a tiny model of random weights, which shows only the wiring."""
    import torch
    from demucs.demucs import Demucs
    from safetensors.torch import save_file

    assert demucs_voice.demucs_folder() is None
    torch.manual_seed(0)
    options = {"sources": ["other", "vocals"], "channels": 4, "depth": 2, "samplerate": 8000}
    facts = {"klass": "demucs.demucs.Demucs", "args": "[]", "kwargs": json.dumps(options)}
    save_file(Demucs(**options).state_dict(), tmp_path / "tiny.safetensors", facts)
    monkeypatch.setenv(demucs_voice.MODEL_VARIABLE, str(tmp_path))
    sound = Stereo(mix[None] / 2, ())
    cleaned = take_apart(sound, "mix.wav", whole=True)
    assert cleaned.chart.notes == found.chart.notes
    assert cleaned.voice.shape == found.voice.shape
    assert not cleaned.warnings
    assert (cleaned.voice - found.voice).std() > found.voice.std() / 2

    (tmp_path / "tiny.safetensors").write_bytes(b"damaged")
    fallen_back = take_apart(sound, "mix.wav", whole=True)
    assert "Demucs could not run" in fallen_back.warnings[0]
    assert np.allclose(fallen_back.voice, found.voice, atol=1e-3)
