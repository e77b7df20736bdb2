import io

import av
import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from coach import CoachError, UnreadableTakeError
from coach.audio import decoding
from coach.audio.decoding import decode_take, load_take
from coach.audio.take import RATE_HZ
from examples.takes import tune
from examples.voice import sing
from tests.support import encode, review_of, take_of, write_wav


def beep(rate_hz=RATE_HZ):
    """440 Hz from 1 s to 2 s of 3."""
    time_s = np.arange(3 * rate_hz) / rate_hz
    return 0.5 * np.sin(2 * np.pi * 440 * time_s) * ((time_s >= 1) & (time_s < 2))


def assert_is_beep(take, start_s=1.0):
    loud = np.flatnonzero(np.abs(take.samples) > 0.5 * np.abs(take.samples).max())
    assert loud[[0, -1]] / RATE_HZ == pytest.approx([start_s, start_s + 1], abs=0.03)
    spectrum = np.abs(np.fft.rfft(take.samples))
    assert spectrum.argmax() * RATE_HZ / len(take.samples) == pytest.approx(440, abs=1)
    assert np.abs(take.samples).max() > 0.02
    assert take.warnings == ()


@pytest.mark.parametrize(
    ("container", "codec", "video"),
    [
        ("wav", "pcm_mulaw", False),
        ("flac", "flac", False),
        ("mp3", "mp3", False),
        ("ipod", "aac", False),
        ("ipod", "alac", False),
        ("adts", "aac", False),
        ("ogg", "libopus", False),
        ("webm", "libopus", False),
        ("aiff", "pcm_s24be", False),
        ("caf", "alac", False),
        ("caf", "pcm_s16le", False),
        ("mp4", "aac", True),
        ("mov", "aac", True),
    ],
)
@pytest.mark.parametrize("name", ["take.WAV", "take.m3u8", "take"])
def test_every_format_decodes_whatever_its_name(tmp_path, container, codec, video, name):
    assert_is_beep(load_take(encode(tmp_path / name, beep(), container, codec, video=video)))


@pytest.mark.parametrize(
    ("kind", "subtype", "rate_hz", "channels"),
    [
        ("WAV", "PCM_U8", 8_000, 1),
        ("WAV", "PCM_24", 192_000, 2),
        ("WAV", "PCM_32", 11_025, 3),
        ("WAV", "DOUBLE", 96_000, 12),
        ("WAVEX", "FLOAT", 44_100, 6),
        ("RF64", "PCM_16", 48_000, 2),
        ("FLAC", "PCM_24", 88_200, 8),
        ("OGG", "VORBIS", 44_100, 2),
    ],
)
def test_any_rate_depth_and_channel_count(tmp_path, kind, subtype, rate_hz, channels):
    sound = np.zeros((3 * rate_hz, channels))
    sound[:, -1] = beep(rate_hz)
    soundfile.write(tmp_path / "take", sound, rate_hz, subtype, format=kind)
    assert_is_beep(load_take(tmp_path / "take"))


def test_a_title_that_is_not_utf_8_does_no_harm():
    with soundfile.SoundFile(file := io.BytesIO(), "w", RATE_HZ, 1, format="WAV") as sound:
        sound.title = "title"
        sound.write(beep())
    assert_is_beep(decode_take(file.getvalue().replace(b"title", b"\xe9t\xe9 1"), "t"))


def test_opposite_channels_do_not_cancel(tmp_path):
    take = load_take(write_wav(tmp_path / "t.wav", np.column_stack([beep(), -beep()])))
    assert np.abs(take.samples).max() == pytest.approx(0.5, abs=0.01)


def test_a_browsers_streamed_webm_has_no_length_and_still_decodes(tmp_path):
    path = encode(tmp_path / "t", beep(), "webm", "libopus", options={"live": "1"})
    assert_is_beep(load_take(path))


def test_sound_that_starts_after_the_picture_keeps_the_videos_clock(tmp_path):
    path = encode(tmp_path / "t", beep(), "matroska", "flac", video=True, delay_s=1)
    assert_is_beep(load_take(path), start_s=2.0)


