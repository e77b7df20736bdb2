"""Check the tune: a window in which to hear an added song's notes line by line, and mend them."""

import base64
from dataclasses import dataclass
from typing import Any

import streamlit as st

from app.jobs.music import Recording
from app.jobs.songs import excerpt
from app.pages.coach import song_edits
from app.state.page import page_state
from app.state.visit import state
from app.widgets import components, shapes
from app.widgets.messages import reporting
from app.widgets.song_panel import SongChoice
from coach import CoachError
from coach.audio.take import RATE_HZ, Take, peak
from coach.practice.sing_along import chart_edits as edits
from coach.practice.sing_along import instruments
from coach.reference.melody import Target
from coach.reference.song_chart import ChartNote, SongChart
from visualizers.playback import to_mp3

_MARGIN_S = 0.4  # heuristic: heard before and after a line
_BAND_LEVEL = 0.3  # heuristic: enough to know the place by
_TUNE_LEVEL = 0.35  # heuristic: of the singer's peak, at which a held tone sounds as loud


@dataclass
class _Editor:
    is_open: bool = False
    line: int = 0
    done_id: str = ""  # of the last thing that was asked, which may be asked again
    problem: str = ""


@reporting()
def open_it() -> None:
    song_edits.latest()
    vars(page_state(_Editor)).update(is_open=True, problem="")


def _close() -> None:
    page_state(_Editor).is_open = False


def show(music: Recording) -> None:
    """Only the window is drawn again after an edit, so the music is made anew once, at the end."""
    if page_state(_Editor).is_open:
        st.dialog("Check the tune", width="large", on_dismiss=_close)(_window)(music)


def _window(music: Recording) -> None:
    editor, choice = page_state(_Editor), state(SongChoice)
    if chart := choice.chart:
        editor.line = min(editor.line, len(chart.lines) - 1)
        line = edits.span_of(chart, editor.line)
        notes = [chart.notes[n] for n in edits.notes_of(chart, editor.line)]
        start_s, end_s = max(line.start_s - _MARGIN_S, 0), line.end_s + _MARGIN_S
        data = shapes.TuneData(
            line=editor.line,
            n_lines=len(chart.lines),
            start_s=start_s,
            end_s=end_s,
            words=line.words,
            why=edits.why_skipped(chart, line) or "",
            notes=[_shown(chart, note) for note in notes],
            with_singer=_with_singer(music, notes, start_s, end_s),
            can_undo=bool(choice.earlier_charts),
            done_id=editor.done_id,
            problem=editor.problem,
        )
        components.tune_editor(data, _asked)
    if st.button("Done", type="primary", on_click=_close):
        st.rerun()


def _shown(chart: SongChart, note: ChartNote) -> shapes.TuneNote:
    return shapes.TuneNote(
        start_s=note.start_s,
        end_s=note.end_s,
        midi=note.midi,
        sure=note.sure,
        skipped=bool(edits.why_skipped(chart, note)),
    )


def _with_singer(music: Recording, notes: list[ChartNote], start_s: float, end_s: float) -> str:
    band, whole = excerpt(music, start_s, end_s)
    sound = whole - (1 - _BAND_LEVEL) * band
    targets = [Target(n.start_s - start_s, n.end_s - start_s, n.midi) for n in notes]
    tune = instruments.play(targets, instruments.GUIDE, len(sound))
    sound += tune * _TUNE_LEVEL * (peak(sound) or 1) / (peak(tune) or 1)
    return base64.b64encode(to_mp3(Take("", sound, len(sound) / RATE_HZ))).decode()


def _asked(event: dict[str, Any]) -> None:
    if (editor := page_state(_Editor)).done_id == event["id"]:
        return
    editor.done_id, editor.problem, editor.line = event["id"], "", max(int(event["line"]), 0)
    try:
        if event["do"] == "undo":
            editor.line = editor.line if (line := song_edits.undo()) is None else line
        elif event["do"] != "show":
            song_edits.edit(lambda chart: _edited(chart, editor.line, event), editor.line)
    except CoachError as error:
        editor.problem = str(error)


def _edited(chart: SongChart, line: int, event: dict[str, Any]) -> SongChart:
    """A note is known by its start, which no edit changes."""
    starts_s, what = [note.start_s for note in chart.notes], event["do"]
    if line >= len(chart.lines) or ("note_s" in event and event["note_s"] not in starts_s):
        raise CoachError("The tune has changed since. Try again.")
    if what == "join":
        return edits.join_lines(chart, line)
    if what == "words":
        return edits.reword_line(chart, line, str(event["words"]))
    if what == "mark":
        return edits.mark_line(chart, line, event["why"] or None)
    note = starts_s.index(event["note_s"])
    if what == "move":
        return edits.move_note(chart, note, int(event["semitones"]))
    return (
        edits.split_line(chart, line, note) if what == "split" else edits.delete_note(chart, note)
    )
