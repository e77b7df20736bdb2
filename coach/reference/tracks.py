"""Pitch tracks and lists of notes, read by their headers or else by their numbers."""

import re
from dataclasses import replace

import numpy as np

from coach.arrays import HOP_S, Floats, n_frames
from coach.audio.decoding import MAX_DURATION_S
from coach.errors import CoachError
from coach.listening.notes import Note
from coach.notation import hz_to_midi, midi_to_hz
from coach.reference.melody import MAX_NOTES, Line, Target
from coach.reference.parts import top_line
from coach.reference.table import Table, read_table
from coach.reference.wrong_file import WrongFileError
from coach.textfiles import decode_text

MAX_TRACK_MB = 30  # heuristic: half an hour in fine steps
_AUDIBLE_HZ = (25.0, 4500.0)  # a little past a piano's range
_HIGHEST_MIDI = 90  # heuristic: no tune stays under this many Hz, or goes much over this note
_LONGEST_STEP_S = 0.1  # heuristic: coarser rows cannot show notes
_LONGEST_NOTE_S = 20.0  # heuristic: a column of smaller numbers holds no pitches
_CONFIDENT = 0.5  # heuristic: of the confidence that the tracker has in clear singing
_OVERTONE_SEMITONES = 14  # heuristic: no tune leaps so far and straight back
_MILLISECONDS = re.compile(r"(?<![a-z])(?:ms|msec|millisec\w*)\b")
_ONLY_TEXT = "It holds only text. If that is the song's words, give it as the lyrics."
_OTHER_NUMBERS = (
    "Its numbers are not the times and pitches of notes: those need a column of seconds, one of Hz "
    "or MIDI numbers, and each note's length."
)
# A title takes the first role that it fits.
_ROLES = {
    "confidence": r"conf|prob|periodic|salien|clarity|strength",
    "voiced": r"(?<!un)voic",
    "length": r"dur|len",
    "end": r"(?<![a-z])end|off(?:set|\b)|stop",
    "time": r"time|onset|start|begin|sec|zeit|temps|tiempo|^t\b|^t_",
    "hz": r"fr[eé][qc]|hz|f0",
    "midi": r"midi|semitone",
    "cents": r"cents?\b",
    "pitch": r"pitch|value",
    "note": r"note|key",
}


def read_track(data: bytes, name: str) -> Line:
    """Of a take. A list of notes is drawn as a line."""
    found = read_pitches(data, name)
    return found if isinstance(found, Line) else drawn(found)


def read_pitches(data: bytes, name: str) -> Line | list[Target]:
    if len(data) > MAX_TRACK_MB * 2**20:
        raise CoachError(f"{name} is larger than the limit of {MAX_TRACK_MB} MB for a pitch track.")
    if not (table := read_table(decode_text(data), name)):
        raise WrongFileError(
            f"{name} is not a pitch track: it has no rows of time,frequency.", _ONLY_TEXT
        )
    columns = np.where(np.abs(table.columns) < 1e12, table.columns, np.nan)
    roles = _titled(table) or _guessed(columns)
    unit = next((each for each in ("hz", "midi", "pitch", "note", "cents") if each in roles), None)
    if unit is None:
        raise _no_pitch(name)
    for column in (roles[each] for each in ("time", unit, "end", "length") if each in roles):
        number, line = table.unread.get(column, (table.lines[-1], ""))
        if number != table.lines[-1]:  # the last may be cut off
            raise CoachError(f"{name}, line {number}, is not a time and a pitch: {line!r}.")
    timed = ~np.isnan(columns[roles["time"]])
    values = {
        role: np.nan_to_num(columns[n][timed])
        / (1000 if _MILLISECONDS.search(table.titles[n]) else 1)
        for role, n in roles.items()
    }
    f0_hz = _in_hz(values[unit], unit) * _is_voiced(values)
    f0_hz *= (f0_hz >= _AUDIBLE_HZ[0]) & (f0_hz <= _AUDIBLE_HZ[1])
    if not f0_hz.any():
        raise _no_pitch(name)
    starts_s = values["time"]
    ends_s = values.get("end", starts_s + values.get("length", 0))
    if starts_s.min() < -1 or max(starts_s.max(), ends_s.max()) > MAX_DURATION_S:
        raise _not_seconds(name)
    if _step_s(starts_s) <= _LONGEST_STEP_S and np.median(ends_s - starts_s) < 3 * HOP_S:
        return _line(starts_s, f0_hz)
    if not {"end", "length"} & values.keys():
        raise _not_seconds(name)
    if np.count_nonzero(f0_hz) > MAX_NOTES:
        raise CoachError(f"{name} has more than the limit of {MAX_NOTES:,} notes.")
    rows = np.column_stack([starts_s, ends_s, f0_hz])[f0_hz > 0].tolist()
    return top_line([Target(a, b, round(float(hz_to_midi(hz)), 3)) for a, b, hz in rows])


def _no_pitch(name: str) -> CoachError:
    return WrongFileError(
        f"{name} has no pitch in it. It needs a column of Hz or of MIDI numbers.", _OTHER_NUMBERS
    )


