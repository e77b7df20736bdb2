import io
import zipfile

import numpy as np
import pytest
import soundfile

from coach import UnreadableTakeError
from coach.audio import decoding
from coach.audio.decoding import decode_stereo
from coach.audio.take import RATE_HZ

TIME_S = np.arange(3 * 48_000) / 48_000
LOW, HIGH = (0.4 * np.sin(2 * np.pi * hz * TIME_S) * (TIME_S > 1) for hz in (200, 700))


def wav(*channels):
    soundfile.write(file := io.BytesIO(), np.column_stack(channels), 48_000, format="WAV")
    return file.getvalue()


def pitches_hz(sound):
    assert sound.samples.dtype == np.float32 and sound.samples.shape[1] == 3 * RATE_HZ
    assert (np.abs(sound.samples) > 0.05).argmax(axis=1) == pytest.approx(RATE_HZ, abs=9)
    return (np.abs(np.fft.rfft(sound.samples)).argmax(axis=1) / 3).tolist()


@pytest.mark.parametrize(
    ("channels", "wanted"),
    [((LOW,), [200]), ((LOW, HIGH), [200, 700]), ((0 * LOW, 0 * LOW, HIGH), [700])],
)
def test_a_songs_sides_stay_apart_on_the_files_clock(channels, wanted):
    assert pitches_hz(decode_stereo(wav(*channels), "song", 60)) == wanted


def test_a_song_may_come_in_a_zip():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("A/SONG.WAV", wav(LOW, HIGH))
    assert pitches_hz(decode_stereo(file.getvalue(), "song", 60)) == [200, 700]


def test_a_song_has_a_takes_warnings_and_refusals(monkeypatch):
    assert "cut short" in decode_stereo(wav(LOW, HIGH)[:400_000], "song", 60).warnings[0]
    monkeypatch.setattr(decoding, "_read", None)
    for data, cause in ((b"", "empty"), (b"words" * 99, "corrupt"), (wav(LOW), "longer than")):
        with pytest.raises(UnreadableTakeError, match=cause):
            decode_stereo(data, "song", 2)
