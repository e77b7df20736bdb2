"""Everything measured in one take."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Self

import numpy as np

from coach.arrays import HOP_S, Floats, Mask, n_frames, weighted_median
from coach.audio.take import RATE_HZ, Take
from coach.errors import NoSingingError
from coach.listening import check, pitch
from coach.listening.backing import Backing, beside, in_played_key, take_out, take_out_transposed
from coach.listening.backing.harmony import Harmony, hear_harmony
from coach.listening.breaths import Breath, find_breaths
from coach.listening.check import Hazard
from coach.listening.edges import decay_ms
from coach.listening.frames import Frames, Progress, follow_voice, measure_frames
from coach.listening.mixes.as_backing import require_another_voice
from coach.listening.notes import Note, Phrase, find_notes, find_phrases
from coach.listening.scene import Scene, Source, hear_scene
from coach.listening.stretches import Stretch, find_stretches, mask_of, with_duets
from coach.listening.tone import hear_breathiness
from coach.listening.tuning import Tuning, find_tuning
from coach.listening.vibrato import Vibrato, find_vibrato
from coach.listening.voices import hear_voices
from coach.notation import midi_to_hz

_LIKELY = 0.5  # more likely than not
_MAYBE = 0.2  # heuristic
_WORDS_LIKELY = 0.7  # heuristic
_MASKED = 0.4  # heuristic: this chance of backing or a crowd calls in the follower
_MIN_NOTES_S = 0.6  # heuristic: less is a stray sound
_CLEARANCE = n_frames(0.1)  # heuristic: nearer than this to a cut, an edge is not the singer's


@dataclass(frozen=True, eq=False)
class Analysis:
    """Pitch tracks are MIDI numbers, NaN wherever nobody is singing a pitch."""

    start_s: float
    end_s: float
    frames: Frames
    stretches: list[Stretch]
    foreign: Mask  # other sounds, and the frames outside the take
    words: Floats
    midi: Floats
    centre: Floats
    vibratos: list[Vibrato]
    phrases: list[Phrase]
    breaths: list[Breath]
    breathiness: Floats  # see `hear_breathiness`
    decay_ms: dict[int, float | None]  # by each phrase's first frame
    tuning: Tuning | None
    hazards: dict[Hazard, Mask]
    duets: tuple[Phrase, ...] = field(default=(), kw_only=True)  # these outlast `without`
    backing: Backing | None = field(default=None, kw_only=True)  # None if none was given
    harmony: Harmony | None = field(default=None, kw_only=True)  # None if it was not placed

    @property
    def notes(self) -> list[Note]:
        return [note for phrase in self.phrases for note in phrase.notes]

    @property
    def times_s(self) -> Floats:
        return self.frames.times_s

    @property
    def sung_s(self) -> float:
        return sum(phrase.duration_s for phrase in self.phrases)

    @property
    def easy_midi(self) -> float:
        """Where the singer spent most of the take is a pitch that they can surely sing."""
        midi, lengths_s = np.array([(note.midi, note.duration_s) for note in self.notes]).T
        return weighted_median(midi, lengths_s)

    def in_own_tuning(self, midi: float) -> float:
        return midi - (self.tuning.offset_cents / 100 if self.tuning else 0)

    def pitch_at(self, frame: int) -> float:
        return min(self.notes, key=lambda note: abs(note.first - frame)).midi

    def frames_between(self, start_s: float, end_s: float) -> tuple[int, int]:
        """The first frame and the stop, kept inside the take, where a missed note may not be."""
        start_s = min(max(start_s, self.start_s), self.end_s - 2 * HOP_S)
        first, stop = (round((at_s - self.frames.origin_s) / HOP_S) for at_s in (start_s, end_s))
        return first, max(stop, first + 1)

    def has_words(self, first: int, stop: int) -> bool:
        """False for a vowel exercise or humming."""
        return bool(self.words[first:stop].mean() > _WORDS_LIKELY)

    def ends_freely(self, phrase: Phrase) -> bool:
        """Whether the phrase's end is the singer's own, not a cut or another sound."""
        return not self.foreign[phrase.stop : phrase.stop + _CLEARANCE].any()

    def is_solo(self, first: int, stop: int) -> bool:
        """False where two voices sing for most of these frames."""
        shared = sum(max(min(stop, each.stop) - max(first, each.first), 0) for each in self.duets)
        return 2 * shared <= stop - first

    def without(self, hazards: Collection[Hazard] = ()) -> Self:
        """Only the solo phrases, and their breaths, that none of these hazards touches."""
        masks = [mask for hazard, mask in self.hazards.items() if hazard in {*hazards, Hazard.DUET}]
        if not masks:
            return self
        safe = ~np.any(masks, axis=0)
        phrases = [phrase for phrase, ok in zip(self.phrases, safe, strict=True) if ok]
        firsts = {phrase.first for phrase in phrases}
        return replace(
            self,
            phrases=phrases,
            breaths=[breath for breath in self.breaths if breath.phrase.first in firsts],
            hazards={hazard: mask[safe] for hazard, mask in self.hazards.items()},
        )


def analyse(take: Take, progress: Progress | None = None) -> Analysis:
    """Measure a take, or raise `NoSingingError` if it fails the recording check."""
    check.require_sound(take)
    if backing := take_out(take):
        require_another_voice(backing, take)
    voice = backing.voice_of(take) if backing else take
    frames = measure_frames(voice, progress)
    scene = hear_scene(frames)
    if backing and (moved := take_out_transposed(backing, take, frames, scene)):
        backing, voice = moved, moved.voice_of(take)
        scene = hear_scene(frames := measure_frames(voice, progress))
    heard = interpret(voice, frames, scene)
    if not backing:
        return heard
    if backing.semitones:  # what turned the music down has changed the voice's tone too
        heard.hazards[Hazard.BACKING] = np.ones(len(heard.phrases), bool)
    backing = beside(backing, take, heard.frames, heard.notes)
    if heard.tuning and heard.tuning.has_key:  # notes with none fit one of twelve by chance
        backing = in_played_key(backing, take, heard.without().notes, heard.centre)
    return with_backing(heard, backing)


def with_backing(heard: Analysis, backing: Backing) -> Analysis:
    """A singer who is in the music's key has her notes measured against it."""
    notes = heard.without().notes
    if not (backing.music and (harmony := hear_harmony(backing.music, notes, heard.centre))):
        return replace(heard, backing=backing)
    tuning = heard.tuning if harmony.away else find_tuning(notes, harmony.keys)
    return replace(heard, backing=backing, harmony=harmony, tuning=tuning)


