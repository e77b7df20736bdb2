"""Whether a new export may take an old one's place."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from coach.notation import counted
from coach.practice.journal.added_songs import added_songs
from coach.practice.journal.assignments import all_assignments
from coach.practice.journal.class_export import not_here
from coach.practice.journal.entries import Damaged, Entry
from coach.practice.journal.export_format import FILES
from coach.practice.journal.export_reader import BadExportError, Unzipped, unzipped
from coach.practice.journal.practice import practised
from coach.practice.journal.store import Journal


def objection(
    journal: Journal,
    singer: str | None,
    whole: Sequence[Entry],
    damaged: Sequence[Damaged],
    path: Path,
    *,
    overwrite: bool = False,
) -> str | None:
    """To replacing `path`. `whole` and `damaged` are what `damage.check` found."""
    lessons = {e.assignment for e in whole} if singer else {e.id for e in all_assignments(journal)}
    try:
        with unzipped(path) as old:
            lost = [] if overwrite else _only_in(old, whole, damaged, lessons)
            here = {"", *added_songs(journal, singer).values()}
            if not overwrite and (gone := {s.added_from for s in old.contents().songs} - here):
                lost.append(counted(len(gone), "added song"))
            tried = {each.id for each in practised(journal, singer)[0]}
            if not overwrite and (gone := {each.id for each in old.practice()} - tried):
                lost.append(counted(len(gone), "practice record"))
            if not overwrite and (waiting := [*not_here(journal, old.contents())]):
                lost.append(counted(len(waiting), "unreviewed take"))
    except BadExportError:
        return "It is not a whole export of a journal. Name another file, or delete that one."
    if not lost:
        return None
    return (
        f"It holds what this export would lack: {', '.join(lost)}. Name another file, or bring "
        "that back with --import, or give it up with --overwrite."
    )


def _only_in(
    old: Unzipped, whole: Sequence[Entry], damaged: Sequence[Damaged], lessons: set[Any]
) -> list[str]:
    entries, broken = {each.id: each for each in whole}, {each.id for each in damaged}
    takes, notes = old.damaged_ids() - entries.keys() - broken, 0
    for stem in old.stems():
        kept = old.take(stem)[0]
        if entry := entries.get(kept.id):
            notes += bool(_words(kept.edits) - _words(entry.edits))
        elif kept.id not in broken or old.sound(stem):
            takes.add(kept.id)
    counts = {
        "take": len(takes),
        "teacher's note": notes,
        "assignment": sum(each.id not in lessons for each in old.contents().assignments),
        "music file": sum(FILES + each in old.names for each in broken),
    }
    return [counted(n, what) for what, n in counts.items() if n]


def _words(sheet: dict[str, Any]) -> set[str]:
    """Which of a teacher's own words a take has."""
    edits = sheet.get("edits")
    return {key for key in ("note", "written") if isinstance(edits, dict) and edits.get(key)}
