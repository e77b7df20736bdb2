"""What the line-by-line player needs from the app: that line in tune, and in the reference."""

import base64
from dataclasses import dataclass

from app.jobs.music import Recording
from app.jobs.reviews import Measured, SpanReviews
from app.jobs.songs import excerpt
from app.state.visit import state
from app.widgets import song_memory, song_panel
from coach.audio.take import RATE_HZ, Take
from coach.practice.lessons.pitch_correction import MARGIN_S, mend_line
from coach.reference.performance import Performance
from coach.schema import Region
from coach.wording.lines import targets_in
from visualizers.playback import to_mp3
from visualizers.view import View


@dataclass
class _Asked:
    line: int = -1
    made_for: Measured | None = None
    clips: View | None = None


def ask(reviews: SpanReviews, line: object) -> None:
    if isinstance(line, int):
        reviews.page_states[_Asked] = _Asked(line)


def clips(reviews: SpanReviews, measured: Measured) -> View | None:
    """For the line last asked for. They are made once, however often the page is drawn."""
    asked, result = state(_Asked, reviews.page_states), measured.result
    if not 0 <= asked.line < len(result.review.phrases):
        return None
    if asked.made_for is not measured:
        line, heard = result.review.phrases[asked.line], result.performance
        own, added = song_panel.own_song(), song_memory.added_song()
        recording = added[1] if added else own.recording if own else None
        fixed = reviews.with_voice(lambda take: mend_line(take, heard, result.findings, line))
        reference = _in_reference(recording, heard, line) if recording else None
        asked.made_for = measured
        asked.clips = {
            "line": asked.line,
            "fixed": _packed(fixed),
            "reference": _packed(reference),
            "reference_s": reference.end_s - reference.start_s if reference else 0,
        }
    return asked.clips


def _in_reference(recording: Recording, heard: Performance, line: Region) -> Take | None:
    if not heard.match or not (targets := targets_in(heard, line)):
        return None
    notes = [heard.match.melody.notes[each.index or 0] for each in targets]
    start_s, end_s = min(n.start_s for n in notes), max(n.end_s for n in notes)
    _, sung = excerpt(recording, start_s - MARGIN_S, end_s + MARGIN_S)
    return Take(recording.name, sung, len(sung) / RATE_HZ)


def _packed(sound: Take | None) -> str | None:
    return base64.b64encode(to_mp3(sound)).decode() if sound else None
