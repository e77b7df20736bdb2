"""Reviews and notes as text for a terminal."""

import shutil
import textwrap
import unicodedata

import typer

from coach import Review
from coach.drills import HEALTH_CAUTIONS
from coach.notation import clock, note_name, span_label
from coach.schema import heading
from coach.transcription import Transcription

_MAX_WIDTH = 100
_COLOURS = {"major": "red", "minor": "yellow", "polish": "cyan"}


def printable(text: str) -> str:
    """Without the control characters by which a file's name could drive the terminal."""
    return "".join("?" if unicodedata.category(char) in ("Cc", "Cs") else char for char in text)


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
    for warning in review.warnings:
        _say(f"Note: {warning}", "yellow")
    for strength in review.strengths:
        _say(f"Strength: {strength.text}", "green")
    exercises = {correction.diagnosis_id: correction.text for correction in review.corrections}
    for number, diagnosis in enumerate(review.diagnoses, 1):
        print()
        title = (
            f"{number}. {heading(diagnosis)} ({diagnosis.category.lower()}, {diagnosis.severity})"
        )
        _say(title, _COLOURS[diagnosis.severity], bold=True)
        _say(diagnosis.text, indent="   ")
        _say(
            f"Listen: {', '.join(span_label(r.start_s, r.end_s) for r in diagnosis.regions)}",
            indent="   ",
        )
        _say(f"Try this: {exercises[diagnosis.id]}", indent="   ")
    print()
    _say(" ".join(HEALTH_CAUTIONS))
    print()


def print_notes(transcription: Transcription) -> None:
    _say(f"{transcription.take.name}: {len(transcription.notes)} notes", bold=True)
    for note in transcription.notes:
        name = note_name(transcription.midi_number(note))
        print(f"{note.start_s:8.2f} s {note.end_s:8.2f} s  {name:<4}{note.pitch_hz:8.1f} Hz")
