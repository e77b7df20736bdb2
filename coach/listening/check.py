"""The recording check: is there singing to coach, and what would make a claim about it unsafe?"""

from enum import Enum

import numpy as np

from coach.arrays import HOP_S, Mask, mean_db
from coach.audio.bandwidth import ends_at_4_khz
from coach.audio.take import RATE_HZ, Samples, Take, peak
from coach.errors import NoSingingError
from coach.listening.frames import TAKE_HOP, Frames
from coach.listening.notes import Phrase
from coach.listening.scene import Scene, Source
from coach.listening.stretches import Stretch
from coach.listening.suppression import is_suppressed

MIN_SOUND_S = 2.0  # heuristic: one short phrase
SILENT_PEAK = 1e-4  # -80 dB: a 16-bit file's last two bits
_FAINT_PEAK = 5e-3  # heuristic: noise this faint is what a person calls silence
_MIN_PITCHED_S = 0.5  # heuristic
_MACHINE_CENTS = 2.0  # heuristic: no voice is this still
_MIN_NAMED_S = 1.1  # heuristic: a shorter sound is too little to name
_MIN_SUNG_SHARE = 0.02  # heuristic: less than this of a long take is a few stray sounds
_MIN_SUNG_IN_TALK = 0.3  # heuristic: less than this of the talk's length is a few drawn-out words
_SURE_SUNG_S = 6.0  # heuristic: enough, however long the talk
_PILE_UP = 2.4  # heuristic: how much more often samples lie at a ceiling than just under it
_LOWEST_CEILING = 0.4  # heuristic: of the peak, since a codec overshoots a flat top
_MIN_CLIPPED_SAMPLES = 60  # heuristic
_FULL_SCALE = 0.99  # heuristic
_CLIPPED_SHARE = 0.03  # heuristic: of a phrase's frames
_TAKE_LIKELY = 0.6  # heuristic: the mean chance that marks every phrase
_PHRASE_LIKELY = 0.85  # heuristic: one phrase alone needs more
_TREBLE_BAND_HZ = (4900.0, 8000.0)  # above what a telephone keeps
_NARROW_DB = -70.0  # heuristic: that band's level against the singing
_MAX_HAZARD_SHARE = 0.6  # heuristic: beyond this the few clean-looking phrases are not trusted

_CAUSES = {
    Source.SPEECH: (
        "The coach needs held notes, and could not find enough to tell this from speech. If you "
        "were singing, try it again more slowly, and stay longer on each vowel."
    ),
    Source.INSTRUMENT: (
        "The coach hears an instrument, and cannot make out a voice in front of it. If you were "
        "singing, turn the backing down or move closer to the microphone."
    ),
    Source.NOISE: (
        "This sounds like noise, with no singing in front of it. Record somewhere quieter, closer "
        "to the microphone."
    ),
}
_MACHINE = "This is one unchanging tone, from an instrument or a machine. Sing a phrase instead."
_SING_MORE = " Sing a whole phrase; 10 seconds or more is best."
_SILENT = "The recording is silent. Check that the right microphone is on, and record again."


class Hazard(Enum):
    """Something in the recording that would be mistaken for the singer."""

    CLIPPING = "clipping"
    BACKING = "backing"
    CROWD = "crowd"
    NO_TREBLE = "no_treble"
    SUPPRESSION = "suppression"
    DUET = "duet"  # nothing is judged there, whatever a detector asks for


def require_sound(take: Take) -> None:
    if not len(take.samples) or np.ptp(take.samples) < 2 * SILENT_PEAK:
        raise NoSingingError(_silent(take))


def _silent(take: Take) -> str:
    """Of a span, the times are more likely wrong than the microphone."""
    if not len(take.samples) or not take.info().span:
        return _SILENT
    return (
        f"The part from {take.start_s:.2f} to {take.end_s:.2f} seconds is silent. Choose a part "
        "with singing, and write times as m:ss, such as 0:10."
    )


