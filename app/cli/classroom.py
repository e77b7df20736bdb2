"""`vocal-coach class`."""

from concurrent.futures import as_completed
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.common import (
    BackingFile,
    Json,
    Part,
    Reference,
    SameKey,
    SongFile,
    Strictness,
    Style,
    print_json,
    progress_bar,
    tell,
)

if TYPE_CHECKING:
    from app.jobs.class_reviews import Scheme
    from coach.practice.classroom.out_folder import OutFolder
    from coach.practice.classroom.table import Row


def review_class(
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="The students' takes.", readable=False)
    ],
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Where the pages and class.csv go.", readable=False)
    ],
    song: SongFile = None,
    reference: Reference = None,
    part: Part = None,
    same_key: SameKey = False,
    lyrics: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The lyrics.", readable=False)
    ] = None,
    backing: BackingFile = None,
    style: Style = "none",
    strictness: Strictness = "normal",
    as_json: Json = False,
) -> None:
    """Review a folder of takes: a playable page for each student, and class.csv."""
    from app.jobs.class_reviews import Scheme
    from coach.audio.kept_music import to_kept_flac
    from coach.issues.preferences import Preferences
    from coach.practice.classroom.folder import files_in
    from coach.practice.classroom.names import guessed_names
    from coach.practice.classroom.out_folder import OutFolder, outputs_in
    from coach.practice.classroom.table import Row, spreadsheet
    from coach.reference.reading import read_file
    from coach.reference.sources import load_sources

    preferences = Preferences.named(style, strictness, ())
    given = [Path(each) for each in (song, reference, lyrics, backing) if each]
    files = files_in(folder, [*given, *outputs_in(out)])
    sung, music = load_sources(
        song=song, reference=reference, part=part, same_key=same_key, lyrics=lyrics, backing=backing
    )
    kept = read_file(backing, "backing") if backing else to_kept_flac(music) if music else b""
    title = sung.melody.name if sung.melody else ""
    if Path(reference or song or "").is_file():
        title = Path(title).stem
    folder_out = OutFolder(out, files, guessed_names(list(files), title))
    rows = [Row(name, file) for name, file in zip(folder_out.names, files, strict=True)]
    try:
        rows, pages = _review(Scheme(sung, preferences, kept), rows, [*files.values()], folder_out)
        sheet = folder_out.finish(spreadsheet(rows, pages))
    finally:
        for remark in folder_out.remarks:
            tell(remark)
    (_print_json if as_json else _print_table)(rows)
    n_pages = sum(map(bool, pages))
    tell(f"Wrote {n_pages} of {len(rows)} pages, and {sheet}, in {out}")
    if n_pages < len(rows):
        raise typer.Exit(1)


def _review(
    scheme: "Scheme", rows: list["Row"], files: list[Path], out: "OutFolder"
) -> tuple[list["Row"], list[str]]:
    """With the name of each row's page, if it has one."""
    from app.jobs.class_reviews import WORKERS
    from app.jobs.work import LYRICS_WORKERS
    from coach.practice.classroom.folder import load_file

    pages = [""] * len(rows)

    def save(index: int, made: tuple["Row", str]) -> None:
        pages[index] = out.write_page(index, made[1].encode())
        rows[index] = made[0]

    works = [
        scheme.start(
            partial(partial, scheme.page, partial(load_file, file), row), partial(save, index)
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
    rows = [replace(row, error=work.error or "") for row, work in zip(rows, works, strict=True)]
    return rows, pages


def _print_json(rows: list["Row"]) -> None:
    for row in rows:
        failure = {"take": {"name": row.file}, "error": row.error}
        print_json(row.review.model_dump(mode="json") if row.review else failure)


def _print_table(rows: list["Row"]) -> None:
    from app.cli.terminal import say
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
