import numpy as np

from coach.audio.take import RATE_HZ
from coach.listening import frames, pitch
from coach.listening.spectra import ANALYSIS_HZ, HOP


def test_leaving_frames_out_changes_no_wanted_frame_nor_its_neighbours():
    time_s = np.arange(200 * HOP) / ANALYSIS_HZ
    slide = (0.2 * np.sin(2 * np.pi * (200 + 40 * time_s) * time_s) ** 3).astype(np.float32)
    wanted = np.isin(np.arange(200), np.r_[30:50, 120:150])
    whole, part = (np.array(pitch.track(slide, each)) for each in (np.ones(200, bool), wanted))
    near = np.r_[29:51, 119:151]
    np.testing.assert_allclose(part[:, near], whole[:, near], rtol=1e-5)
    assert whole[1, 85] > 0 == part[1, 85]


def test_rumble_goes_and_a_low_voice_stays():
    time_s = np.arange(2 * RATE_HZ) / RATE_HZ
    rumble, voice = (np.sin(2 * np.pi * hz * time_s + 1).astype(np.float32) for hz in (20, 65))
    np.testing.assert_allclose(frames._without_rumble(rumble + voice), voice, atol=1e-4)
