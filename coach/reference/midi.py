"""The lines of a MIDI or karaoke file: each track's channels, without the drums."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from itertools import accumulate, pairwise
from statistics import median

import numpy as np

from coach.errors import CoachError
from coach.reference import midi_events as events
from coach.reference.melody import Part, Target
from coach.reference.parts import MAX_PARTS, TOGETHER_S, Player, in_turn, top_line
from coach.textfiles import encoding_of

MAX_MIDI_MB = 1  # heuristic: far more than a song needs
_DRUMS = 9  # General MIDI's channel 10, counted from zero
_USUAL_TEMPO = 500_000  # microseconds a beat: the MIDI standard's default
_SINGABLE = range(24, 96)  # heuristic: games and samplers put their markers outside these keys
_STRAY_SEMITONES = 18  # heuristic: so far from a track's middle, such a key is a marker
_GAME_VOICE = re.compile(r"PART VOCALS|(?:PART )?HARM[123]")  # the other tracks are buttons
_ON_A_NOTE_S = 0.1  # heuristic: a syllable this near a note's start is sung to it
_MIN_SYLLABLES = 4  # heuristic: fewer text events are remarks
_MIN_WORDED = 0.1  # heuristic: syllables fall on any track's notes this often
_FEW_PLAYERS = 4  # heuristic: in a file with more, chords are the band's
_MAX_VOICES = 4  # a choir's
_CHOIR = re.compile(r"choir|chor[ua]|coro|voc|voi|sopr|alto|tenor|^[SATB /]+$", re.I)
_DAMAGED = "Part of {} is damaged or cut off, so its melody may stop early."

_Clock = Callable[[int], float]


def is_midi(data: bytes) -> bool:
    # Old Macs and Windows put a header of their own before a MIDI file's.
    return data.startswith(b"MThd") or b"MThd\0\0\0\x06" in data[:256]


def pitched_notes(data: bytes, name: str) -> list[Target]:
    """All that a file plays, but for its drums and a game's buttons. `read_midi` has checked it."""
    division, tracks = events.read_events(data, name)
    seconds, text = _clock(division, tracks), _decoded(tracks)
    sung = [
        t for t in tracks if any(_GAME_VOICE.fullmatch(text[r]) for _, r in t.metas[events.NAME])
    ]
    return [note for track in sung or tracks for own in _channels(track, seconds) for note in own]


def read_midi(data: bytes, name: str) -> tuple[list[Player], tuple[str, ...]]:
    """With any warning."""
    if len(data) > MAX_MIDI_MB * 2**20:
        raise CoachError(f"{name} is larger than the limit of {MAX_MIDI_MB} MB for a MIDI file.")
    division, tracks = events.read_events(data, name)
    if sum(len({note.channel for note in each.notes}) or 1 for each in tracks) > MAX_PARTS:
        raise CoachError(f"{name} has more than the limit of {MAX_PARTS} parts.")
    seconds, text = _clock(division, tracks), _decoded(tracks)
    titles = [
        next(
            (text[raw] for kind in (events.NAME, events.INSTRUMENT) for _, raw in t.metas[kind]), ""
        )
        for t in tracks
    ]
    is_game = any(map(_GAME_VOICE.fullmatch, titles))
    found = [
        (index, notes)
        for index, track in enumerate(tracks)
        if not is_game or _GAME_VOICE.fullmatch(titles[index])
        for notes in _channels(track, seconds)
    ]
    broken = any(track.broken for track in tracks)
    if broken and not found:
        raise CoachError(f"{name} is a damaged MIDI file. Export it again.")
    words = {n: own for n, own in enumerate(_syllables(tracks, seconds, text)) if own}
    players = []
    for index, notes in found:
        lines = [top_line(notes)]
        if len(found) <= _FEW_PLAYERS or _CHOIR.search(titles[index]):
            lines += _lower_lines(notes)
        sources = [words[index]] if index in words else list(words.values())[:_MAX_VOICES]
        parts = [Part("", own, polyphony=len(notes) / len(own)) for own in lines if own]
        players.append(Player(titles[index], [_worded(part, sources) for part in parts]))
    return players, (_DAMAGED.format(name),) * broken


def _clock(division: int, tracks: list[events.Track]) -> _Clock:
    """Ticks to seconds, through every change of tempo."""
    if division < 0:  # frames a second, and ticks a frame
        return lambda tick: tick / (-(division >> 8) * (division & 0xFF))
    stated = ((at, int.from_bytes(raw[:3])) for t in tracks for at, raw in t.metas[events.TEMPO])
    tempos = {0: _USUAL_TEMPO} | {at: tempo for at, tempo in stated if tempo}
    ticks = sorted(tempos)
    ticks_s = [tempos[tick] / 1e6 / division for tick in ticks]
    spans_s = ((b - a) * each_s for (a, b), each_s in zip(pairwise(ticks), ticks_s, strict=False))
    times_s = [0.0, *accumulate(spans_s)]

    def seconds(tick: int) -> float:
        last = bisect_right(ticks, tick) - 1
        return times_s[last] + (tick - ticks[last]) * ticks_s[last]

    return seconds


