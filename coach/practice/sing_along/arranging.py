"""A backing track, a teacher's recording or written notes, made ready to sing to."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from coach.audio.stretching import stretched
from coach.audio.take import RATE_HZ, Samples, Take, export_gain, peak
from coach.errors import CoachError
from coach.notation import clock
from coach.practice.sing_along import instruments
from coach.practice.sing_along.count_in import beat_among, beat_of_notes, beat_of_sound
from coach.practice.sing_along.keys import MAX_SEMITONES
from coach.practice.sing_along.playback import Cue, CueLine, SingAlong
from coach.reference.melody import Melody, Target
from coach.reference.song_chart import SongChart

MAX_MUSIC_S = 10 * 60  # as long as the app records
SLOWEST = 0.5  # heuristic: past this, a recording is a blur
MIN_LOOP_S = 1.0  # heuristic
_MAX_PLAYED_NOTES = 50_000  # heuristic: ten minutes of an orchestra
_COUNT = 4
_LEAD_S = 0.3  # heuristic: a sleeping speaker swallows the first sound
_FADE_S = 0.05  # heuristic: a cut fades in over this time before its beat, and out at its end
_RING_S = 0.25  # heuristic: a loop's last note is left this long
_SILENT = 0.01  # heuristic: share of the peak under which a recording has not begun
_TICK_MIDI = 88  # heuristic: so high that it suggests no note to sing
_TICK_LEVEL = 0.7  # heuristic: of the music's peak
_GUIDE_LEVEL = 0.5  # heuristic: the same


@dataclass(frozen=True)
class Arrangement:
    semitones: int = 0
    speed: float = 1.0
    count_in: bool = True
    loop_s: tuple[float, float] | None = None  # on the music's own clock

    def __post_init__(self) -> None:
        if not abs(self.semitones) <= MAX_SEMITONES:
            raise CoachError(f"The key can move by up to {MAX_SEMITONES} semitones.")
        if not SLOWEST <= self.speed <= 1:
            raise CoachError(f"The tempo can be from {SLOWEST:.0%} to 100%.")
        if self.loop_s and not 0 <= self.loop_s[0] <= self.loop_s[1] - MIN_LOOP_S < math.inf:
            raise CoachError("A loop must last at least a second.")


@dataclass(frozen=True, eq=False)
class Music:
    """All of it is on one clock. There is a recording, a melody, or both."""

    name: str
    recording: Samples | None = None
    melody: Melody | None = None
    others: Sequence[Target] = ()  # the accompaniment's notes
    guide: bool = False  # the melody is played too
    solo: bool = False  # the recording is the melody, as a teacher sang it
    singer: Samples | None = None  # a released song's, as loud as it is to be over the recording
    chart: SongChart | None = None  # that song's, for its beats and lines


def arrange(music: Music, how: Arrangement) -> SingAlong:
    from_s, to_s = how.loop_s or _extent_s(music)
    if music.chart:  # a released song's later lines can still be looped
        to_s = min(to_s, from_s + MAX_MUSIC_S * how.speed)
    _check_cost(music, from_s, to_s, how.speed)
    cues, others = (_within(each, from_s, to_s) for each in (_written(music), music.others))
    from_s, beat_s = _first_beat(music, from_s)
    to_s, beat_s = to_s + _RING_S * bool(how.loop_s), beat_s / how.speed
    lead_s = _LEAD_S + _COUNT * beat_s * how.count_in

    def played_s(at_s: float) -> float:
        return lead_s + (min(max(at_s, from_s), to_s) - from_s) / how.speed

    def placed(notes: Iterable[Target]) -> list[Target]:
        return [
            Target(played_s(n.start_s), played_s(n.end_s), n.midi + how.semitones) for n in notes
        ]

    # Whole beats, so that a loop's next count falls in time.
    length_s = math.ceil(played_s(to_s) / beat_s) * beat_s if how.loop_s else played_s(to_s)
    n_samples, notes = round(length_s * RATE_HZ), placed(cues)
    sound = instruments.play(placed(others), instruments.STRUCK, n_samples)
    # Each is stretched by itself, so that what is played is exactly their sum.
    singer = None if music.singer is None else np.zeros_like(sound)
    for source, track in ((music.recording, sound), (music.singer, singer)):
        if source is not None and track is not None:
            piece = stretched(_cut(source, from_s, to_s), how.semitones, how.speed)
            room = track[round((lead_s - _FADE_S / how.speed) * RATE_HZ) :]
            room[: len(piece)] += piece[: len(room)]
    if music.guide:
        _mix(sound, instruments.play(notes, instruments.GUIDE, n_samples), _GUIDE_LEVEL)
    if not peak(sound):
        raise CoachError(f"{music.name} is silent from {clock(from_s)} to {clock(to_s)}.")
    if how.count_in:  # on the first note, where that is what comes next
        midi = notes[0].midi if notes and notes[0].start_s < lead_s + 2 * beat_s else _TICK_MIDI
        ticks = [Target(_LEAD_S + n * beat_s, lead_s, midi) for n in range(_COUNT)]
        _mix(sound, instruments.play(ticks, instruments.TICK, n_samples), _TICK_LEVEL)
    whole = sound if singer is None else sound + singer
    gain = min(export_gain(sound), export_gain(whole))
    lines = music.chart.lines if music.chart else ()
    return SingAlong(
        Take(music.name, whole * gain, n_samples / RATE_HZ),
        tuple(
            Cue(n.start_s, n.end_s, n.midi, c.syllable.strip() or c.prompt.strip(), c.sure)
            for n, c in zip(notes, cues, strict=True)
        ),
        (0.0, n_samples / RATE_HZ) if how.loop_s else None,
        tuple(
            CueLine(played_s(line.start_s), played_s(line.end_s), line.words)
            for line in lines
            if from_s <= line.middle_s < to_s
        ),
        None if singer is None else sound * gain,
    )


def _extent_s(music: Music) -> tuple[float, float]:
    """Without the silence or rests before it."""
    if music.recording is not None and not music.solo:
        begins = np.argmax(np.abs(music.recording) >= _SILENT * peak(music.recording))
        return float(begins / RATE_HZ), len(music.recording) / RATE_HZ
    notes = [*_written(music), *music.others]
    return min(note.start_s for note in notes), max(note.end_s for note in notes) + _RING_S


def _check_cost(music: Music, from_s: float, to_s: float, speed: float) -> None:
    if (length_s := (to_s - from_s) / speed) > MAX_MUSIC_S + 1:
        raise CoachError(
            f"{music.name} would play for {clock(length_s)}, and the limit is "
            f"{MAX_MUSIC_S // 60} minutes. Loop a part of it{', or go faster' * (speed < 1)}."
        )
    if len(_within(music.others, from_s, to_s)) > _MAX_PLAYED_NOTES:
        raise CoachError(
            f"{music.name} has more than the limit of {_MAX_PLAYED_NOTES:,} notes to play. Loop a "
            "part of it."
        )


def _written(music: Music) -> Sequence[Target]:
    return music.melody.notes if music.melody else ()


def _within(notes: Sequence[Target], from_s: float, to_s: float) -> list[Target]:
    return [note for note in notes if note.end_s > from_s + _FADE_S and note.start_s < to_s]


def _first_beat(music: Music, from_s: float) -> tuple[float, float]:
    if music.recording is not None and not music.solo:
        beats_s = music.chart.music.beats_s if music.chart and music.chart.music else ()
        return beat_among(beats_s, from_s) or beat_of_sound(music.recording, from_s)
    assert music.melody
    first = max(int(np.searchsorted(music.melody.starts_s, from_s)) - 8, 0)
    return from_s, beat_of_notes(music.melody.starts_s[first:])


def _cut(recording: Samples, from_s: float, to_s: float) -> Samples:
    first, n_fading = round((from_s - _FADE_S) * RATE_HZ), round(_FADE_S * RATE_HZ)
    piece = recording[max(first, 0) : round(to_s * RATE_HZ)]
    piece = np.pad(piece, (max(-first, 0), 2 * n_fading * (len(piece) < 2 * n_fading)))
    piece[:n_fading] *= np.linspace(0, 1, n_fading)
    piece[-n_fading:] *= np.linspace(1, 0, n_fading)
    return piece


def _mix(sound: Samples, more: Samples, share: float) -> None:
    more *= share * (peak(sound) or 1) / (peak(more) or 1)
    sound += more
