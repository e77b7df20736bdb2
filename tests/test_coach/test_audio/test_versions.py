"""Files that hold several sounds: on two sides, in tracks, or in a zip."""

import io
import struct
import zipfile
from functools import cache

import av
import numpy as np
import pytest
import soundfile

from app.jobs.kept_takes import open_setup
from app.jobs.music import Recipe, read_backing
from coach import UnreadableTakeError
from coach.audio import archives, decoding
from coach.audio.bandwidth import ends_at_4_khz
from coach.audio.decoding import decode_backing, decode_stereo, decode_take, load_take
from coach.audio.effects import filtered, in_room, low_pass
from coach.audio.take import RATE_HZ
from coach.practice.journal.setup import File, Setup
from coach.practice.sing_along.arranging import Arrangement
from tests.support import encode

LENGTH = 8 * RATE_HZ


@pytest.fixture(scope="module")
def parts(singing):
    @cache
    def part(name):
        path = singing.parent / "songs" / "karaoke" / f"{name}.opus"
        samples = load_take(path).samples[12 * RATE_HZ :][:LENGTH]
        return 0.03 * samples / samples.std()

    return part("kenshin_1.voice"), part("kenshin_1.backing"), part("amy_4.voice")


def wav(*sides):
    soundfile.write(file := io.BytesIO(), np.column_stack(sides), RATE_HZ, format="WAV")
    return file.getvalue()


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method, compresslevel=1) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


def video(*tracks):
    with av.open(file := io.BytesIO(), "w", format="matroska") as output:
        streams = [output.add_stream("pcm_f32le", rate=RATE_HZ, layout="mono") for _ in tracks]
        for stream, samples in zip(streams, tracks, strict=True):
            frame = av.AudioFrame.from_ndarray(np.float32(samples)[None], "flt", "mono")
            frame.sample_rate, frame.pts = RATE_HZ, 0
            output.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def same(one, other):
    return np.corrcoef(one, other)[0, 1] > 0.998


@pytest.mark.parametrize(
    ("side", "level", "leak"), [("left", 3, 0), ("right", 0.2, 0.05), ("right", 2, 0.15)]
)
def test_a_voice_on_one_side_is_heard_without_the_music_on_the_other(parts, side, level, leak):
    voice, music = parts[0], level * parts[1]
    sides = [voice + leak * music, music + leak * voice]
    take = decode_take(wav(*sides[:: 1 if side == "left" else -1]), "t")
    assert same(take.samples, voice)
    assert f"voice is on the {side}" in take.warnings[0]


def test_ordinary_stereo_is_mixed(parts):
    voice, music, other = parts
    for sides in (
        (in_room(voice, 1.5, 0, 1), in_room(voice, 1.5, 0, 2)),
        (voice, in_room(np.roll(voice, 300), 2, -20) / 10),
        (voice, other),
        (voice + 0.5 * music, voice + music),
        (voice, 0 * voice),
    ):
        take = decode_take(wav(*sides), "t")
        assert take.warnings == () and same(take.samples, sum(sides))


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(("share", "under"), [(1, 1), (0.4, 0.7), (1, 0)])
def test_a_guide_singer_on_one_side_is_left_out(parts, order, share, under):
    _, music, guide = parts
    guided = under * music + guide * (np.arange(LENGTH) < share * LENGTH)
    found = decode_backing(wav(*[music, guided][::order]))
    assert same(found.samples, music) and same(found.with_guide, music + guided)
    assert f"only its {'left' if order == 1 else 'right'} side" in found.choice


def test_a_stereo_backing_keeps_both_sides(parts):
    sides = [in_room(parts[1], 1, 0, seed) for seed in (1, 2)]
    found = decode_backing(wav(*sides))
    assert found.choice == "" and same(found.samples, sum(sides))


