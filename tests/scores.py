"""Builders for MusicXML and MIDI files, and for a line that sings given notes."""

import io
import struct
import zipfile

from coach.reference.choice import best_match
from coach.reference.grading import grade
from coach.reference.melody import Target
from coach.reference.reading import read_melody
from coach.reference.tracks import drawn

DIVISIONS = 12
OPEN = '<barline location="left"><repeat direction="forward"/></barline>'
CLOSE = '<barline location="right"><repeat direction="backward"/></barline>'


def note(midi, beats=1, more="", first="", voice=1, staff=1, word=None):
    """A rest for None, and a chord for a tuple. A grace note has no `beats`."""
    if isinstance(midi, tuple):
        rest = (note(each, beats, more, "<chord/>", voice, staff) for each in midi[1:])
        return note(midi[0], beats, more, first, voice, staff, word) + "".join(rest)
    pitch = "<rest/>"
    if midi is not None:
        step = "CCDDEFFGGAAB"[midi % 12]
        pitch = (
            f"<pitch><step>{step}</step><alter>{int(midi % 12 in (1, 3, 6, 8, 10))}</alter>"
            f"<octave>{midi // 12 - 1}</octave></pitch>"
        )
    length = f"<duration>{round(beats * DIVISIONS)}</duration>" * bool(beats)
    words = "".join(lyric(text, n) for n, text in enumerate((word or "").split("|"), 1) if text)
    return f"<note>{first}{pitch}{length}<voice>{voice}</voice><staff>{staff}</staff>{more}{words}</note>"  # noqa: E501


def lyric(text, verse):
    kind = "begin" if text.endswith("-") else "single"
    return f'<lyric number="{verse}"><syllabic>{kind}</syllabic><text>{text.rstrip("-")}</text></lyric>'  # noqa: E501


def notes(pitches, beats=1, **options):
    return "".join(note(each, beats, **options) for each in pitches)


def back(beats):
    return f"<backup><duration>{beats * DIVISIONS}</duration></backup>"


def sign(shown="", **played):
    """`shown` is words, or a tag such as <segno/>."""
    shown = shown if shown.startswith("<") else f"<words>{shown}</words>"
    sound = " ".join(f'{key}="{value}"' for key, value in played.items())
    return f"<direction><direction-type>{shown}</direction-type><sound {sound}/></direction>"


def ending(numbers, bar, repeat=False):
    edge = '<barline location="{}"><ending number="{}" type="{}"/></barline>'.format
    return edge("left", numbers, "start") + bar + edge("right", numbers, "stop") + CLOSE * repeat


def score(bars=None, **parts):
    """At a beat a second."""
    parts = parts or {"Voice": bars}
    opening = f'<attributes><divisions>{DIVISIONS}</divisions></attributes><sound tempo="60"/>'
    names = "".join(
        f'<score-part id="P{n}"><part-name>{name}</part-name></score-part>'
        for n, name in enumerate(parts)
    )
    body = "".join(
        f'<part id="P{n}">'
        + "".join(
            f'<measure number="{m}">{opening * (m == 1)}{bar}</measure>'
            for m, bar in enumerate(own, 1)
        )
        + "</part>"
        for n, own in enumerate(parts.values())
    )
    return f"<score-partwise><part-list>{names}</part-list>{body}</score-partwise>".encode()


def zipped(data):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        listed = '<container><rootfiles><rootfile full-path="s.xml"/></rootfiles></container>'
        archive.writestr("META-INF/container.xml", listed)
        archive.writestr("s.xml", data)
    return file.getvalue()


def meta(kind, text, wait=0):
    return bytes([wait, 0xFF, kind, len(text)]) + text


def keys(chords, channel=0, ticks=100, words=()):
    """Events for one note or chord after another, each with any syllable."""
    events = b""
    for n, chord in enumerate(chords):
        chord = chord if isinstance(chord, tuple) else (chord,)
        events += meta(5, words[n]) if words else b""
        events += b"".join(bytes([0, 0x90 + channel, key, 90]) for key in chord)
        events += b"".join(
            bytes([ticks * (not m), 0x80 + channel, key, 0]) for m, key in enumerate(chord)
        )
    return events


def midi(*tracks):
    """100 ticks are half a second."""
    chunks = (
        b"MTrk" + struct.pack(">I", len(each) + 4) + each + b"\0\xff\x2f\0" for each in tracks
    )
    return b"MThd" + struct.pack(">IHHH", 6, 1, len(tracks), 100) + b"".join(chunks)


def read(data, part=None):
    return read_melody(data, "tune", part)


def pitches(data, part=None):
    return [round(each.midi) for each in read(data, part).notes]


def summary(melody):
    return [(round(n.start_s, 2), round(n.end_s, 2), round(n.midi)) for n in melody.notes]


def graded(data, sung, part=None):
    """`sung` is pitches, each a beat long or with its beats."""
    targets, at_s = [], 0.0
    for pitch, beats in (each if isinstance(each, tuple) else (each, 1) for each in sung):
        targets += [Target(at_s, at_s + beats, pitch)] if pitch else []
        at_s += beats
    line = drawn(targets)
    return grade(line, best_match(line, read(data, part)))


def is_flawless(result):
    return result.same_song and not any(each.faults for each in result.notes)
