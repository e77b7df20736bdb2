"""The added song on the page and its copy in the journal, kept the same through every edit."""

from collections.abc import Callable
from contextlib import suppress

from app.state.visit import is_visitor, state
from app.widgets import song_memory
from app.widgets.music_panel import MusicChoice
from app.widgets.song_panel import SongChoice, words_of
from coach import CoachError
from coach.practice.journal.added_songs import has_music, keep_chart, keep_settings, kept_chart
from coach.practice.journal.setup import File
from coach.practice.journal.store import Journal
from coach.practice.journal.undo import Place
from coach.reference.song_chart import SongChart, read_song_chart

_MAX_UNDONE = 200  # heuristic: charts share their notes, so each costs little


def kept_place() -> Place | None:
    """None for a visitor, and once that name in the journal stands for another song or none."""
    if is_visitor() or not (music := state(MusicChoice).backing):
        return None
    place = song_memory.who_sings().singer, song_memory.who_sings().song
    with suppress(CoachError):  # the Journal page says why
        return place if has_music(Journal(), place, music.sha256) else None
    return None


def latest() -> SongChart:
    """With any edits that another window has made."""
    choice = state(SongChoice)
    assert choice.chart and choice.melody_file
    kept = kept_chart(Journal(), place) if (place := kept_place()) else None
    if kept and kept != choice.melody_file.data:
        _show(read_song_chart(kept, choice.melody_file.name))
        choice.earlier_charts = ()
    return choice.chart


def edit(change: Callable[[SongChart], SongChart], line: int = 0) -> None:
    """Undo returns to `line`."""
    choice, was = state(SongChoice), latest()
    if (chart := change(was)) != was:
        _keep(chart)
        choice.earlier_charts = (*choice.earlier_charts, (was, line))[-_MAX_UNDONE:]


def undo() -> int | None:
    """Gives the line of the edit that was taken back."""
    latest()
    if not (choice := state(SongChoice)).earlier_charts:
        return None
    chart, line = choice.earlier_charts[-1]
    _keep(chart)
    choice.earlier_charts = choice.earlier_charts[:-1]
    return line


def remember_settings() -> None:
    """So that her key, tempo and fader are there next time, though she keeps no take."""
    choice, settings = state(SongChoice), song_memory.settings_on_page()
    if (was := choice.kept_settings) and was != settings and (place := kept_place()):
        keep_settings(Journal(), place, was, settings)
    choice.kept_settings = settings


def _keep(chart: SongChart) -> None:
    if place := kept_place():
        keep_chart(Journal(), place, chart.to_bytes())
    _show(chart)


def _show(chart: SongChart) -> None:
    choice = state(SongChoice)
    choice.chart, choice.own_melody = chart, chart.melody()
    choice.melody_file = File(chart.name, chart.to_bytes())
    choice.lyrics = choice.lyrics and words_of(chart)
