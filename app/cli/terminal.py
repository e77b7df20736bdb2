"""Reviews and notes as text for a terminal."""

import shutil
import textwrap
import unicodedata

import typer

from benchmark_bridge.judges.control import Control
from benchmark_bridge.records import Judgement, Recording
from benchmark_bridge.scorecard import Section
from coach import Diagnosis, Grade, Region, Review
from coach.coaches.catalogue import ModelSpec
from coach.coaches.readiness import Readiness
from coach.coaches.windows import spent
from coach.listening.transcription import Transcription
from coach.notation import clock, note_name, span_label
from coach.wording.cards import heading, preferences_label
from coach.wording.grades import grade_lines, note_label
from coach.wording.second_opinion import CAVEAT
from coach.wording.warnings import HEALTH_CAUTIONS

_MAX_WIDTH = 100  # longer lines are hard to read
_MAX_NOTES = 20  # about a screen
_COLOURS = {"major": "red", "minor": "yellow", "polish": "cyan", None: None}
_MARKS = {
    "agrees": "Our measurement agrees.",
    "differs": "Our measurement differs.",
    "not_measured": "Not measured.",
}


def printable(text: str) -> str:
    """Without the control characters by which a file's name or a model could drive the terminal."""
    flat = text.replace("\n", " ")
    return "".join("?" if unicodedata.category(char) in ("Cc", "Cs") else char for char in flat)


def say(text: str, colour: str | None = None, *, bold: bool = False, indent: str = "") -> None:
    width = min(shutil.get_terminal_size().columns, _MAX_WIDTH)
    lines = textwrap.fill(printable(text), width, initial_indent=indent, subsequent_indent=indent)
    typer.secho(lines, fg=colour, bold=bold)


def print_review(review: Review, scorecard: list[Section]) -> None:
    span = review.take.span
    extent = span_label(span.start_s, span.end_s) if span else clock(review.take.duration_s)
    score = "not measured" if review.score is None else f"{review.score:.1f} / 5"
    say(f"{review.take.name} ({extent}), model {review.model}", bold=True)
    if review.melody and review.melody.same_song:
        print_grade(review.melody)
    lead = "" if review.melody and review.melody.same_song else f"Score {score}. "
    if review.verdict:
        say(review.verdict, bold=True)
    # An area that has only a next step does not need work.
    faulty = {each.category for each in review.diagnoses if each.severity != "polish"}
    needy = [each.area for each in review.top3 if each in faulty or not review.areas]
    if summary := f"{lead}Needs most work: {', '.join(needy)}." if needy else lead:
        say(summary)
    for category, area in review.areas.items():
        rating = "  -" if area.rating is None else f"{area.rating:.1f}"
        say(f"{category.area:<11}{rating}  {area.text}", indent="   ")
    if chosen := preferences_label(review):
        say(f"{chosen.capitalize()}.")
    if review.given_measurements:
        say("The model was given our measurements as well as the audio.", "yellow")
    for warning in review.warnings:
        say(f"Note: {warning}", "yellow")
    for strength in review.strengths:
        say(f"Strength: {strength.text}", "green")
    exercises = {correction.diagnosis_id: correction.text for correction in review.corrections}
    for number, diagnosis in enumerate(review.diagnoses, 1):
        _print_diagnosis(number, diagnosis, exercises.get(diagnosis.id))
    if any(diagnosis.check for diagnosis in review.diagnoses):
        print()
        say(CAVEAT)
    if review.usage:
        say(f"{spent(review.usage)}. --json includes the raw reply.")
    if not scorecard:
        print()
        say("--scorecard shows how far this coach can be trusted.")
    for section in scorecard:
        print()
        say(section.title, bold=True)
        for line in section.lines:
            others = "".join(f"; {name} {level:.1%}" for name, level in line.baselines.items())
            say(f"{line.title}: {line.shown} ({line.beside}{others})", indent="   ")
        say(" ".join(section.notes), indent="   ")
    print()
    say(" ".join(HEALTH_CAUTIONS))
    print()


def print_grade(grade: Grade) -> None:
    against = f"{grade.reference}{f' ({grade.part})' if grade.part else ''}"
    say(f"Against {against}: {'. '.join(grade_lines(grade))}.")
    off = [note for note in grade.notes if note.faults] if grade.same_song else []
    for note in off[:_MAX_NOTES]:
        say(f"{clock(note.start_s)} {note_label(note)}", indent="   ")
    if len(off) > _MAX_NOTES:
        say(f"And {len(off) - _MAX_NOTES} more, which --json lists.", indent="   ")


def print_notes(transcription: Transcription) -> None:
    say(f"{transcription.take.name}: {len(transcription.notes)} notes", bold=True)
    for note in transcription.notes:
        name = note_name(transcription.midi_number(note))
        print(f"{note.start_s:8.2f} s {note.end_s:8.2f} s  {name:<4}{note.pitch_hz:8.1f} Hz")


def _print_diagnosis(number: int, diagnosis: Diagnosis, exercise: str | None) -> None:
    def times(regions: list[Region]) -> str:
        return ", ".join(span_label(region.start_s, region.end_s) for region in regions)

    print()
    area = diagnosis.category and diagnosis.category.area
    labels = ", ".join(label.lower() for label in (area, diagnosis.severity) if label)
    say(
        f"{number}. {heading(diagnosis)} ({labels})".removesuffix(" ()"),
        _COLOURS[diagnosis.severity],
        bold=True,
    )
    lines = [diagnosis.text]
    if diagnosis.regions:
        lines.append(f"Listen: {times(diagnosis.regions)}")
    if check := diagnosis.check:
        ours = f" Our regions: {times(check.regions)}" if check.regions else ""
        lines.append(f"{_MARKS[check.mark]} {check.text}{ours}")
    lines.append(f"Try this: {exercise}" if exercise else "The model gave no exercise for this.")
    for line in lines:
        say(line, indent="   ")


def print_table(rows: list[dict[str, str]]) -> None:
    lines = [list(rows[0]), *([printable(cell) for cell in row.values()] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for first, *rest in lines:
        print(first.ljust(widths[0]), *map(str.rjust, rest, widths[1:]), sep="  ")
    print()


def print_judgement(recording: Recording, judgement: Judgement, control: Control | None) -> None:
    say(f"{recording.id}: {len(judgement.hits)} of {len(recording.issues)} hit", bold=True)
    if control:
        say(f"By category it meets {control.own_hits}. {control.sentence}")
    for issue, verdict in zip(recording.issues, judgement.diagnoses, strict=True):
        say(f"{' '.join([verdict.label, *verdict.matched])}: {issue.text}", indent="   ")
    for mark in judgement.corrections:
        say(f"Correction {mark.id}, {mark.label}: {mark.reason}", indent="   ")
    print()


def print_model(spec: ModelSpec, state: Readiness) -> None:
    say(
        f"{spec.id}: {spec.name}, {'ready' if state.ready else 'not ready'}",
        "green" if state.ready else None,
        bold=True,
    )
    if state.step:
        print(f"   {printable(state.step)}")  # unwrapped, so that a command can be copied
