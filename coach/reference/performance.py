"""A take's analysis, with what its melody and lyrics reveal. This is what a detector is given."""

import weakref
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cache

import numpy as np

from coach import checkpoints
from coach.audio.take import Take
from coach.errors import CoachError
from coach.listening import words
from coach.listening.analysis import Analysis, analyse
from coach.listening.check import Hazard
from coach.listening.frames import Progress
from coach.listening.scene import Source
from coach.listening.tuning import TunedNote, Tuning
from coach.reference import lyrics
from coach.reference.choice import best_match
from coach.reference.grading import grade
from coach.reference.matching import Match, Outcome
from coach.reference.melody import Line, Melody
from coach.reference.song import NO_SONG, Song
from coach.schema import Grade, Word

NO_WHISPER = f"The lyrics were not checked, since that needs Whisper. {checkpoints.INSTALL}"
_NO_WORDS = "This sounds like humming or a vowel exercise, so the lyrics were not checked."
_TRANSLATED = (
    "The lyrics come in more than one language. Only the one that you were heard to sing was "
    "checked: “{}…”."
)
_QUOTED_WORDS = 4
OTHER_SOUND = frozenset({Hazard.BACKING, Hazard.CROWD})  # may hide the voice
_HIDDEN_S, _HIDDEN_SHARE = 10.0, 0.5  # heuristic: of singing made out, and of the take
_NOT_FOUND = (
    "Too few of the lyrics could be recognised to say which words were unclear. Check that they "
    "are this song's."
)


@dataclass(frozen=True, eq=False)
class Performance(Analysis):
    alone: Analysis  # as it was heard with no melody
    take: Callable[[], Take]  # the samples, and any backing
    song: Song
    match: Match | None = None  # None with no melody, or another song's
    grade: Grade | None = None
    words_sung: tuple[Word, ...] = ()
    remarks: tuple[str, ...] = ()

    @property
    def targets(self) -> list[Outcome]:
        return self.match.targets if self.match else []

    def voice(self) -> Take:
        """The take without the music that sounded in it; the take itself if none was taken out.

        To play a moment with the music: `take()` has it where `backing.voice` is not None. Else
        (headphones) add `backing.music_of(take())`, which is on the take's clock.
        """
        return self.backing.voice_of(self.take()) if self.backing else self.take()


def listen(
    take: Take,
    song: Song = NO_SONG,
    known: Analysis | None = None,
    reload: Callable[[], Take] | None = None,
    progress: Progress | None = None,
) -> Performance:
    """What is `known` of this take is not measured again. With `reload`, no samples are kept."""
    if isinstance(known, Performance):
        if known.song == song:
            return known
        known = known.alone
    alone, held = known or analyse(take, progress), weakref.ref(take)
    source = (lambda: held() or reload()) if reload else (lambda: take)
    facts = {field.name: getattr(alone, field.name) for field in fields(Analysis)}
    heard = Performance(**facts, alone=alone, take=source, song=song)
    if song.melody:
        heard = with_melody(heard, song.melody, same_key=song.same_key)
    text = song.lyrics.strip()
    if heard.match and song.melody and text and text == song.melody.lyrics:
        text = heard.match.melody.lyrics or text  # of the line that was sung
    return _with_lyrics(heard.voice(), heard, text) if text else heard


def line_of(analysis: Analysis) -> Line:
    return Line(analysis.frames.origin_s, analysis.centre, analysis.notes)


def is_hidden(analysis: Analysis) -> bool:
    """Music or noise leaves only scraps of the voice."""
    masked = not analysis.hazards.keys().isdisjoint(OTHER_SOUND)
    played = (each for each in analysis.stretches if each.source == Source.INSTRUMENT)
    masked |= sum(each.duration_s for each in played) > analysis.sung_s
    least_s = min(_HIDDEN_S, _HIDDEN_SHARE * (analysis.end_s - analysis.start_s))
    return masked and analysis.sung_s < least_s


def with_melody(analysis: Performance, melody: Melody, *, same_key: bool = False) -> Performance:
    """A different song is said to be so, and is then coached as if there were no melody."""
    line = line_of(analysis)
    found = best_match(line, melody, same_key=same_key)
    result = grade(line, found, same_key=same_key, hidden=is_hidden(analysis))
    analysis = replace(analysis, grade=result, remarks=(*analysis.remarks, *result.warnings))
    return replace(analysis, match=found, tuning=_tuning(found)) if found.same_song else analysis


def _tuning(found: Match) -> Tuning:
    """Each note against what was really meant, where the take alone left that to a guess."""
    aims = np.array([each.midi for each in found.targets])
    offset = float(np.angle(np.exp(2j * np.pi * aims).mean()) / (2 * np.pi))
    songs = []
    for outcomes in found.passes:
        own = [each for each in outcomes if each.note and each.note.held and each.hit]
        offsets = np.unwrap(
            [(each.midi - offset + 0.5) % 1 - 0.5 + offset for each in own], period=1
        )
        songs.append(
            tuple(
                TunedNote(
                    each.note, round(each.midi - local), each.error_cents or 0.0, 100 * float(local)
                )
                for each, local in zip(own, offsets, strict=True)
                if each.note
            )
        )
    return Tuning(tuple(songs), 100 * offset, clear=True)


def _with_lyrics(take: Take, analysis: Performance, text: str) -> Performance:
    def unchecked(why: str) -> Performance:
        return replace(analysis, remarks=(*analysis.remarks, why))

    versions = lyrics.words_by_language(text)
    if not (pieces := words.worded_pieces(analysis)):
        return unchecked(_NO_WORDS)
    if not checkpoints.is_installed():
        return unchecked(NO_WHISPER)
    try:
        source = checkpoints.local_source(words.whisper_model())
        hear = cache(lambda language: words.hear_words(take, pieces, language, source))
        written = lyrics.sung_language(versions, hear)
        heard = hear(lyrics.language_of(written))
    except CoachError as error:
        return unchecked(f"The lyrics were not checked. {error}")
    placed = lyrics.place_words(written, heard, pieces[0][0], pieces[-1][1])
    if placed and len(versions) > 1:
        chosen = _TRANSLATED.format(" ".join(written[:_QUOTED_WORDS]))
        analysis = replace(analysis, remarks=(*analysis.remarks, chosen))
    return replace(analysis, words_sung=tuple(placed.values())) if placed else unchecked(_NOT_FOUND)
