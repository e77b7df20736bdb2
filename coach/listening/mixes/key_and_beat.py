"""A song's key, tuning and beat, by librosa."""

import numpy as np
import soxr
from pydantic import BaseModel, ConfigDict, Field

from coach.arrays import Floats
from coach.audio.take import RATE_HZ, Samples
from coach.notation import NOTE_NAMES

_RATE_HZ = 11_025  # heuristic: holds the notes, and enough of the drums
_NOTE_WINDOW = 4096  # samples; a third of a second parts the notes of a low chord
_BEAT_WINDOW, _BEAT_HOP = 1024, 256  # librosa's own, at half its rate
_TEMPO_FRAMES = 4096  # heuristic: 95 s tell the tempo, whose search takes much memory
_SUNG_SHARE = 0.4  # heuristic: the melody's say in the key, beside the band's
# How well listeners found each note to fit a key (Krumhansl and Kessler 1982).
_PROFILES = {
    "major": (6.35, 2.23, 3.48, 2.33, 4.38, 4.09, 2.52, 5.19, 2.39, 3.66, 2.29, 2.88),
    "minor": (6.33, 2.68, 3.52, 5.38, 2.60, 3.53, 2.54, 4.75, 3.98, 2.69, 3.34, 3.17),
}
# The profiles alone may name a key for its most sung note, though its scale is not the song's.
_SCALES = {
    "major": (1, 0, 1, 0, 1, 1, 0, 1, 0, 1, 0, 1),
    "minor": (1, 0, 1, 1, 0, 1, 0, 1, 1, 0, 0.7, 0.3),  # heuristic: either seventh
}


class KeyAndBeat(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    key: str = Field(pattern="^[A-G][♯♭]? (major|minor)$")
    tuning_cents: float  # from A440
    tempo_bpm: float | None  # None if no beat was found
    beats_s: tuple[float, ...]


def hear_key_and_beat(mix: Samples, band: Samples, sung_midi: Floats) -> KeyAndBeat:
    """Both sounds are mono. `sung_midi` has a value for each frame in which the voice sings."""
    import librosa
    from librosa.beat import beat_track
    from librosa.onset import onset_strength

    narrow = soxr.resample(band, RATE_HZ, _RATE_HZ)
    sizes = np.abs(librosa.stft(narrow, n_fft=_NOTE_WINDOW, hop_length=_NOTE_WINDOW // 2))
    tuning = float(librosa.estimate_tuning(S=sizes, sr=_RATE_HZ, fmin=80, fmax=2000))
    played = librosa.feature.chroma_stft(S=sizes**2, sr=_RATE_HZ, tuning=tuning).sum(axis=1)
    sung = np.bincount(np.rint(sung_midi - tuning).astype(int) % 12, minlength=12)
    notes = (1 - _SUNG_SHARE) * played / (played.std() + 1e-9) + _SUNG_SHARE * sung / sung.std()
    _, key = max(
        (np.corrcoef(np.roll(notes, -tonic), [profile, _SCALES[mode]])[0].sum(), f"{name} {mode}")
        for mode, profile in _PROFILES.items()
        for tonic, name in enumerate(NOTE_NAMES)
    )
    clock = {"sr": _RATE_HZ, "hop_length": _BEAT_HOP}
    narrow = soxr.resample(mix, RATE_HZ, _RATE_HZ)
    onsets = onset_strength(y=narrow, n_fft=_BEAT_WINDOW, aggregate=np.median, **clock)
    middle = onsets[max(len(onsets) - _TEMPO_FRAMES, 0) // 2 :][:_TEMPO_FRAMES]
    bpm = librosa.feature.tempo(onset_envelope=middle, **clock)
    _, beats_s = beat_track(onset_envelope=onsets, bpm=bpm, units="time", **clock)
    # librosa's own tempo is in whole frames, which is up to 3% out.
    gaps_s = np.sort(np.diff(beats_s))
    usual_s = gaps_s[len(gaps_s) // 10 : len(gaps_s) - len(gaps_s) // 10]
    return KeyAndBeat(
        key=key,
        tuning_cents=round(100 * tuning),
        tempo_bpm=round(float(60 / usual_s.mean()), 1) if len(usual_s) else None,
        beats_s=tuple(np.round(beats_s, 3).tolist()),
    )
