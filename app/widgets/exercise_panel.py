"""One finding in words, and its exercise: with tones to sing to, and with the coach listening."""

from dataclasses import dataclass, field

import streamlit as st

from app.jobs.reviews import Measured
from app.state import clock
from app.widgets import components, live, sounds, take_panel, trainer
from coach.issues.finding import Finding
from coach.practice.journal.tries import ExerciseTry, Try, day_of
from coach.practice.lessons.exercises import Voice, levels, next_level
from coach.practice.lessons.material import Material
from coach.practice.lessons.own_lines import lines_heard
from coach.practice.lessons.tasks import Task
from coach.practice.lessons.turns import turn_for
from coach.practice.sing_along.guide_tones import guide_tones, to_sing_along
from coach.wording.cards import exercise, sentence
from coach.wording.plain import plain_sentence


@dataclass
class _Tried:
    """They go with the take: only the Practice page keeps tries."""

    by_issue: dict[str, list[ExerciseTry]] = field(default_factory=dict)


def finding_text(name: str, measured: Measured, finding: Finding) -> None:
    heard = measured.result.performance
    plain = plain_sentence(finding, heard, measured.result.review.phrases)
    components.prose(name, plain or sentence(finding, heard), measured.tracks.tuning_cents)


def show(name: str, measured: Measured, finding: Finding) -> None:
    heard = measured.result.performance
    components.prose(name, exercise(finding, heard), measured.tracks.tuning_cents)
    st.caption("Synthetic tones, on your own notes")
    along = to_sing_along(guide_tones(heard, finding))
    assert along.sound
    sounds.player(along.sound)
    if finding.kind == "stretch":
        live.drill(along)
        st.caption("The coach cannot judge this exercise, so it gives no tick.")
    else:
        _listening(measured, finding)


def _listening(measured: Measured, finding: Finding) -> None:
    heard = measured.result.performance
    voice = Voice(round(heard.easy_midi), finding.range_midi)
    own = lines_heard(heard, finding.regions[0].start_s)
    tasks = levels(finding.issue, finding.detector.variant, voice, own)
    tried = take_panel.take_state(_Tried).by_issue.setdefault(finding.issue, [])

    def next_task(sitting: trainer.Sitting) -> Task | None:
        return None if sitting.skipped else next_level(tasks, tried, day_of(clock.now()))

    def keep(record: Try | ExerciseTry, _: bytes) -> None:
        assert isinstance(record, ExerciseTry)
        tried.append(record)

    given = trainer.Training(
        f"{take_panel.current().key} {finding.issue}",
        next_task,
        lambda task, _: turn_for(task, Material(), 0, voice),
        keep,
        measured.result.preferences,
        start="Sing the exercise",
        status="It plays, from a few easy notes up to your own line, and you sing it back.",
        done="That is enough of it. Sing the line again, to see if it carries over.",
    )
    trainer.show("exercise_trainer", given)
