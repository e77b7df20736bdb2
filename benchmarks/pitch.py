"""`transcribe` against the pitch and note labels of the datasets' makers."""

import mir_eval
import numpy as np

from benchmarks.clips import Clip
from coach.arrays import Floats
from coach.audio.decoding import load_take
from coach.listening.transcription import transcribe


def pitch_accuracy(clip: Clip) -> list[float]:
    """The share of labelled frames within 50 and 20 cents. A frame we call unvoiced is a miss."""
    assert clip.f0_path
    time_s, f0_hz = np.loadtxt(clip.f0_path, delimiter=",", skiprows=1).T
    track = transcribe(load_take(clip.path)).pitch
    heard_hz = np.array([hz or 0.0 for hz in track.f0_hz])
    voicing = mir_eval.melody.to_cent_voicing(time_s, f0_hz, np.array(track.time_s), heard_hz)
    return [mir_eval.melody.raw_pitch_accuracy(*voicing, cent_tolerance=c) for c in (50, 20)]


def note_f1(clip: Clip) -> float:
    """Onset within 100 ms and pitch within 50 cents."""
    assert clip.notes_path
    truth: Floats = np.loadtxt(clip.notes_path, delimiter=",", skiprows=1)
    notes = transcribe(load_take(clip.path)).notes
    heard = np.array([[note.start_s, note.end_s, note.pitch_hz] for note in notes])
    scores = mir_eval.transcription.precision_recall_f1_overlap(
        truth[:, :2], truth[:, 2], heard[:, :2], heard[:, 2], onset_tolerance=0.1, offset_ratio=None
    )
    return float(scores[2])
