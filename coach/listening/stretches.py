"""The take cut into stretches of singing, talk, instruments and noise."""

from dataclasses import dataclass, replace

import numpy as np

from coach.arrays import HOP_S, Floats, Mask, close_gaps, n_frames, runs, windows
from coach.listening.frames import Frames
from coach.listening.scene import Scene, Source
from coach.listening.voices import Voices
from coach.notation import hz_to_midi

_STEP = 4  # frames; heuristic
_LOUD_DB = -30.0  # heuristic: quieter unpitched frames get no vote
_CHANGE_COST = 12.0  # heuristic: log odds against a change of source in mid-sound
_CHANGE_COST_IN_PAUSE = 7.0  # heuristic
_MIN_PROBABILITY = 0.02  # heuristic: no one frame can veto a source
_PAUSE = n_frames(0.6)  # heuristic
_SAME_NOTE_SHARE = 0.045  # heuristic: of the frequency, three quarters of a semitone
_MIN_SUNG_S = 0.7  # heuristic: a shorter stretch amid other sound is a drawn-out word
_HELD = n_frames(0.24)  # heuristic: a spoken syllable seldom stays on one pitch this long
_HELD_SEMITONES = 1.0  # heuristic
_APART = n_frames(0.8)  # heuristic: the lines of a song follow each other sooner
# In log odds of talk over singing, set on karaoke songs with and without talk put in.
_HELD_WEIGHT = 5.0  # for a stretch that is all held pitches
_TALK_IN_TALK = -2.0  # over this, a stretch of a spoken take is talk
_PAST_OWN_SINGING = 8.5  # in a sung take, talk lies this far past the take's own singing,
_PAST_IF_APART = 6.0  # or this far, between two pauses,
_TALK_IN_SONG = (-1.0, 3.5)  # within these bounds
_SUNG_SHARES = (0.1, 0.3)  # of the voice, in a spoken take and in a sung one
# Heuristic, and set on only three such songs, against 24 spoken clips.
_MIN_TUNE = n_frames(3.5)
_TUNE = (0.155, 6.0)  # semitones: the most that it moves in a frame, and the least in all
_TUNE_TO_MUSIC = (0.25, 3.0)  # the same, where talk is far less likely
# Heuristic: none of the tuning singers' backings reaches both.
_VOICE_CHANCE, _VOICE_STEP_SEMITONES = 0.2, 0.06
_UNACCOMPANIED = 0.2  # heuristic: the mean chance of a backing
_STRAY_S, _STRAY_CHANCE = 4.0, 0.1  # heuristic: a piano's chance of being sung is about 0.01


@dataclass(frozen=True)
class Stretch:
    source: Source
    first: int
    stop: int

    @property
    def duration_s(self) -> float:
        return (self.stop - self.first) * HOP_S


def find_stretches(frames: Frames, scene: Scene, *, to_music: bool = False) -> list[Stretch]:
    """In order of time. Silence belongs to no stretch. A take `to_music` was meant as a song."""
    active = frames.voiced | (frames.level_db > _LOUD_DB)
    votes = np.log(scene.source + _MIN_PROBABILITY) * active[:, None]
    starts = np.arange(0, len(frames), _STEP)
    busy = np.minimum.reduceat(active, starts)
    path = _best_path(np.add.reduceat(votes, starts) / _STEP, busy)
    sources = np.repeat(path, _STEP)[: len(frames)]
    for first, stop in runs(sources == Source.SINGING):
        if active[first:stop].sum() * HOP_S < _MIN_SUNG_S and stop - first < len(sources):
            sources[first:stop] = sources[first - 1 if first else stop]
    _keep_held_notes(sources, frames)
    sound = close_gaps(active, _PAUSE)
    _weigh_in_context(sources, _cut(sources, sound), frames, scene)
    _keep_stray_notes(sources, _cut(sources, sound), frames, scene)
    _find_hidden_song(sources, frames, scene, to_music=to_music)
    return _cut(sources, sound)


def _cut(sources: np.ndarray, sound: Mask) -> list[Stretch]:
    found = (Stretch(kind, *run) for kind in Source for run in runs(sound & (sources == kind)))
    return sorted(found, key=lambda stretch: stretch.first)