def require_singing(take: Take, frames: Frames, stretches: list[Stretch]) -> None:
    """Raise `NoSingingError`, naming the cause, unless there is enough to coach."""
    seconds = {kind: sum(s.duration_s for s in stretches if s.source == kind) for kind in Source}
    sound_s, sung_s = sum(seconds.values()), seconds[Source.SINGING]
    cause = max(_CAUSES, key=lambda kind: (seconds[kind], kind))
    if sound_s < MIN_SOUND_S:
        also = f" {_CAUSES[cause]}" if seconds[cause] > max(sung_s, _MIN_NAMED_S) else _SING_MORE
        raise NoSingingError(
            f"The take is too short to coach: it has {np.floor(sound_s * 10) / 10:.1f} seconds of "
            f"sound, under the {MIN_SOUND_S:g} seconds needed.{also}"
        )
    pitched_s = HOP_S * sum(
        frames.voiced[s.first : s.stop].sum() for s in stretches if s.source == Source.SINGING
    )
    stray_s = max(_MIN_SUNG_SHARE * sound_s, _MIN_SUNG_IN_TALK * seconds[Source.SPEECH])
    needed_s = min(max(MIN_SOUND_S, stray_s), _SURE_SUNG_S, sound_s / 2)
    if sung_s >= needed_s and pitched_s >= _MIN_PITCHED_S:
        low_hz, high_hz = np.percentile(frames.f0_hz[frames.voiced], [10, 90])
        if 1200 * np.log2(high_hz / low_hz) < _MACHINE_CENTS:
            raise NoSingingError(_MACHINE)
        return
    if cause == Source.SPEECH and sung_s >= MIN_SOUND_S:
        raise NoSingingError(
            f"The coach could not tell most of this from speech, with only about {sung_s:.0f} "
            "seconds of held notes. Choose just the sung part, or stay longer on each vowel."
        )
    faint = cause == Source.NOISE and peak(take.samples) < _FAINT_PEAK
    raise NoSingingError(_silent(take) if faint else _CAUSES[cause])


def find_hazards(
    take: Take, frames: Frames, scene: Scene, phrases: list[Phrase], duet: Mask
) -> dict[Hazard, Mask]:
    """For each hazard in the take, which phrases it touches. `duet` has those of two voices."""
    spans = [slice(phrase.first, phrase.stop) for phrase in phrases]
    lengths = [span.stop - span.start for span in spans]
    clipped = _clipped_frames(take, frames)
    touched = {Hazard.CLIPPING: np.array([clipped[s].mean() > _CLIPPED_SHARE for s in spans])}
    for hazard, likely in ((Hazard.BACKING, scene.backing), (Hazard.CROWD, scene.crowd)):
        # The network takes a second voice for one of these.
        chances = np.array([likely[span].mean() for span in spans]) * ~duet
        throughout = np.average(chances, weights=lengths) > _TAKE_LIKELY
        touched[hazard] = (chances > _PHRASE_LIKELY) | throughout
    treble_db = mean_db(frames.level_between_db(*_TREBLE_BAND_HZ)) - mean_db(frames.level_db)
    narrow = treble_db < _NARROW_DB or ends_at_4_khz(take.samples, treble_db)
    touched[Hazard.NO_TREBLE] = np.full(len(phrases), narrow)
    notes = [note for phrase in phrases for note in phrase.notes]
    touched[Hazard.SUPPRESSION] = np.full(len(phrases), is_suppressed(frames, notes))
    touched = {hazard: widened(mask, phrases) for hazard, mask in touched.items()}
    return {hazard: mask for hazard, mask in {Hazard.DUET: duet, **touched}.items() if mask.any()}


def widened(touched: Mask, phrases: list[Phrase]) -> Mask:
    """All the phrases, if most of the singing is touched."""
    lengths_s = [phrase.duration_s for phrase in phrases]
    return touched | bool(np.average(touched, weights=lengths_s) > _MAX_HAZARD_SHARE)


def _clipped_frames(take: Take, frames: Frames) -> Mask:
    clipped = np.zeros(len(frames), bool)
    blocks = take.samples[: len(take.samples) // TAKE_HOP * TAKE_HOP].reshape(-1, TAKE_HOP)
    lead = round((take.start_s - frames.origin_s) * RATE_HZ / TAKE_HOP)
    for sign, tops in ((1, blocks.max(axis=1)), (-1, -blocks.min(axis=1))):
        loud = np.flatnonzero(tops > _LOWEST_CEILING * tops.max())
        some = loud[:: 1 + len(loud) // 4000]
        ceiling = _ceiling(sign * blocks[some].ravel()) if len(loud) else None
        if ceiling is not None:
            clipped[np.clip(np.flatnonzero(tops >= ceiling) + lead, 0, len(frames) - 1)] = True
    return clipped


def _ceiling(samples: Samples) -> float | None:
    """The level at which samples pile up, which outlives a change of volume, rate or codec."""
    at_full_scale = (samples > _FULL_SCALE).sum()
    nearly = ((samples > 0.9 * _FULL_SCALE) & (samples <= _FULL_SCALE)).sum()
    # A float file may go far over full scale unharmed.
    if (
        at_full_scale >= max(_MIN_CLIPPED_SAMPLES, nearly / 2)
        and np.median(samples[samples > _FULL_SCALE]) < 1.05
    ):
        return _FULL_SCALE
    counts, edges = np.histogram(samples, 30, (_LOWEST_CEILING * samples.max(), samples.max()))
    for index in range(len(counts) - 1, 7, -1):
        under = counts[index - 8 : index - 2].mean()
        # Clipped samples stay near their ceiling; a steady note has louder ones well above it.
        if counts[index + 8 :].sum() > counts[index] / 2:
            break
        if counts[index] >= max(_MIN_CLIPPED_SAMPLES, _PILE_UP * under):
            return float(edges[index - 1])
    return None
