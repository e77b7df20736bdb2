"""The class's table and its turns at a phrase, as `app/widgets/web/class.js` draws them."""

from collections.abc import Sequence

from coach.practice.classroom.edits import Edits
from coach.practice.classroom.passages import Passage
from coach.practice.classroom.table import AREAS, Row
from coach.practice.journal.measures import SCORE
from coach.practice.journal.progress import ORDINARY
from coach.schema import Region
from visualizers.view import View


def table_view(rows: Sequence[Row]) -> View:
    return {"kind": "table", "areas": AREAS, "rows": [_row(row) for row in rows]}


def _row(row: Row) -> View:
    return {
        "take": row.entry_id,
        "student": row.student,
        "score": row.score,
        "change": row.change,
        "is_ordinary": abs(row.change or 0) <= ORDINARY[SCORE],
        "since": row.song_before,
        "marks": row.marks,
        "notes_hit": row.notes_hit_percent,
        "first_fix": row.first_fix,
        "problem": row.problem,
        "is_edited": row.edits != Edits(),
        "state": row.state,
        "would_differ": row.would_differ,
    }


def turns_view(first: str, passage: Passage, spans: Sequence[Region]) -> View:
    """The first span is the teacher's, and the others the students' in the passage's order."""
    singers = [(first, False), *((name, name in passage.wrong) for name in passage.sung)]
    turns = [
        {"name": name, "is_wrong": is_wrong, **span.model_dump()}
        for (name, is_wrong), span in zip(singers, spans, strict=True)
    ]
    return {"kind": "turns", "turns": turns}