def _weigh_in_context(
    sources: np.ndarray, stretches: list[Stretch], frames: Frames, scene: Scene
) -> None:
    """The network takes soft, quick singing for talk, and level talk for singing, but is not sure
    of either. There, held pitches and the rest of the take decide."""
    spoken = np.log(scene.source[:, Source.SPEECH] / scene.source[:, Source.SINGING])
    midi = np.where(frames.voiced, hz_to_midi(frames.f0_hz), np.nan)
    level = np.ptp(windows(midi, _HELD), axis=1) < _HELD_SEMITONES
    spoken -= _HELD_WEIGHT * windows(1.0 * level, _HELD).max(axis=1)
    sung = frames.voiced & (sources == Source.SINGING)
    voice = sung | (frames.voiced & (sources == Source.SPEECH))
    if not sung.any():
        return
    own, sung_share = spoken[sung].mean(), sung.sum() / voice.sum()
    for stretch in stretches:
        span = slice(stretch.first, stretch.stop)
        if voice[span].any():
            joined = sung[max(span.start - _APART, 0) : span.stop + _APART].any()
            in_song = np.clip(
                own + (_PAST_OWN_SINGING if joined else _PAST_IF_APART), *_TALK_IN_SONG
            )
            limit = np.interp(sung_share, _SUNG_SHARES, (_TALK_IN_TALK, in_song))
            talk = spoken[span][voice[span]].mean() > limit
            sources[span] = Source.SPEECH if talk else Source.SINGING


def _keep_stray_notes(
    sources: np.ndarray, stretches: list[Stretch], frames: Frames, scene: Scene
) -> None:
    """In unaccompanied singing, a note or two that may be an instrument's are the singer's."""
    sung = frames.voiced & (sources == Source.SINGING)
    if sung.sum() < _MIN_TUNE or scene.backing[sung].mean() > _UNACCOMPANIED:
        return
    for each in (s for s in stretches if s.source == Source.INSTRUMENT):
        span = slice(each.first, each.stop)
        chances = scene.source[span, Source.SINGING][frames.voiced[span]]
        if each.duration_s < _STRAY_S and len(chances) and chances.mean() >= _STRAY_CHANCE:
            sources[span] = Source.SINGING


def _find_hidden_song(sources: np.ndarray, frames: Frames, scene: Scene, *, to_music: bool) -> None:
    """Where next to nothing passed as singing, what outvoted it gets a second hearing.

    A beginner's tune can sound like talk; but talk that covers such a range moves quickly, and talk
    that moves slowly stays level. A voice behind a loud accompaniment still gets some votes, and
    its pitch never keeps as still as an instrument's.
    """
    counts = np.bincount(sources[frames.voiced], minlength=len(Source))
    most = Source(int(counts.argmax()))
    if not counts[Source.SINGING] < _MIN_TUNE <= counts[most]:
        return
    own = frames.voiced & (sources == most)
    midi = np.where(own, hz_to_midi(frames.f0_hz), np.nan)
    step, span = np.nanmedian(np.abs(np.diff(midi))), np.ptp(np.nanpercentile(midi, [10, 90]))
    most_step, least_span = _TUNE_TO_MUSIC if to_music else _TUNE
    hidden = {
        Source.SPEECH: step < most_step and span >= least_span,
        Source.INSTRUMENT: step >= _VOICE_STEP_SEMITONES
        and scene.source[own, Source.SINGING].mean() >= _VOICE_CHANCE,
    }
    if hidden.get(most):
        sources[sources == most] = Source.SINGING


def _keep_held_notes(sources: np.ndarray, frames: Frames) -> None:
    """A sung note that goes on unbroken is still sung, however like an instrument it becomes."""
    for first, stop in runs(sources == Source.SINGING):
        for edge, step in ((first, -1), (stop - 1, 1)):
            at = edge + step
            while (
                0 <= at < len(sources)
                and sources[at] == Source.INSTRUMENT
                and frames.voiced[[edge, at]].all()
                and abs(frames.f0_hz[at] / frames.f0_hz[edge] - 1) < _SAME_NOTE_SHARE
            ):
                sources[at], at = Source.SINGING, at + step


def with_duets(stretches: list[Stretch], voices: Voices) -> list[Stretch]:
    """The network takes parts of a duet for an instrument or a crowd's noise."""
    paired = [each for each in stretches if voices.together(each.first, each.stop)]
    if not any(each.source == Source.SINGING for each in paired):
        return stretches
    return [replace(each, source=Source.SINGING) if each in paired else each for each in stretches]


def mask_of(stretches: list[Stretch], length: int) -> Mask:
    mask = np.zeros(length, bool)
    for stretch in stretches:
        mask[stretch.first : stretch.stop] = True
    return mask


def _best_path(votes: Floats, busy: Mask) -> list[int]:
    score, back = [0.0] * len(Source), []
    for row, sounding in zip(votes.tolist(), busy.tolist(), strict=True):
        best = max(score)
        changed = best - (_CHANGE_COST if sounding else _CHANGE_COST_IN_PAUSE)
        leader = score.index(best)
        back.append([state if kept >= changed else leader for state, kept in enumerate(score)])
        score = [max(kept, changed) + vote for kept, vote in zip(score, row, strict=True)]
    path = [score.index(max(score))]
    for pointers in reversed(back[1:]):
        path.append(pointers[path[-1]])
    return path[::-1]
