"""A released song on its way from a file to the journal, and the work on it after that."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import PurePath
from typing import NamedTuple

from app.jobs import work as lanes
from app.jobs.kept_takes import Opened, open_setup
from app.jobs.music import Recording, recording_of
from app.jobs.work import Lane, Work
from app.jobs.workers import Limits
from coach.audio.decoding import decode_backing
from coach.audio.kept_music import sides_between, to_kept_flac
from coach.audio.take import Samples, Take
from coach.errors import CoachError
from coach.practice.journal.added_songs import add_song, added_songs
from coach.practice.journal.setup import File, Settings, Setup
from coach.practice.journal.store import Journal
from coach.practice.sing_along.keys import suggest_key
from coach.reference.lyric_files import read_sheet
from coach.reference.lyric_sheets import timed_lines
from coach.reference.released import Step, read_released
from coach.reference.song_chart import SongChart
from coach.reference.song_lines import find_lines

_LANE = Lane(1, "Waiting for a free turn: another song is being added", "Reading the song")
_LIMITS = Limits(cpu_s=2 * 3_600, memory_mb=8_000)  # heuristic: the longest song, with Demucs
_KNOWN = "You have added this song before. Here it is, with your changes."
_NEEDS_TIMES = "Here the lyrics need their times, as an LRC file or subtitles have them."


class Added(NamedTuple):
    song: str  # its name in the journal, or empty if it is not kept
    setup: Setup
    opened: Opened
    remarks: tuple[str, ...]


def start_adding(
    data: bytes,
    name: str,
    singer: str | None,
    settings: Settings,
    range_midi: tuple[int, int] | None,
) -> Work[Added]:
    """It is kept for that singer, if there is one. A file that she has added is only opened.

    It is set to a key that suits her range, if that is known.
    """

    def do(work: Work[Added]) -> Added:
        journal, added_from = Journal(), hashlib.sha256(data).hexdigest()
        if singer and (known := _reopen(journal, singer, added_from, work)):
            return known
        job = partial(_take_apart, data, name)
        chart, music, remarks = lanes.WORKERS.run(job, _LIMITS, work.stop, step=work.advance)
        played = settings.model_copy(update={"source": "backing", "melody_is_timed": True})
        if range_midi:
            best = suggest_key(chart.melody(), *range_midi)
            played = played.model_copy(update={"semitones": best.semitones})
            remarks += (best.text,)
        setup, song = Setup(played, File(name, chart.to_bytes()), File(name, music.flac)), ""
        try:
            if singer:
                _, song = add_song(journal, singer, PurePath(name).stem, setup, added_from)
        except CoachError as error:
            remarks += (str(error),)
        return Added(song, setup, Opened(chart.melody(), None, music, chart), remarks)

    return Work(_LANE, do)


def _reopen(journal: Journal, singer: str, added_from: str, work: Work[Added]) -> Added | None:
    with suppress(CoachError):  # what is damaged is made anew, beside it
        for place, origin in added_songs(journal, singer).items():
            with suppress(CoachError):
                if origin == added_from and (setup := journal.setup(*place)):
                    opened = lanes.WORKERS.run(partial(open_setup, setup), _LIMITS, work.stop)
                    return Added(place[1], setup, opened, (_KNOWN,))
    return None


def _take_apart(data: bytes, name: str, step: Step) -> tuple[SongChart, Recording, tuple[str, ...]]:
    found = read_released(data, name, "", step)
    music = found.music
    return found.chart, recording_of(name, to_kept_flac(music), music), found.warnings


def start_wording(
    chart: SongChart, flac: bytes, lyrics: File, *, may_listen: bool
) -> Work[SongChart]:
    """Gives the chart with the lyrics' lines. Unless it `may_listen`, those need their times."""

    def do(work: Work[SongChart]) -> SongChart:
        read, limits = partial(_read, lyrics), lanes.file_limits(len(lyrics.data))
        sheet, is_timed = lanes.WORKERS.run(read, limits, work.stop)
        if not (is_timed or may_listen):
            raise CoachError(_NEEDS_TIMES)
        work.advance(stage := "Placing the words", None)
        workers = lanes.WORKERS if is_timed else lanes.LYRICS_WORKERS
        job, progress = partial(_worded, chart, flac, sheet), partial(work.advance, stage)
        return workers.run(job, lanes.LYRICS_LIMITS, work.stop, progress=progress)

    return Work(lanes.LYRICS, do)


def _read(lyrics: File) -> tuple[str, bool]:
    sheet = read_sheet(lyrics.data, lyrics.name)
    return sheet, bool(timed_lines(sheet))


def _worded(
    chart: SongChart, flac: bytes, sheet: str, progress: Callable[[float], None]
) -> SongChart:
    music = decode_backing(flac)
    whole = music.samples if music.with_guide is None else music.with_guide
    voice = Take(chart.name, whole - music.samples, chart.duration_s)
    every_note = chart.model_copy(update={"skipped": ()}).melody()
    lines, remarks = find_lines(every_note, voice, sheet, progress)
    if remarks:  # her own lines and words are better than those that rests would give
        raise CoachError(" ".join(remarks))
    return SongChart.model_validate(dict(chart) | {"lines": tuple(lines)})


def excerpt(song: Recording, start_s: float, end_s: float) -> tuple[Samples, Samples]:
    """Its band, and all of it. Only that much is decoded, so a page need not wait for a worker."""
    sides = sides_between(song.flac, start_s, end_s)
    return sides[0], sides[-1]
