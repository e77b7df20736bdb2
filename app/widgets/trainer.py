"""Practice with no hands: it plays, listens, gives its verdict and goes on."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime
from functools import partial
from typing import Any

from app.jobs.tries import get_ready, judge_try
from app.jobs.work import BRIEF, WORKERS, Work, file_limits
from app.state import clock
from app.state.inboxes import PIECE_BYTES, Inbox
from app.state.server_run import server_run
from app.state.visit import brief_state, visit
from app.widgets import components, shapes
from coach.errors import CoachError
from coach.issues.preferences import Preferences
from coach.practice.journal.tries import ExerciseTry, Try
from coach.practice.lessons.lines import Notes, words_of
from coach.practice.lessons.tasks import WARM_UP, Task
from coach.practice.lessons.turns import Turn, cue_of

_MOST_UNHEARD = 3  # heuristic: turns in a row, after which she has left
_SOFTEST = 2  # heuristic: softer music is no help
_PAUSED = "Paused, since no singing was heard."


@dataclass
class Sitting:
    subject: str = ""
    inbox: Inbox | None = None
    skipped: set[str] = field(default_factory=set)  # titles
    pressed: tuple[int, datetime] | None = None  # a line of the map, and when
    turn: Turn | None = None
    reply: shapes.TrainerReply | None = None
    n_unheard: int = 0  # in a row
    n_softer: int = 0  # as `turn_for` has it: none with headphones
    usual_db: float | None = None


@dataclass
class _Sittings:
    by_name: dict[str, Sitting] = field(default_factory=dict)


@dataclass(frozen=True)
class Training:
    """What a page gives the trainer."""

    subject: str  # a new one begins a new sitting
    next_task: Callable[[Sitting], Task | None]
    turn_for: Callable[[Task, int], Turn]  # given `Sitting.n_softer` too
    keep: Callable[[Try | ExerciseTry, bytes], None]
    preferences: Preferences
    start: str
    status: str  # beside that button
    done: str  # in its place
    keeps_sound: bool = False
    onward: tuple[str, Callable[[], None]] | None = None  # a button, for when there is no task
    tally: str = ""
    lines: Sequence[shapes.MapLine] = ()


def cues(notes: Notes) -> list[Any]:
    return [asdict(cue_of(note)) for note in notes]


def show(name: str, given: Training) -> None:
    sittings = brief_state(_Sittings).by_name
    if name not in sittings or sittings[name].subject != given.subject:
        sittings[name] = Sitting(given.subject)
    sitting = sittings[name]
    inbox = sitting.inbox = sitting.inbox or server_run().inboxes.open(visit().share)

    def answer(event: dict[str, Any]) -> None:
        """It touches no session, so a second event cannot end it half way."""
        key = str(event["id"])
        if event.get("goes_onward") and given.onward:
            given.onward[1]()
        elif not (sitting.reply and sitting.reply["id"] == key):
            reply = shapes.TrainerReply(id=key, turn=None, verdict=None, ended="")
            try:
                if "size_bytes" not in event:
                    _next(sitting, inbox, given, event, reply)
                elif wav := inbox.whole(key, event["size_bytes"]):
                    inbox.confirm()
                    _judge(sitting, given, wav, reply)
                else:
                    return
            except CoachError as error:
                reply["ended"] = str(error)
            sitting.reply = reply

    upcoming = given.next_task(Sitting(skipped=sitting.skipped & {WARM_UP.title}))
    data = shapes.TrainerData(
        subject=given.subject,
        url=inbox.path,
        piece_bytes=PIECE_BYTES,
        start=given.start if upcoming else "",
        onward=given.onward[0] if given.onward else "",
        status=given.status if upcoming else given.done,
        tally=given.tally,
        lines=list(given.lines),
        reply=sitting.reply,
    )
    components.trainer(name, data, answer)


def _next(
    sitting: Sitting,
    inbox: Inbox,
    given: Training,
    event: dict[str, Any],
    reply: shapes.TrainerReply,
) -> None:
    if event.get("is_first"):
        sitting.skipped &= {WARM_UP.title}
        sitting.pressed = sitting.usual_db = None
        sitting.n_unheard, sitting.n_softer = 0, int(bool(event.get("has_speaker")))
    if event.get("skip") and sitting.turn:
        sitting.skipped.add(sitting.turn.task.title)
        sitting.pressed = None
    if event.get("line") in range(len(given.lines)):
        sitting.skipped.add(WARM_UP.title)
        sitting.pressed = int(event["line"]), clock.now()
    sitting.turn = None
    if sitting.n_unheard >= _MOST_UNHEARD:
        reply["ended"] = _PAUSED
    elif task := given.next_task(sitting):
        turn = sitting.turn = given.turn_for(task, sitting.n_softer)
        inbox.music = turn.sound
        reply["turn"] = _shown(turn, f"{inbox.path}/music")
        if event.get("is_first"):
            Work(BRIEF, lambda own: WORKERS.run(partial(get_ready, turn), file_limits(0), own.stop))


def _shown(turn: Turn, url: str) -> shapes.TrainerTurn:
    notes: list[Any] = [asdict(cue) for cue in turn.cues]
    return shapes.TrainerTurn(
        title=turn.task.title,
        how=turn.task.how,
        words=words_of(turn.task.notes),
        music={"url": url, "notes": notes, "loop_s": None, "end_s": turn.end_s},
        notes=cues(turn.melody.notes) if turn.melody else [],
        count_s=turn.count_s,
    )


def _judge(sitting: Sitting, given: Training, wav: bytes, reply: shapes.TrainerReply) -> None:
    turn, sitting.turn = sitting.turn, None
    if not (turn and turn.melody):
        raise CoachError("Another window has gone on with this practice.")
    about = turn, clock.now(), given.preferences, sitting.usual_db
    job = partial(judge_try, wav, *about, keeps_sound=given.keeps_sound)
    verdict, flac = WORKERS.run(job, file_limits(len(wav)), threading.Event())
    sitting.turn, sitting.n_unheard = turn, 0 if verdict.record else sitting.n_unheard + 1
    if sitting.n_softer and not verdict.record:  # the speaker may have drowned her
        sitting.n_softer = _SOFTEST
    if sitting.usual_db is None:
        sitting.usual_db = verdict.level_db
    if verdict.record:
        given.keep(verdict.record, flac)
    reply["verdict"] = {
        "is_try": bool(verdict.record),
        "is_right": verdict.is_right,
        "notes": list(verdict.notes),
        "advice": verdict.advice,
    }