def interpret(take: Take, frames: Frames, scene: Scene) -> Analysis:
    voices = hear_voices(take, frames)
    stretches = with_duets(find_stretches(frames, scene, to_music=take.backing is not None), voices)
    check.require_singing(take, frames, stretches)

    sung = [stretch for stretch in stretches if stretch.source == Source.SINGING]
    singing = mask_of(sung, len(frames))
    other = mask_of([s for s in stretches if s.source != Source.SINGING], len(frames))
    behind = np.maximum(scene.backing, scene.crowd)
    masked = mask_of([s for s in sung if behind[s.first : s.stop].mean() > _MASKED], len(frames))
    backed = scene.backing[singing].mean() > _LIKELY
    frames = follow_voice(take, frames, masked, backed & (scene.source[:, Source.SINGING] > _MAYBE))
    # Between two sung notes the general tracker may latch on to the backing.
    played = (scene.source[:, Source.INSTRUMENT] > _LIKELY) & (scene.backing > _LIKELY)
    other |= singing & played & ~(masked & frames.voiced)
    midi = pitch.contour(frames.f0_hz, frames.voiced & singing & ~other)
    centre, vibratos = find_vibrato(midi)
    notes = find_notes(centre, frames.level_db)
    if sum(note.duration_s for note in notes) < _MIN_NOTES_S:
        raise NoSingingError(
            "Too few sung notes could be made out. Sing a phrase with some held notes."
        )
    phrases = find_phrases(notes)
    duet = check.widened(np.array([voices.together(p.first, p.stop) for p in phrases]), phrases)
    solos, duets = list(compress(phrases, ~duet)), tuple(compress(phrases, duet))

    # Digital silence before the sound is an editor's doing, like the file's own start.
    from_s = take.start_s + int((take.samples != 0).argmax()) / RATE_HZ
    return Analysis(
        start_s=take.start_s,
        end_s=take.end_s,
        frames=frames,
        stretches=stretches,
        foreign=other | (frames.times_s < from_s) | (frames.times_s > take.end_s),
        words=scene.words,
        midi=midi,
        centre=centre,
        vibratos=[v for v in vibratos if not any(p.first <= v.turns[0] < p.stop for p in duets)],
        phrases=phrases,
        breaths=find_breaths(frames, phrases, other),
        breathiness=hear_breathiness(take, frames),
        decay_ms={
            p.first: decay_ms(take, frames.time_s(p.stop), midi_to_hz(p.notes[-1].midi))
            for p in phrases
        },
        tuning=find_tuning([note for phrase in solos for note in phrase.notes]),
        hazards=check.find_hazards(take, frames, scene, phrases, duet),
        duets=duets,
    )