@pytest.mark.parametrize("order", [(0, 1), (1, 0), (3, 1, 0), (2, 0, 1)])
def test_of_a_videos_tracks_the_one_with_no_singer_is_the_backing(parts, order):
    _, music, guide = parts
    tracks = [music, 0.7 * music + guide, guide, 0 * music]
    data = video(*(tracks[at] for at in order))
    found = decode_backing(data)
    assert same(found.samples, music)
    assert f"number {order.index(0) + 1} was used" in found.choice
    assert same(decode_stereo(data, "t", 60).samples[0], tracks[next(n for n in order if n != 3)])


@pytest.mark.parametrize(("plain", "sung"), [("a/1.WAV", "a/2.WAV"), ("B.wav", "A (karaoke).wav")])
def test_a_zip_gives_its_version_with_no_singer(parts, plain, sung):
    _, music, guide = parts
    guided = np.r_[np.zeros(20_000), music + guide]
    junk = {"__MACOSX/a/._1.WAV": b"\0\5\x16\7", "a/1.CDG": b"\t" * 99, "a/folder.mp3/": b""}
    data = zipped(junk | {plain: wav(music), sung: wav(guided)})
    found = decode_backing(data)
    assert same(found.samples, music) and same(found.with_guide, music + guide)
    assert f"“{plain}” was used: “{sung}” has a guide singer" in found.choice
    assert same(decode_stereo(data, "t", 60).samples[0], guided)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (zipped({}), "no sound file"),
        (zipped({"a.cdg": b"1", "__MACOSX/._a.mp3": b"1"}), "no sound file"),
        (zipped({f"{n}.mp3": b"1" for n in range(7)}), "7 recordings"),
        (zipped({"a.wav": bytes(2**20), "b.wav": bytes(2**20)}), "unpacks to 2 MB"),
        (zipped({"a.mp3": b"1"}, zipfile.ZIP_BZIP2), "unusual way"),
        (zipped({"a.mp3": b"1"})[:40], "cut short"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_bad_zip_is_refused_before_it_is_unpacked(monkeypatch, data, cause):
    monkeypatch.setattr(decoding, "MAX_FILE_MB", 1)
    monkeypatch.setattr(archives, "_unpacked", None)
    with pytest.raises(UnreadableTakeError, match=cause):
        decode_backing(data)


def test_the_app_keeps_what_was_chosen(parts):
    _, music, guide = parts
    first = decode_backing(data := zipped({"a.wav": wav(music + guide, music)}))
    kept = File("a.zip", read_backing(data, "a.zip").flac)
    recording = open_setup(Setup(backing=kept)).backing
    again = decode_backing(recording.flac)
    assert again.choice == first.choice != ""
    assert same(again.with_guide, first.with_guide) and same(again.samples, music)
    assert same(decode_take(recording.flac, "").samples, music)
    prepared = Recipe("a", Arrangement(count_in=False), recording=recording).prepare()
    assert decode_backing(prepared.sung_to.flac).choice == first.choice


@pytest.mark.parametrize(("container", "codec"), [("ipod", "aac"), ("webm", "libopus")])
def test_a_headsets_band_is_told_from_a_dull_voice(parts, tmp_path, container, codec):
    for sound, narrow in (
        (filtered(parts[0], lambda hz: hz < 3900), True),
        (filtered(parts[0], lambda hz: hz < 7000), False),
        (low_pass(parts[0], 1500, 2), False),
    ):
        take = load_take(encode(tmp_path / "t", sound, container, codec))
        assert ends_at_4_khz(take.samples, -50) == narrow


def test_a_webm_from_a_96_khz_microphone_is_the_same_sound(parts, tmp_path):
    data = encode(tmp_path / "t", parts[0], "webm", "libopus").read_bytes()
    # A browser states the microphone's rate, though Opus always runs at 48 kHz.
    for form in (">d", "<I"):
        data = data.replace(struct.pack(form, 48_000), struct.pack(form, 96_000), 1)
    take = decode_take(data, "t")
    assert take.warnings == () and same(take.samples[:LENGTH], parts[0])
