"""Talk in a take reaches no model unless it was asked for."""

import base64
import io

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from app.cli import cli
from coach.audio.silencing import silenced
from coach.audio.take import RATE_HZ, Take
from coach.coaches import Options, get_coach
from coach.schema import Region
from tests.support import review_by, write_wav
from tests.talk import loudness, talk_between_songs


@pytest.mark.parametrize("keep_talk", [False, True])
def test_a_model_gets_silence_for_talk_on_the_same_clock(singing, provider, keep_talk):
    take, heard, talk_s = talk_between_songs(singing)
    coach = get_coach("gemini-3-flash-preview", None, Options(keep_talk=keep_talk))
    notice, review = coach.notice(heard), review_by(coach, take, heard)
    wav = base64.b64decode(provider.received[0].clips[0]["data"].rpartition(",")[2])
    sent, rate_hz = soundfile.read(io.BytesIO(wav))
    assert len(sent) / rate_hz == pytest.approx(take.end_s, abs=0.01)
    assert (loudness(sent, rate_hz, talk_s) < 0.05) != keep_talk  # its pauses are left
    assert loudness(sent, rate_hz, (talk_s[1] + 1, take.end_s)) > 0.8
    for said in (notice, " ".join(review.warnings)):
        assert ("silenced" in said) != keep_talk
    assert bool(review.excluded) != keep_talk


@given(st.floats(0, 3), st.floats(0.01, 3))
def test_only_the_span_is_silenced(start_s, length_s):
    take = Take("", np.ones(RATE_HZ, np.float32), 3.0, start_s=1.0)
    quiet = silenced(take, [Region(start_s=start_s, end_s=start_s + length_s)])
    at_s = 1 + np.arange(RATE_HZ) / RATE_HZ
    outside_s = np.maximum(start_s - at_s, at_s - start_s - length_s)
    assert not quiet.samples[outside_s < -1e-4].any()
    assert (quiet.samples[outside_s > 0.011] == 1).all() and take.samples.all()
    assert quiet.info() == take.info()


def test_the_command_line_can_leave_talk_in(singing, tmp_path):
    path = write_wav(tmp_path / "take.wav", talk_between_songs(singing)[0].samples)
    flags = ["--model", "gemini-3-flash-preview", "--report", str(tmp_path / "take.html")]
    assert CliRunner().invoke(cli, ["review", str(path), "--keep-talk", *flags]).exit_code == 0
    page = (tmp_path / "take.html").read_text("utf-8")
    assert "s of talk" in page and "silenced" not in page
