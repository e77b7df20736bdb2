"""What listens in the browser: the recorder, a drill with its pitch line, and the two games."""

import threading
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any

import streamlit as st

from app.jobs.measuring import Recorded, SungTo
from app.jobs.music import Prepared, read_played
from app.jobs.work import WORKERS, file_limits
from app.state.inboxes import PIECE_BYTES, Inbox
from app.state.server_run import server_run
from app.state.visit import brief_state, is_visitor, state, visit
from app.state.voice_range import VoiceRange
from app.widgets import components
from app.widgets.messages import MESSAGE, reporting
from coach.audio.take import RATE_HZ, Take
from coach.errors import CoachError, WorkerLostError
from coach.practice.sing_along.keys import MAX_SEMITONES
from coach.practice.sing_along.playback import SingAlong

Bring = Callable[[Callable[[], Take], int, str | None], None]  # as `take_panel.bring`
TAKE = "take_file"
MAX_RECORDING_S = 10 * 60  # as 16-bit WAV this is within the upload limit, even at 384 kHz
_SINGABLE_MIDI = range(24, 97)  # C1 to C7, wider than the browser's tracker
_INTERRUPTED = (
    "The microphone was interrupted, as by a call, a locked screen or a pulled plug, so the "
    "recording ends there."
)
_MUSIC_LOST = "The music that played during this recording did not arrive with it."


@dataclass
class _Inboxes:
    by_name: dict[str, Inbox] = field(default_factory=dict)


@dataclass
class _Recordings:
    count: int = 0


def _inbox(name: str, along: SingAlong | None) -> Inbox:
    inbox = brief_state(_Inboxes).by_name.setdefault(name, server_run().inboxes.open(visit().share))
    inbox.music = along.sound if along else None
    return inbox


def _music(inbox: Inbox, along: SingAlong | None) -> dict[str, Any] | None:
    if not along:
        return None
    sound_s = len(along.sound.samples) / RATE_HZ if along.sound else 0.0
    return {
        "url": f"{inbox.path}/music" if along.sound else None,
        "notes": [asdict(cue) for cue in along.notes],
        "lines": [asdict(line) for line in along.lines],
        "loop_s": along.loop_s,
        "end_s": max([sound_s, *(cue.end_s for cue in along.notes)]),
    }


def _sent_back(data: bytes, semitones: object, has_singer: bool) -> SungTo | None:
    if not (data and isinstance(semitones, int) and abs(semitones) <= MAX_SEMITONES):
        return None
    job = partial(read_played, data, semitones, has_singer)
    try:
        return WORKERS.run(job, file_limits(len(data)), threading.Event())
    except WorkerLostError:
        raise
    except CoachError:  # the take is worth having without it
        return None


def recorder(
    bring: Callable[..., None],
    key: str = TAKE,
    music: Prepared | None = None,
    *,
    timed_s: int = 0,
    max_s: int = MAX_RECORDING_S,
    subject: str = "",
) -> None:
    """A recording to `music` is on its clock, with the speaker's delay taken off. `bring` is a
    `Bring`, which is also given `sung_to`: the music that was played, which may be an earlier one.

    A timed one counts down, and then waits for the singer to finish. One that was left unsent is
    sent unasked only to a recorder of the same `key` and `subject`.
    """
    along, music_id = (music.along, str(hash(music.sung_to))) if music else (None, "")
    inbox = _inbox(key, along)

    takes_music = not timed_s  # the server allows a timed one no more bytes than its seconds fill

    @reporting()
    def arrived(event: dict[str, Any]) -> None:
        if not (sent := inbox.whole(event["id"], event["size_bytes"])):
            return
        wav, after = sent[: event["wav_bytes"]], sent[event["wav_bytes"] :]
        sung_to = music.sung_to if music and event["music_id"] == music_id else None
        if not sung_to and (semitones := event.get("music_semitones")) is not None and takes_music:
            if not after:
                return  # the page has yet to learn that its music is needed
            sung_to = _sent_back(after, semitones, bool(event.get("music_has_singer")))
        warnings = [_INTERRUPTED] * bool(event.get("interrupted"))
        warnings += [_MUSIC_LOST] * bool(event["music_id"] and not sung_to)
        made = state(_Recordings)
        name = f"Your recording {made.count + 1}" if made.count else "Your recording"
        bring(Recorded(wav, name, tuple(warnings)), len(wav), None, sung_to=sung_to)
        if not MESSAGE.is_waiting:  # or else it was turned away, and will ask again
            made.count += 1
            inbox.confirm()

    data = {
        "key": key,
        "subject": subject,
        "url": inbox.path,
        "piece_bytes": PIECE_BYTES,
        "confirmed_id": inbox.confirmed_id,
        "is_visitor": is_visitor(),
        "max_s": max_s,
        "timed_s": timed_s,
        "music": _music(inbox, along),
        "music_id": music_id,
        "music_semitones": music.sung_to.semitones if music else 0,
        "music_has_singer": bool(music and music.has_singer),
        "takes_music": takes_music,
    }
    components.listener(f"{key}_recorder", "recorder", data, arrived)


def drill(along: SingAlong) -> None:
    """Plays it and draws the singer's pitch. Nothing is recorded."""
    components.listener("live_drill", "drill", {"music": _music(_inbox("drill", along), along)})


def games() -> None:
    known = state(VoiceRange)

    def found(event: dict[str, Any]) -> None:
        low, high = event["low_midi"], event["high_midi"]
        if low in _SINGABLE_MIDI and high in _SINGABLE_MIDI and low < high:
            known.low_midi, known.high_midi = int(low), int(high)
        elif low is None:
            known.low_midi = known.high_midi = None

    with st.expander("Warm up: match a note, find my range", key="games_panel"):
        components.listener("games", "games", asdict(known), found)
