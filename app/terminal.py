"""Reviews and notes as text for a terminal."""

import shutil
import textwrap
import unicodedata

import typer

from coach import Diagnosis, Region, Review
from coach.drills import HEALTH_CAUTIONS
from coach.models.catalogue import ModelSpec
from coach.models.plan import spent
from coach.models.readiness import Readiness
from coach.models.second_opinion import CAVEAT
from coach.notation import clock, note_name, span_label
from coach.schema import heading
from coach.transcription import Transcription

_MAX_WIDTH = 100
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


def _say(text: str, colour: str | None = None, *, bold: bool = False, indent: str = "") -> None:
    width = min(shutil.get_terminal_size().columns, _MAX_WIDTH)
    lines = textwrap.fill(printable(text), width, initial_indent=indent, subsequent_indent=indent)
    typer.secho(lines, fg=colour, bold=bold)


def print_review(review: Review) -> None:
    span = review.take.span
    extent = span_label(span.start_s, span.end_s) if span else clock(review.take.duration_s)
    score = "not measured" if review.score is None else f"{review.score:.1f} / 5"
    _say(f"{review.take.name} ({extent}), model {review.model}", bold=True)
    _say(f"Score {score}. Top areas: {', '.join(c.title() for c in review.top3) or 'none'}.")
    if review.given_measurements:
        _say("The model was given our measurements as well as the audio.", "yellow")
    for warning in review.warnings:
        _say(f"Note: {warning}", "yellow")
    for strength in review.strengths:
        _say(f"Strength: {strength.text}", "green")
    exercises = {correction.diagnosis_id: correction.text for correction in review.corrections}
    for number, diagnosis in enumerate(review.diagnoses, 1):
        _print_diagnosis(number, diagnosis, exercises.get(diagnosis.id))
    if any(diagnosis.check for diagnosis in review.diagnoses):
        print()
        _say(CAVEAT)
    if review.usage:
        _say(f"{spent(review.usage)}. --json includes the raw reply.")
    print()
    _say(" ".join(HEALTH_CAUTIONS))
    print()


def print_notes(transcription: Transcription) -> None:
    _say(f"{transcription.take.name}: {len(transcription.notes)} notes", bold=True)
    for note in transcription.notes:
        name = note_name(transcription.midi_number(note))
        print(f"{note.start_s:8.2f} s {note.end_s:8.2f} s  {name:<4}{note.pitch_hz:8.1f} Hz")


def _print_diagnosis(number: int, diagnosis: Diagnosis, exercise: str | None) -> None:
    def times(regions: list[Region]) -> str:
        return ", ".join(span_label(region.start_s, region.end_s) for region in regions)

    print()
    labels = ", ".join(label.lower() for label in (diagnosis.category, diagnosis.severity) if label)
    _say(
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
        _say(line, indent="   ")


def print_model(spec: ModelSpec, state: Readiness) -> None:
    _say(
        f"{spec.id}: {spec.name}, {'ready' if state.ready else 'not ready'}",
        "green" if state.ready else None,
        bold=True,
    )
    if state.step:
        print(f"   {printable(state.step)}")  # unwrapped, so that a command can be copied
