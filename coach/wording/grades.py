"""A grade and its notes in a singer's words."""

from coach.notation import number
from coach.reference.grading import was_hidden
from coach.schema import Grade, NoteResult


def grade_lines(grade: Grade) -> tuple[str, str]:
    """One scale at a time: pass or fail for an exercise, and the share of notes for a song."""
    targets = [note for note in grade.notes if note.number]
    if grade.scale == "exercise":
        verdict = f"{'Pass' if grade.passed else 'Fail'}, grade {grade.grade} of 4"
        if wrong := sum("wrong" in note.faults for note in targets):
            verb = "is" if wrong == 1 else "are"
            return verdict, f"{number(wrong).capitalize()} of {len(targets)} notes {verb} wrong"
        weaker = "pitch" if grade.pitch <= grade.rhythm else "rhythm"
        return (
            verdict,
            f"Of pitch and rhythm, {weaker} {'has more room' if grade.passed else 'cost more'}",
        )
    if not grade.same_song:
        why = (
            "Too little of the voice was heard"
            if was_hidden(grade)
            else "Too far off, or another song"
        )
        return why, "No notes are counted"
    exact = sum(not (note.faults or note.on_purpose) for note in targets)
    verb = "is" if exact == 1 else "are"
    return (
        f"{grade.notes_hit:.0%} of notes hit",
        f"{exact} of {len(targets)} {verb} in tune, on time and not cut short",
    )


def note_label(note: NoteResult) -> str:
    cents, late_ms = note.error_cents or 0, abs(note.late_ms or 0)
    words = {
        "flat": f"{-cents:.0f} cents flat",
        "sharp": f"{cents:.0f} cents sharp",
        "wrong": f"wrong, {abs(cents):.0f} cents {'over' if cents > 0 else 'under'}",
        "early": f"{late_ms:.0f} ms early",
        "late": f"{late_ms:.0f} ms late",
        "cut_short": "cut short",
        "missed": "missed",
        "extra": "not in the melody",
    }
    said = [words[each] for each in note.faults]
    said += [f"{words[each]} on purpose" for each in note.on_purpose]
    name = f"{note.name} on “{note.word}”" if note.word else note.name
    return f"{name}: {', '.join(said) or 'in tune'}"