def _decoded(tracks: list[events.Track]) -> dict[bytes, str]:
    """MIDI names no encoding, and one syllable is too little to tell it by."""
    kinds = (events.NAME, events.INSTRUMENT, events.LYRIC, events.TEXT)
    groups = [[raw for _, raw in track.metas[kind]] for track in tracks for kind in kinds]
    encoding = encoding_of(b" ".join(b"".join(each) for each in groups).replace(b"\0", b""))
    raws = {raw for each in groups for raw in each}
    return {raw: raw.replace(b"\0", b"").decode(encoding, "replace") for raw in raws}


def _channels(track: events.Track, seconds: _Clock) -> list[list[Target]]:
    channels = defaultdict(list)
    for note in track.notes:
        channels[note.channel].append(note)
    found = []
    for own in (channels[channel] for channel in sorted(channels.keys() - {_DRUMS})):
        middle = median([note.key for note in own if note.key in _SINGABLE] or [own[0].key])
        own = [n for n in own if n.key in _SINGABLE or abs(n.key - middle) < _STRAY_SEMITONES]
        starts = [*sorted(note.start for note in own), track.last_tick]
        ends = (n.end or starts[min(bisect_right(starts, n.start), len(own))] for n in own)
        found.append(
            [Target(seconds(n.start), seconds(b), n.key) for n, b in zip(own, ends, strict=True)]
        )
    return found


def _lower_lines(notes: list[Target]) -> list[list[Target]]:
    """The voices under the top one, where several share a track."""
    chords: list[list[Target]] = []
    for note in sorted(notes, key=lambda each: each.start_s):
        if not chords or note.start_s - chords[-1][0].start_s >= TOGETHER_S:
            chords.append([])
        chords[-1].append(note)
    moments, held = [], list[Target]()
    for chord in chords:
        middle_s = min((note.start_s + note.end_s) / 2 for note in chord)
        held = [note for note in held if note.end_s > middle_s][: 2 * _MAX_VOICES] + chord
        held.sort(key=lambda note: -note.midi)
        moments.append((chord[0].start_s, held))
    depth = min(int(np.percentile([len(each) for _, each in moments] or [0], 75)), _MAX_VOICES)
    lines = []
    for rank in [*range(1, depth - 1), -1] if depth > 1 else []:
        own = ((at_s, each[min(rank, len(each) - 1)]) for at_s, each in moments)
        lines.append(in_turn([note for at_s, note in own if note.start_s >= at_s]))
    return lines


def _syllables(
    tracks: list[events.Track], seconds: _Clock, text: dict[bytes, str]
) -> list[list[tuple[float, str]]]:
    """Each track's, from lyric events or, as in a .kar file, from text events."""

    def of(track: events.Track, kind: int) -> list[tuple[float, str]]:
        said = [(seconds(tick), text[raw]) for tick, raw in track.metas[kind]]
        # Headings, chord names and stage directions are not sung.
        return [(at_s, each) for at_s, each in said if each[:1] not in ("", *"@%[{$")]

    found = [of(track, events.LYRIC) for track in tracks]
    if sum(map(len, found)) < _MIN_SYLLABLES:
        texts = [of(track, events.TEXT) for track in tracks]
        found = [
            each if len({at_s for at_s, _ in each}) >= _MIN_SYLLABLES else lyric
            for each, lyric in zip(texts, found, strict=True)
        ]
    return [_spaced(each) for each in found]


def _spaced(said: list[tuple[float, str]]) -> list[tuple[float, str]]:
    """Files mark a word's end by a space before or after it, or else its middle by a hyphen."""
    marks_ends = any(each != each.strip() for _, each in said if each.strip(" -"))
    spaced: list[tuple[float, str]] = []
    for at_s, each in said:
        each = re.sub(r"[#^*+$]+(?= *$)", "", re.sub(r"[/\\<\r]", "\n", each))  # games' marks
        word = each.strip()
        if spaced and each[:1].isspace():
            spaced[-1] = spaced[-1][0], spaced[-1][1].rstrip(" ") + each[0]
        if word.strip("-_="):
            after = each[len(each.rstrip()) :] or " " * (not marks_ends)
            spaced.append((at_s, word.strip("-=") + after * (word[-1] not in "-=")))
    return spaced


def _worded(part: Part, sources: list[list[tuple[float, str]]]) -> Part:
    """With the words that fall best on its notes."""
    starts_s, best = [note.start_s for note in part.notes], part
    for said in sources:
        syllables: dict[int, str] = defaultdict(str)
        for at_s, syllable in said:
            at = bisect_left(starts_s, at_s - _ON_A_NOTE_S)
            if at < len(starts_s) and starts_s[at] <= at_s + _ON_A_NOTE_S:
                syllables[at] += syllable
        # A melisma leaves notes without a syllable; no tune leaves syllables without a note.
        worded = (len(syllables) / len(said)) ** 2 * (len(syllables) / len(starts_s)) ** 0.5
        lyrics = "".join(syllable for _, syllable in said).strip()
        if worded > max(best.worded, _MIN_WORDED):
            notes = [replace(n, syllable=syllables[at]) for at, n in enumerate(part.notes)]
            best = replace(part, notes=notes, lyrics=lyrics, worded=worded)
        elif not best.lyrics:
            best = replace(part, lyrics=lyrics)
    return best
