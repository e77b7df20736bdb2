"""`vocal-coach class`."""

from concurrent.futures import as_completed
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.commands.common import (
    BackingFile,
    Json,
    Part,
    Reference,
    SameKey,
    print_json,
    progress_bar,
    tell,
)
from coach import CoachError

if TYPE_CHECKING:
    from app.marking import Scheme
    from coach.practice.classroom.table import Row

_SPREADSHEET = "class.csv"


def review_class(
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="The students' takes.", readable=False)
    ],
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Where the pages and class.csv go.", readable=False)
    ],
    reference: Reference = None,
    part: Part = None,
    same_key: SameKey = False,
    lyrics: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The words.", readable=False)
    ] = None,
    backing: BackingFile = None,
    style: Annotated[str, typer.Option(help="none, pop, classical or musical-theatre.")] = "none",
    strictness: Annotated[str, typer.Option(help="gentle, normal or strict.")] = "normal",
    as_json: Json = False,
) -> None:
    """Review a folder of takes: a playable page for each student, and class.csv."""
    from app.marking import Scheme
    from coach.audio.decoding import load_backing
    from coach.issues.preferences import Preferences
    from coach.practice.classroom.folder import files_in
    from coach.practice.classroom.names import file_stems, student_names
    from coach.practice.classroom.table import Row, spreadsheet
    from coach.reference.reading import read_file
    from coach.reference.song import Song

    preferences = Preferences.named(style, strictness, ())
    given = [Path(each) for each in (reference, lyrics, backing) if each]
    files = files_in(folder, [*given, out, out / _SPREADSHEET, *out.glob("*.html")])
    song, music = Song.load(reference, part, same_key, lyrics), b""
    if backing and load_backing(backing) is not None:
        music = read_file(backing, "backing")
    title = song.melody.name if song.melody else ""
    if song.melody and reference and Path(reference).is_file():
        title = Path(title).stem
    names = student_names(list(files), title)
    rows = [Row(name, file) for name, file in zip(names, files, strict=True)]
    pages = [out / f"{stem}.html" for stem in file_stems(names)]
    _check_writable(out)
    scheme = Scheme(song, preferences, music)
    rows = _review(scheme, rows, [*files.values()], pages)
    written = [page.name * (not row.error) for row, page in zip(rows, pages, strict=True)]
    _write(out / _SPREADSHEET, spreadsheet(rows, written))
    (_print_json if as_json else _print_table)(rows)
    n_pages = sum(map(bool, written))
    tell(f"Wrote {n_pages} of {len(rows)} pages, and {_SPREADSHEET}, in {out}")
    if n_pages < len(rows):
        raise typer.Exit(1)


def _check_writable(out: Path) -> None:
    import tempfile

    try:
        out.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=out).close()
    except OSError as error:
        raise CoachError(f"{out} cannot be used as a folder: {error.strerror}.") from None


def _write(path: Path, content: bytes) -> None:
    from coach.storage import write_whole

    try:
        write_whole(path, content)
    except OSError as error:
        raise CoachError(f"{path} could not be written: {error.strerror}.") from None


def _review(
    scheme: "Scheme", rows: list["Row"], files: list[Path], pages: list[Path]
) -> list["Row"]:
    from app.marking import WORKERS
    from app.work import LYRICS_WORKERS
    from coach.audio.decoding import load_take

    def save(index: int, made: tuple["Row", str]) -> None:
        _write(pages[index], made[1].encode())
        rows[index] = made[0]

    works = [
        scheme.start(
            partial(partial, scheme.page, partial(load_take, file), row), partial(save, index)
        )
        for index, (row, file) in enumerate(zip(list(rows), files, strict=True))
    ]
    try:
        with progress_bar() as progress:
            for count, _ in enumerate(as_completed(work.future for work in works), 1):
                progress(f"Reviewed {count} of {len(works)}", count / len(works))
    finally:  # after Ctrl+C, the pages that are written stay
        for work in reversed(works):
            work.cancel()
        WORKERS.rest()
        LYRICS_WORKERS.rest()
    for row, work in zip(rows, works, strict=True):
        if work.error:
            tell(f"{row.file}: {work.error}")
    return [replace(row, error=work.error or "") for row, work in zip(rows, works, strict=True)]


def _print_json(rows: list["Row"]) -> None:
    for row in rows:
        failure = {"take": {"name": row.file}, "error": row.error}
        print_json(row.review.model_dump(mode="json") if row.review else failure)


def _print_table(rows: list["Row"]) -> None:
    from app.terminal import say
    from coach.practice.classroom.passages import hardest
    from coach.practice.classroom.table import class_passages

    for row in (each for each in rows if each.review):
        facts = (
            "no score" if row.score is None else f"{row.score:.1f} / 5",
            "" if row.notes_hit_percent is None else f"{row.notes_hit_percent}% of notes hit",
            row.first_fix and f"first to fix: {row.first_fix.lower()}",
        )
        say(f"{row.student}: {', '.join(filter(None, facts))}. {row.problem}")
    if hard := hardest(class_passages(rows)):
        say("Passages that most of the class gets wrong", bold=True)
    elif any(row.phrases for row in rows):
        say("No passage goes wrong for most of the class.")
    for each in hard:
        say(f"{each.label}. {each.summary}", indent="  ")
