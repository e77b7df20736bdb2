"""The sounds that the listening networks learn from. No held-out singer is among them."""

import subprocess
import tempfile
from pathlib import Path
from pydoc_data.topics import topics

import mido
import numpy as np
import soundfile
import soxr
from huggingface_hub import hf_hub_download

from benchmarks.clips import Clip, load_clips
from coach.audio.decoding import load_take
from coach.audio.take import RATE_HZ, Samples, Take
from examples.voice import Sung, sing

Rng = np.random.Generator

# Where Debian's packages put them; the model card names the packages.
_SOUNDFONTS = ("sf2/FluidR3_GM.sf2", "sf2/TimGM6mb.sf2")
_SOUNDS = Path("/usr/share/sounds")
_PROMPTS = Path("/usr/share/asterisk/sounds")
_SPEAKERS = ("it_IT_m_Carlo", "ru_RU_f_IvrvoiceRU")
_PIPER_VOICES = (
    "en/en_US/john/medium/en_US-john-medium",
    "en/en_US/ljspeech/medium/en_US-ljspeech-medium",
)
VOICE_LIKE_PROGRAMS = {52, 53, 54, 85, 91}  # General MIDI's choirs and voices
_PROGRAMS = [program for program in range(112) if program not in VOICE_LIKE_PROGRAMS]
_COMMON_PROGRAMS = (0, 0, 0, 0, 1, 2, 4, 24, 25, 26, 27, 28, 29, 29, 30, 30)  # pianos and guitars
SCALE = np.array([0, 2, 4, 5, 7, 9, 11])  # major
_PIECE_S = 10.0  # longer than a mixture
_RAW = ("-f", "f32le", "-ar", str(RATE_HZ))


def real_clips(kind: str) -> list[tuple[Clip, Samples]]:
    clips = [clip for clip in load_clips() if clip.kind == kind and not clip.held_out]
    return [(clip, load_take(clip.path).samples) for clip in clips]


def spoken_prompts() -> list[Samples]:
    """Real speech from Asterisk's telephone prompts."""
    files = [file for name in _SPEAKERS for file in sorted((_PROMPTS / name).glob("*.g722"))]
    return [_ffmpeg(["-i", str(file)]) for file in files if 20e3 < file.stat().st_size < 160e3]


def at_tempo(sound: Samples, tempo: float) -> Samples:
    return _ffmpeg([*_RAW, "-i", "-", "-af", f"atempo={tempo}"], sound.tobytes())


def _ffmpeg(arguments: list[str], raw: bytes = b"") -> Samples:
    command = ["ffmpeg", "-v", "error", *arguments, *_RAW, "-"]
    output = subprocess.run(command, input=raw, check=True, capture_output=True).stdout
    return np.frombuffer(output, np.float32)