def test_a_wav_whose_recorder_never_wrote_its_length(tmp_path):
    data = bytearray(write_wav(tmp_path / "t.wav", beep()).read_bytes())
    data[4:8] = data[40:44] = bytes(4)
    assert_is_beep(decode_take(bytes(data), "t.wav"))


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, 3e38])
@pytest.mark.parametrize("channels", [1, 2])
def test_samples_that_are_not_numbers_leave_no_click_and_are_named(tmp_path, value, channels):
    sound = np.tile(beep()[:, None], channels)
    sound[RATE_HZ + 50 :: 300, -1][:81] = value
    take = load_take(write_wav(tmp_path / "t.wav", sound, subtype="FLOAT"))
    assert np.abs(take.samples - beep()).max() < 0.005
    assert "81 samples with no valid value, from 0:01 on" in take.warnings[0]


def test_a_file_with_no_valid_sample_is_silent_and_says_why(tmp_path):
    take = load_take(write_wav(tmp_path / "t.wav", beep() * np.nan, subtype="FLOAT"))
    assert not take.samples.any() and "no valid value" in take.warnings[0]


def test_lost_samples_leave_a_real_singers_score_alone(tmp_path, singing):
    sound, rate_hz = soundfile.read(singing / "gtsinger/RU-Alto-1_pharyngeal_pharyngeal.flac")
    sound, scores = sound[: 13 * rate_hz], []
    starts = np.random.default_rng(0).integers(0, len(sound) - 99, 10)
    for lost in ([], (starts[:, None] + np.arange(81)).ravel()):
        sound[lost] = np.nan
        take = load_take(write_wav(tmp_path / "t.wav", sound, rate_hz, "FLOAT"))
        scores.append(review_of(take.samples).score)
    assert scores[1] == pytest.approx(scores[0], abs=0.1)


