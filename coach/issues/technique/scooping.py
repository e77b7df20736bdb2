"""Notes that are reached by a slide from below."""

from coach.arrays import HOP_S, n_frames
from coach.issues.definition import (
    Detector,
    Drill,
    Event,
    Issue,
    Measure,
    Said,
    Scale,
    Stretch,
)
from coach.listening.analysis import Analysis
from coach.listening.notes import Note
from coach.reference.performance import Performance

_UNDER_SEMITONES = 0.5  # nearer than this, the slide has arrived
_DEPTH_SEMITONES = (
    1.0,
    4.3,
)  # heuristic: less is the pitch settling, and more a slide between notes
_RIPPLE_SEMITONES = 0.12  # heuristic: the tracker's jitter
_JUMP_SEMITONES = 1.5  # heuristic: in one frame, a break in the track and not a slide
_WIDE_SEMITONES = 3.5  # heuristic: a deeper one may be a note of the tune
_LEGATO_MS = 270.0  # heuristic: a quicker glide up from the last note is ordinary legato
_MIN_NOTE_S = 0.25  # heuristic: a shorter note is all way in
_MIN_CORE_S = 0.08  # heuristic: the slide must land somewhere
_LEAD_IN = n_frames(0.06)  # to hear the slide's start by
_HEARD = n_frames(0.65)  # the slide and its landing, not a whole long note


def _scoop(analysis: Analysis, note: Note, before: Note | None) -> tuple[float, float, int]:
    """How long the pitch climbs, in ms; from how many semitones under; and from which frame."""
    under = note.midi - analysis.centre[before.first if before else note.first : note.stop]
    start = note.first - before.first if before else 0
    arrived = start + int((under[start:] < _UNDER_SEMITONES).argmax())
    # The climb can begin before the note does. It goes back to a trough, a plateau or a gap.
    foot = arrived
    # A slow scoop is often cut off as a short note of its own, which is never quite level.
    joined = before is not None and not before.held and note.first - before.stop <= 1
    leads_in = joined and start * HOP_S < _MIN_NOTE_S
    ripple = _UNDER_SEMITONES if leads_in else _RIPPLE_SEMITONES
    while foot > 0 and -ripple < under[foot - 1] - under[foot] < _JUMP_SEMITONES:
        if leads_in and under[foot - 1] < _UNDER_SEMITONES:
            break
        on_last_note = before is not None and before.held and foot <= start
        if on_last_note and under[foot - 1] - under[min(foot + 2, arrived)] < _RIPPLE_SEMITONES:
            break
        foot -= 1
    length_ms, depth = 1000 * HOP_S * (arrived - foot), float(under[foot : arrived + 1].max())
    from_last_note = (
        before and before.held and abs(note.midi - depth - before.midi) < _UNDER_SEMITONES
    )
    if not _DEPTH_SEMITONES[0] <= depth <= _DEPTH_SEMITONES[1] or (
        from_last_note and length_ms < _LEGATO_MS
    ):
        return 0.0, 0.0, note.first
    return length_ms, depth, note.first - start + foot


def _measure(analysis: Performance) -> Measure:
    """Milliseconds spent climbing to each held note. A scoop must outlast the 120 in which every
    note settles (Dai and Dixon)."""
    events = []
    for phrase in analysis.phrases:
        for before, note in zip((None, *phrase.notes), phrase.notes, strict=False):
            if note.core_s >= _MIN_CORE_S and note.duration_s >= _MIN_NOTE_S:
                length_ms, depth, foot = _scoop(analysis, note, before)
                first, stop = (
                    max(min(note.first - _LEAD_IN, foot), phrase.first),
                    min(note.stop, note.first + _HEARD),
                )
                wide = depth >= _WIDE_SEMITONES and not analysis.match
                facts = {"depth_cents": round(100 * depth, -1), "wide": wide}
                events.append(Event(length_ms, first, stop, note.midi, facts))
    return Measure(events)


_SLIDE = (
    "{where} starts about {depth_cents:.0f} cents low and takes {value:.0f} ms to arrive.{wide}"
)
_SLIDE_IN_PLAIN = "{On}, you start under a note and slide up to it.{wide}"
_DETECTOR = Detector(
    _measure,
    Scale("time under the note", "ms", 0, 150, 345),
    Said(
        "{some:checked notes|is|are} reached by a slide from below: {for_one}" + _SLIDE,
        _SLIDE_IN_PLAIN,
    ),
    Said("In your longest slide up to a note, " + _SLIDE, _SLIDE_IN_PLAIN),
    Stretch(
        Said(
            "You start {where} without a slide. The next step is to start it as cleanly when you "
            "sing softly.",
            "{On}, you land straight on a note, with no slide up to it. The next step is to start "
            "it as cleanly when you sing softly.",
        ),
        Drill(
            do="Hear {note} in your head, then sing it short and light on “dee”, softer each time. "
            "Then sing the phrase at {time} at that volume.",
            dose="Five short notes and three phrases, about two minutes.",
            check="the pitch line starts level on {note}, even in the softest try.",
            tones=("short", "phrase"),
        ),
    ),
    several="{some} notes are scooped.",
    by_note=True,
    clauses={"wide": " Ignore this if the tune steps up there."},
)
ISSUE = Issue(
    "Scooping",
    "Starting notes cleanly",
    [_DETECTOR],
    Drill(
        do="Hear {note} in your head, then sing it short and light on “dee”, straight on the "
        "pitch. Then sing the phrase at {time} in short, separate notes, and last join them "
        "up, keeping only the slides that you mean.",
        dose="Five short notes and three phrases, about two minutes.",
        check="the pitch line starts level on {note}, with no ramp leading up to it.",
        tones=("short", "slow phrase"),
    ),
    styles={"pop": 1.0, "classical": -0.25, "musical-theatre": 0.4},
    often_style=True,
    mend="level",
    moment="scoop",
    subject="starts of notes",
    gist="you slide into some notes from below",
    praise="you start notes without sliding",
)