def synthetic_speech(count: int, rng: Rng) -> list[Samples]:
    from piper import PiperVoice, SynthesisConfig  # only the scene network needs it

    words = [word for word in " ".join(topics.values()).split() if word.strip(",.").isalpha()]
    sounds = []
    for name in _PIPER_VOICES:
        hf_hub_download("rhasspy/piper-voices", f"{name}.onnx.json")
        voice = PiperVoice.load(hf_hub_download("rhasspy/piper-voices", f"{name}.onnx"))
        for _ in range(count // len(_PIPER_VOICES)):
            at = rng.integers(len(words) - 20)
            config = SynthesisConfig(length_scale=rng.uniform(0.85, 1.4))
            chunks = list(voice.synthesize(" ".join(words[at : at + 16]), config))
            sound = np.concatenate([chunk.audio_float_array for chunk in chunks])
            sounds.append(soxr.resample(sound, chunks[0].sample_rate, RATE_HZ))
    return sounds


def synthetic_singing(rng: Rng) -> Samples:
    """So that the examples, and heavily processed voices, count as singing."""
    root, beat_s = rng.uniform(38, 72), rng.uniform(0.3, 0.8)
    vibrato_cents, noise_db = rng.choice([0, 0, 30, 70]), rng.uniform(-55, -15)
    tilt_db, detached, words = rng.uniform(-8, 3), rng.random() < 0.2, rng.random() < 0.6
    notes = [
        Sung(
            root + rng.choice(SCALE) + rng.normal(0, 0.15),
            beat_s * rng.choice([1, 1, 1, 2, 3]),
            rest_s=0.15 if detached else rng.choice([0, 0, 0, 0, 0.5]),
            vowel=rng.choice(list("aeiou")) if words else "a",
            level_db=rng.normal(0, 2),
            consonant_db=rng.uniform(-35, -5) if words and rng.random() < 0.5 else None,
            breath_db=rng.uniform(-60, -10),
            noise_db=noise_db,
            tilt_db=tilt_db,
            attack_s=rng.uniform(0.005, 0.12),
            release_s=rng.uniform(0.005, 0.2),
            scoop_cents=rng.choice([0, 0, 0, 200]),
            vibrato_cents=vibrato_cents,
        )
        for _ in range(9)
    ]
    return sing(notes, seed=int(rng.integers(2**31)))


def _score(rng: Rng, start_s: float) -> list[tuple[float, mido.Message]]:
    """A random tune, chords, bass and drums, or some of them."""
    events = _bends(rng, start_s)
    beat_s, key = rng.uniform(0.3, 0.9), int(rng.integers(12))
    parts = [[0], [0], [0], [1], [0, 1], [1, 2, 9], [0, 1, 2, 9], [1, 2], [9]][rng.integers(9)]
    beat_s *= rng.choice([1, 1, 0.5])
    for channel in parts:
        program = rng.choice(_COMMON_PROGRAMS if rng.random() < 0.45 else _PROGRAMS)
        program = {2: rng.integers(32, 40), 9: 0}.get(channel, program)
        events.append((start_s, mido.Message("program_change", channel=channel, program=program)))
        depth = int(rng.choice([0, 0, 0, 50]))
        events.append(
            (start_s, mido.Message("control_change", channel=channel, control=1, value=depth))
        )
        degree = int(rng.integers(*{0: (21, 43), 1: (21, 35), 2: (16, 22), 9: (0, 1)}[channel]))
        chord = (2, 4) if rng.random() < 0.7 else (4, 7)
        at_s, held = start_s, rng.choice([0.6, 0.95, 1.0, 1.3])
        while at_s < start_s + _PIECE_S - 2:
            length_s = beat_s * (0.5 if channel == 9 else rng.choice([0.5, 0.5, 1, 1, 1, 2, 3]))
            here = degree + int(rng.integers(-3, 4))
            steps = [here, here + chord[0], here + chord[1]] if channel == 1 else [here]
            pitches = [key + 12 * (step // 7) + SCALE[step % 7] for step in steps]
            if channel == 9:
                pitches = list(rng.choice([36, 38, 42, 42, 46, 45, 51], 2))
            for note in pitches:
                on = mido.Message(
                    "note_on", channel=channel, note=note, velocity=rng.integers(55, 115)
                )
                off_s = min(at_s + length_s * held - 0.001, start_s + _PIECE_S - 1)
                events += [(at_s, on), (off_s, on.copy(velocity=0))]
            at_s += length_s
    return events


def _bends(rng: Rng, start_s: float) -> list[tuple[float, mido.Message]]:
    """Some players bend and shake the tune and the chords, as guitarists and fiddlers do."""
    times_s = np.arange(0, _PIECE_S - 1, 0.02)
    knots = rng.normal(0, 0.5, 40) * (rng.random(40) < 0.25) + rng.normal(0, 0.03, 40)
    bend = np.interp(times_s, np.linspace(0, _PIECE_S, 40), knots)
    bend += rng.uniform(0, 0.12) * np.sin(2 * np.pi * rng.uniform(4.5, 7) * times_s)
    wheel = np.clip(bend, -1, 1) * 8191 * (rng.random() < 0.35)
    return [
        (start_s + at_s, mido.Message("pitchwheel", channel=channel, pitch=int(value)))
        for at_s, value in zip(times_s, wheel, strict=True)
        for channel in (0, 1)
    ]


def render(events: list[tuple[float, mido.Message]], font: str, rate_hz: int) -> Samples:
    """Both channels, as FluidSynth plays these messages at their times in seconds."""
    events = sorted(events, key=lambda event: event[0])
    ticks = np.diff([round(at_s * 960) for at_s, _ in events], prepend=0)
    for (_, message), tick in zip(events, ticks.tolist(), strict=True):
        message.time = tick
    with tempfile.TemporaryDirectory() as folder:
        score, sound = Path(folder, "score.mid"), Path(folder, "sound.wav")
        mido.MidiFile(tracks=[mido.MidiTrack(message for _, message in events)]).save(score)
        options = ["-niq", "-R0", "-C0", "-Os16", "-g0.5", f"-r{rate_hz}", "-F", str(sound)]
        subprocess.run(["fluidsynth", *options, _SOUNDS / font, score], check=True)
        return np.asarray(soundfile.read(sound, dtype="float32")[0])


def instruments(count: int, rng: Rng) -> list[Samples]:
    """Random music, rendered by FluidSynth from sampled instruments."""
    sounds = []
    for font in _SOUNDFONTS:
        starts_s = np.arange(count // len(_SOUNDFONTS)) * _PIECE_S
        both = render([event for at_s in starts_s for event in _score(rng, at_s)], font, RATE_HZ)
        whole = Take(font, both.mean(axis=1), len(both) / RATE_HZ)
        sounds += [whole.span(at_s, at_s + _PIECE_S - 1.5).samples for at_s in starts_s]
    return [sound for sound in sounds if sound.std() > 1e-4]