def test_a_cut_file_is_read_as_far_as_it_goes_and_says_so(tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.1, 8 * RATE_HZ)
    data = encode(tmp_path / "t", noise, "flac", "flac").read_bytes()
    take = decode_take(data[: len(data) // 2], "t")
    assert take.end_s == pytest.approx(4, abs=0.3)
    assert "cut short" in take.warnings[0]


@pytest.mark.parametrize(
    ("kind", "rate_hz"), [("WAV", 8000), ("MP3", 16_000), ("MP3", 44_100), ("AIFF", 8000)]
)
def test_a_header_that_promises_more_gets_a_warning(kind, rate_hz):
    noise = np.random.default_rng(0).normal(0, 0.1, 4 * rate_hz)
    soundfile.write(file := io.BytesIO(), noise, rate_hz, format=kind)
    data = file.getvalue()
    assert decode_take(data, "t").warnings == ()
    assert "cut short" in decode_take(data[: len(data) // 2], "t").warnings[0]


@pytest.mark.parametrize(("container", "codec"), [("wav", "pcm_s16le"), ("mp3", "mp3")])
def test_sound_past_the_headers_end_is_read_with_a_warning(tmp_path, container, codec):
    data = encode(tmp_path / "t", beep(), container, codec).read_bytes()
    take = decode_take(data + data[len(data) // 2 & -2 :], "t")
    assert take.end_s == pytest.approx(4.5, abs=0.2)
    assert "longer than its header says (0:03)" in take.warnings[0]


def test_a_picture_after_a_wavs_sound_is_not_sound(tmp_path):
    data = write_wav(tmp_path / "t.wav", beep()).read_bytes()
    assert_is_beep(decode_take(data + b"id3 \0\0\1\0" + b"\x7f" * 2**16, "t"))


@pytest.mark.parametrize(("gain", "wild"), [(1, 1e6), (1, -40), (1, 3e9), (0.05, 1)])
def test_wild_samples_do_not_drown_the_rest(tmp_path, gain, wild):
    sound = gain * beep()
    sound[[7, 40_000, 90_000]] = wild
    assert_is_beep(load_take(write_wav(tmp_path / "t.wav", sound, subtype="FLOAT")))


@pytest.mark.parametrize("place", [0, 3])
def test_of_several_sound_tracks_the_voice_is_used(tmp_path, place):
    voice = sing(tune()[:4])
    time_s = np.arange(len(voice)) / RATE_HZ
    chord = sum(0.25 * np.sin(2 * np.pi * hz * time_s) for hz in (131, 165, 196))
    tracks = [chord, 0 * voice, np.random.default_rng(0).normal(0, 0.2, len(voice))]
    tracks.insert(place, 0.1 * voice)
    with av.open(str(tmp_path / "t"), "w", format="matroska") as output:
        streams = [output.add_stream("pcm_f32le", rate=RATE_HZ, layout="mono") for _ in tracks]
        for stream, samples in zip(streams, tracks, strict=True):
            frame = av.AudioFrame.from_ndarray(np.float32(samples)[None], "flt", "mono")
            frame.sample_rate, frame.pts = RATE_HZ, 0
            output.mux([*stream.encode(frame), *stream.encode(None)])
    take = load_take(tmp_path / "t")
    assert np.abs(take.samples).max() == pytest.approx(0.1 * np.abs(voice).max(), rel=0.01)
    assert f"four sound tracks, number {place + 1}" in take.warnings[0]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "not found"),
        (lambda path: path.mkdir(), "folder"),
        (lambda path: path.write_bytes(b""), "empty"),
        (lambda path: path.write_text("dear diary\n" * 500), "corrupt"),
        (lambda path: write_wav(path, np.zeros(0)), "no sound"),
        (lambda path: encode(path, None, "mp4", None, video=True), "no sound track"),
        (lambda path: write_wav(path, beep(4000), 4000), "4000 Hz"),
    ],
)
def test_a_bad_file_names_its_cause(tmp_path, make, cause):
    make(tmp_path / "t.wav")
    with pytest.raises(UnreadableTakeError, match=cause):
        load_take(tmp_path / "t.wav")


def test_a_playlist_does_not_open_the_file_it_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_wav(tmp_path / "private.wav", beep())
    with pytest.raises(UnreadableTakeError, match="not a recording"):
        decode_take(b"ffconcat version 1.0\nfile private.wav\n", "list.wav")


def test_a_file_past_the_size_limit_is_refused(tmp_path):
    with (tmp_path / "big.wav").open("wb") as file:
        file.truncate(501 * 2**20)
    with pytest.raises(UnreadableTakeError, match=r"limit is 500 MB.*Cut it down"):
        load_take(tmp_path / "big.wav")


@pytest.mark.parametrize(
    ("container", "codec", "options"), [("flac", "flac", None), ("webm", "libopus", {"live": "1"})]
)
def test_a_long_file_is_refused_undecoded(tmp_path, monkeypatch, container, codec, options):
    path = encode(tmp_path / "t", beep(), container, codec, options=options)
    monkeypatch.setattr(decoding, "MAX_DURATION_S", 2)
    monkeypatch.setattr(decoding, "_read", None)
    with pytest.raises(UnreadableTakeError, match=r"longer than the limit.*Cut it down"):
        load_take(path)


def test_61_minutes_are_too_long(tmp_path):
    soundfile.write(tmp_path / "t.flac", np.zeros(61 * 60 * 8000, np.int16), 8000)
    with pytest.raises(UnreadableTakeError, match="60 minutes"):
        load_take(tmp_path / "t.flac")


@given(
    kind=st.sampled_from(["WAV", "FLAC", "OGG", "MP3", "AIFF", "CAF"]),
    damage=st.lists(st.tuples(st.integers(0, 300), st.integers(0, 255)), max_size=6),
    kept=st.floats(0, 1),
)
def test_a_damaged_file_decodes_or_is_refused_plainly(kind, damage, kept):
    file = io.BytesIO()
    soundfile.write(file, beep(16_000), 16_000, format=kind)
    data = bytearray(file.getvalue())
    for at, value in damage:
        data[at] = value
    try:
        take = decode_take(bytes(data[: round(kept * len(data))]), "t")
    except UnreadableTakeError as error:
        assert str(error).endswith(".")
    else:
        assert np.isfinite(take.samples).all()


def test_a_span_keeps_the_files_clock():
    span = take_of(beep()).span(0.5, 99)
    assert (span.start_s, span.end_s, span.file_duration_s) == (0.5, 3, 3)
    assert span.info().span.start_s == 0.5
    assert take_of(beep()).span(0, 3).info().span is None


@pytest.mark.parametrize(
    ("start_s", "end_s"), [(2, 1), (-1, 2), (5, None), (None, 0), (float("nan"), 2), (1, 1.0001)]
)
def test_an_impossible_span_is_refused(start_s, end_s):
    with pytest.raises(CoachError, match="span"):
        take_of(beep()).span(start_s, end_s).info()