def _not_seconds(name: str) -> CoachError:
    return WrongFileError(
        f"{name} does not look like a pitch track, whose first column is seconds, up to "
        f"{MAX_DURATION_S // 60} minutes, in steps of at most {_LONGEST_STEP_S} s. A list of notes "
        "needs each one's length or end.",
        _OTHER_NUMBERS,
    )


def _step_s(times_s: Floats) -> float:
    steps_s = np.diff(np.unique(times_s[~np.isnan(times_s)]))
    return float(np.median(steps_s)) if len(steps_s) else np.inf


def _titled(table: Table) -> dict[str, int] | None:
    """The column for each role, if the titles name a time and a pitch."""
    roles: dict[str, int] = {}
    for column, title in enumerate(table.titles):
        role = next((role for role, words in _ROLES.items() if re.search(words, title)), None)
        if role and not np.isnan(table.columns[column]).all():
            roles.setdefault(role, column)
    has_pitch = {"hz", "midi", "cents", "pitch", "note"} & roles.keys()
    return roles if "time" in roles and has_pitch else None


def _guessed(columns: Floats) -> dict[str, int]:
    """Time comes first. Then a pitch and a confidence; or a pitch and a length or an end."""
    time, *others = [n for n, each in enumerate(columns) if not np.isnan(each).all()][:3] or [0]
    roles, starts_s = {"time": time}, np.nan_to_num(columns[time])
    is_track = _step_s(columns[time]) <= _LONGEST_STEP_S
    for column in others:
        values = np.nan_to_num(columns[column])
        if is_track or len(others) == 1:
            sure = 0 <= values.min() <= values.max() <= 1 and np.percentile(values, 75) > 0.7
            role = "pitch" if column == others[0] else "confidence" if sure else ""
        elif np.all((values > starts_s) & (values < starts_s + _LONGEST_NOTE_S)):
            role = "end"
        else:
            role = "length" if np.median(values) < _LONGEST_NOTE_S else "pitch"
        roles.setdefault(role, column)
    return roles


def _in_hz(pitches: Floats, unit: str) -> Floats:
    given = pitches[pitches > 0]
    if unit == "cents":  # above 10 Hz, as mir_eval and CREPE count them
        return np.asarray(10 * 2 ** (np.clip(pitches, 0, 12_000) / 1200))
    if (
        unit == "hz"
        or not len(given)
        or (unit != "midi" and np.percentile(given, 95) > _HIGHEST_MIDI)
    ):
        return pitches
    return midi_to_hz(np.clip(pitches, 0, 128))


def _is_voiced(values: dict[str, Floats]) -> Floats:
    """A tracker's own decision comes before its confidence, which may be on any scale."""
    sure = values.get("voiced", values.get("confidence", np.ones(len(values["time"]))))
    if not len(sure) or {"end", "length"} & values.keys():
        return np.ones(len(sure))
    return np.asarray(sure >= _CONFIDENT * np.sort(sure)[-1 - min(len(sure) // 20, 50)], float)


def drawn(notes: list[Target]) -> Line:
    origin_s = notes[0].start_s if notes else 0.0
    centre, found = np.full(n_frames(notes[-1].end_s - origin_s) + 1 if notes else 1, np.nan), []
    for note in notes:
        first, stop = (n_frames(at_s - origin_s) for at_s in (note.start_s, note.end_s))
        centre[first:stop] = note.midi
        found += [Note(first, stop, slice(first, stop), note.midi, settled=True)] * (stop > first)
    return Line(origin_s, centre, found)


def _line(times_s: Floats, f0_hz: Floats) -> Line:
    step_s = _step_s(times_s)
    # Tony leaves unvoiced rows out, so the grid hangs on the first pitch, and a gap is silence.
    times_s, order = np.unique(times_s[f0_hz > 0], return_index=True)
    f0_hz = f0_hz[f0_hz > 0][order]
    grid_s = times_s[0] + HOP_S * np.arange(-2, round((times_s[-1] - times_s[0]) / HOP_S) + 3)
    nearest = np.rint(np.interp(grid_s, times_s, np.arange(len(times_s)))).astype(int)
    voiced = np.abs(times_s[nearest] - grid_s) <= 0.75 * step_s
    return _without_overtones(
        Line.from_f0(float(grid_s[0]), f0_hz[nearest], voiced, np.zeros(len(grid_s)))
    )


def _without_overtones(line: Line) -> Line:
    """Other trackers can follow the third harmonic, which ignoring octaves would not forgive."""
    notes = list(line.notes)
    for index, note in enumerate(notes):
        beside = [each.midi for each in notes[max(index - 1, 0) : index + 2] if each is not note]
        if beside and note.midi - max(beside) > _OVERTONE_SEMITONES:
            drop = min((12, 19.02, 24), key=lambda each: abs(note.midi - each - np.mean(beside)))
            line.centre[note.first : note.stop] -= drop
            notes[index] = replace(note, midi=note.midi - drop)
    return replace(line, notes=notes)
