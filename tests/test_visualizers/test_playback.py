import io
import re
from importlib.resources import files

import numpy as np
import soundfile

from coach.audio.take import RATE_HZ
from tests.support import take_of
from visualizers.playback import to_flac, to_wav


def test_a_wav_has_the_very_samples_of_its_flac():
    flac = to_flac(take_of(np.random.default_rng(1).uniform(-1, 1, 11 * RATE_HZ)))
    info = soundfile.info(io.BytesIO(wav := to_wav(flac)))
    assert (info.format, info.subtype, info.samplerate) == ("WAV", "PCM_16", RATE_HZ)
    assert np.array_equal(*(soundfile.read(io.BytesIO(each))[0] for each in (wav, flac)))


def test_two_sounds_of_one_length_differ_from_their_first_bytes():
    one, other = np.zeros((2, RATE_HZ))
    one[9000] = other[9001] = 1
    assert to_wav(take_of(one))[:200] != to_wav(take_of(other))[:200]


def test_every_page_plays_through_the_one_player_and_no_route_sends_flac():
    sources = {path.name: path.read_text("utf-8") for path in files("app").rglob("*.py")}
    playing = [name for name, code in sources.items() if re.search(r"st\.audio|audio/flac", code)]
    assert playing == ["sounds.py"]
