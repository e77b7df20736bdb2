"""The small inputs in the test data's `cases`, which the first release got wrong."""

import pytest

import coach
from benchmarks.clips import DATA_VARIABLE, data_folder
from coach.reference.lyric_files import load_lyrics
from coach.reference.lyrics import lyric_words
from coach.reference.reading import load_melody
from tests.command_line import lines


@pytest.fixture(scope="module")
def cases(missing):
    if not (folder := data_folder() / "cases").is_dir():
        missing(f"no cases in {folder}; set {DATA_VARIABLE}")
    return folder


@pytest.fixture(scope="module", autouse=True)
def each_take_heard_once():
    """Several folders hold the same recording."""
    from coach.reference import takes

    heard, load_line = {}, takes.load_line

    def once(path, backing):
        if (data := path.read_bytes()) not in heard:
            heard[data] = load_line(path, backing)
        return heard[data]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(takes, "load_line", once)
        yield


@pytest.mark.parametrize(
    ("reference", "take", "asked", "part"),
    [
        ("two-staff-part-dropped/hymn.musicxml", "take.ogg", None, "Choir voice 1"),
        ("two-staff-part-dropped/with-flute.musicxml", "take.ogg", "Choir", "Choir voice 1"),
        ("choir-two-voices-on-a-staff/hymn.musicxml", "alto.ogg", None, "Alto"),
        ("choir-two-voices-on-a-staff/hymn.musicxml", "bass.ogg", "bass", "Bass"),
        ("choir-part-not-chosen-by-take/satb.musicxml", "alto.ogg", None, "Alto"),
        ("ds-al-coda-with-endings/s.musicxml", "take.ogg", None, None),
        ("repeat-not-taken/s.musicxml", "take.ogg", None, None),
        ("appoggiatura-called-wrong/s.musicxml", "take.ogg", None, None),
        ("swing-called-late/song.musicxml", "take.ogg", None, None),
        ("chord-symbol-stops-score/c5-no3.musicxml", "take.ogg", None, None),
        ("musicxml-shift-jis/score.xml", "take.csv", None, "ソプラノ"),
        ("kar-words-track-ignored/song.kar", "take.ogg", None, "Clarinet"),
        ("kar-words-track-ignored/lyric-events.mid", "take.ogg", None, "Clarinet"),
        ("karaoke-game-midi-phrase-markers/notes.mid", "take.ogg", None, None),
        ("midi-playable-but-called-damaged/key-8-sharps.mid", "take.ogg", None, None),
        ("midi-playable-but-called-damaged/key-mode-255.mid", "take.ogg", None, None),
        ("midi-playable-but-called-damaged/last-byte-missing.kar", "take.ogg", None, None),
        ("midi-playable-but-called-damaged/track-count-one-high.mid", "take.ogg", None, None),
        ("midi-utf8-part-names/choir.mid", "take.ogg", "Ténor", "Ténor"),
        ("ultrastar-chart/song.txt", "take.ogg", None, None),
        ("crepe-confidence-ignored/song.musicxml", "crepe.f0.csv", None, None),
        ("pitch-track-other-columns/song.musicxml", "midi-numbers.csv", None, None),
        ("tony-notes-export/tony-notes.csv", "control.csv", None, None),
    ],
)
def test_a_take_that_is_right_is_told_so(cases, reference, take, asked, part):
    path, flags = cases / reference, ["--part", asked] if asked else []
    (result,) = lines("grade", path.with_name(take), "--reference", path, *flags)
    assert (result["same_song"], result["part"]) == (True, part)
    assert {note["status"] for note in result["notes"]} == {"in_tune"}
    assert not [each for each in result["warnings"] if "not counted" in each]


def test_a_review_says_which_line_was_sung(cases):
    folder = cases / "choir-two-voices-on-a-staff"
    review = coach.review(folder / "bass.ogg", reference=folder / "hymn.musicxml")
    assert review.melody.part == "Bass"
    assert "Your take fits the Bass line best, and is graded against it." in review.warnings


def test_swing_is_not_rushing(cases):
    folder = cases / "swing-called-late"
    review = coach.review(folder / "take.ogg", reference=folder / "song.musicxml")
    assert not [d for d in review.diagnoses if d.category == "RHYTHM" and d.severity != "polish"]


@pytest.mark.parametrize("name", ["plain.lrc", "word-times.lrc", "chords.txt", "hyphens.txt"])
def test_the_same_ten_words(cases, name):
    words = lyric_words(load_lyrics(cases / "lyrics-timestamps-as-words" / name))
    assert " ".join(words) == "Twinkle twinkle little star How I wonder what you are"


def test_the_voice_on_a_second_sound_track(cases):
    review = coach.review(cases / "voice-on-second-sound-track" / "screen.mp4")
    assert review.diagnoses
    assert "number 2" in " ".join(review.warnings)


def test_a_dropped_label_is_named(cases, sample_release):
    folder = cases / "predictions-unknown-label-silent"
    (score,) = lines("bench", "score", folder, "--release", sample_release)
    assert score["figures"]["valid_top3_rate"]["value"] == 0.75
    assert [note for note in score["notes"] if "one label" in note and "'PITCH.'" in note]


def test_files_that_were_slow_to_read(cases):
    with pytest.raises(coach.CoachError, match="too long to sing"):
        load_melody(cases / "slow-to-read" / "nested4.musicxml")
    assert len(load_melody(cases / "slow-to-read" / "tempos2000.mid").notes) == 9000
