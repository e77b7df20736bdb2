"""Builders for takes and files."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import av
import numpy as np
import soundfile

from coach.audio.take import RATE_HZ, Take
from coach.pipeline import Request, run
from coach.reference.performance import listen
from examples.voice import Sung, sing


def take_of(samples, name="take"):
    return Take(name, np.asarray(samples, np.float32), len(samples) / RATE_HZ)


def analysis_of(notes):
    return listen(take_of(sing(notes)))


def review_of(samples):
    take = take_of(samples)
    return run(Request(take)).review


def changed(notes, where=None, **fields):
    return [replace(n, **fields) if where is None or i in where else n for i, n in enumerate(notes)]


def span_of(notes, index, lead_s=0.3):
    start_s = lead_s + sum(note.duration_s + note.rest_s for note in notes[:index])
    return start_s, start_s + notes[index].duration_s


def verdicts(review):
    return [(diagnosis.issue, diagnosis.severity) for diagnosis in review.diagnoses]


def write_wav(path, samples, rate_hz=RATE_HZ, subtype="PCM_16"):
    soundfile.write(path, samples, rate_hz, subtype, format="WAV")
    return path


def encode(path, samples, container, codec, rate_hz=48_000, video=False, delay_s=0, options=None):
    """Write `samples`, which are at `RATE_HZ`, through FFmpeg. None gives no sound track."""
    with av.open(str(path), "w", format=container, options=options) as output:
        picture = output.add_stream("mpeg4", rate=2, width=32, height=32) if video else None
        if samples is not None:
            sound = output.add_stream(codec, rate=rate_hz, layout="mono", bit_rate=128_000)
            frame = av.AudioFrame.from_ndarray(np.float32(samples)[None], "flt", "mono")
            frame.sample_rate, frame.pts = RATE_HZ, round(delay_s * RATE_HZ)
            output.mux([*sound.encode(frame), *sound.encode(None)])
        if picture:
            for _ in range(4):
                output.mux(picture.encode(av.VideoFrame(32, 32, "yuv420p")))
            output.mux(picture.encode(None))
    return path


def performed(melody, shift=0, slower=1.0):
    """A melody, well sung by the synthetic voice."""
    ends_s = [note.start_s for note in melody.notes[1:]] + [melody.notes[-1].end_s]
    return [
        Sung(
            note.midi + shift,
            slower * (note.end_s - note.start_s),
            rest_s=slower * (end_s - note.end_s),
            vowel="aeo"[index % 3],
            level_db=(0, -3, -7, -4)[index % 4],
            tilt_db=2.0,
            consonant_db=-14.0,
        )
        for index, (note, end_s) in enumerate(zip(melody.notes, ends_s, strict=True))
    ]


def review_by(chosen, take, analysis=None):
    return run(Request(take, chosen, analysis=analysis)).review


def awaited(call):
    """In a thread of its own, since Playwright keeps an event loop running in this one."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, call).result()
