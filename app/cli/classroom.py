"""`vocal-coach class`."""

from collections import Counter
from collections.abc import Callable
from concurrent.futures import as_completed
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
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
from coach import CoachError

if TYPE_CHECKING:
    from app.jobs.class_reviews import Scheme
    from coach.practice.classroom.folder_class import Handed
    from coach.practice.classroom.out_folder import OutFolder
    from coach.practice.classroom.table import Row


def review_class(
    folder: Annotated[
        Path,
        typer.Argument(metavar="FOLDER", help="The takes, or a platform's zip.", readable=False),
    ],
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Where the pages and class.csv go.", readable=False)
    ],
    class_list: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Names, or a platform's spreadsheet.", readable=False),
    ] = None,
    assignment: Annotated[
        str, typer.Option(metavar="NAME", help="One of those in a download from Teams.")
    ] = "",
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
    """Review a folder or zip of takes: a playable page for each student, and class.csv."""
    from app.jobs.class_reviews import Scheme
    from coach.audio.kept_music import to_kept_flac
    from coach.issues.preferences import Preferences
    from coach.practice.classroom import folder_class
    from coach.practice.classroom.enrolling import enrolled
    from coach.practice.classroom.gathering import files_at, gather
    from coach.practice.classroom.list_files import read_list
    from coach.practice.classroom.out_folder import OutFolder, outputs_in
    from coach.practice.classroom.roll import not_handed_in
    from coach.practice.classroom.table import spreadsheet
    from coach.practice.journal.class_lists import ClassList
    from coach.practice.journal.exporting import zipped
    from coach.reference.reading import read_file
    from coach.reference.sources import load_sources

    preferences = Preferences.named(style, strictness, ())
    given = [Path(each) for each in (song, reference, lyrics, backing, class_list) if each]
    files = files_at(folder, [*given, *outputs_in(out)])
    people = read_list(read_file(class_list, "class list"), class_list.name) if class_list else []
    listed, gathered = ClassList(students=enrolled([], people)), gather(files, task=assignment)
    if gathered.tasks:
        tasks = ", ".join(gathered.tasks)
        raise CoachError(f"That holds several assignments: {tasks}. Pick one with --assignment.")
    sung, music = load_sources(
        song=song, reference=reference, part=part, same_key=same_key, lyrics=lyrics, backing=backing
    )
    kept = read_file(backing, "backing") if backing else to_kept_flac(music) if music else b""
    scheme, title = Scheme(sung, preferences, kept), sung.melody.name if sung.melody else ""
    if Path(reference or song or "").is_file():
        title = Path(title).stem
    if reference and Path(reference).is_file():
        scheme = scheme.with_melody_file(read_file(Path(reference), "melody"))
    with TemporaryDirectory() as scratch:
        takes = folder_class.handed_in(gathered, title, listed, Path(scratch))
        names, persons = [each.student for each in takes], [each.person for each in takes]
        folder_out = OutFolder(out, {each.file: each.path for each in takes}, names, persons)
        absent = not_handed_in(listed, names)
        try:
            rows, pages = _review(scheme, takes, folder_out)
            sheet = folder_out.finish(spreadsheet([*rows, *absent], pages + [""] * len(absent)))
            for platform, own in folder_class.going_back(takes, pages).items():
                back = zipped((name, (out / page).read_bytes()) for name, page in own.items())
                tell(f"Upload {folder_out.write_zip(f'for-{platform}', back)} as the feedback.")
        finally:
            for remark in (*folder_class.remarks(gathered, takes, listed), *folder_out.remarks):
                tell(remark)
    (_print_json if as_json else _print_table)(rows)
    if absent:
        tell(f"Not handed in: {', '.join(row.student for row in absent)}.")
    n_pages = sum(map(bool, pages))
    tell(f"Wrote {n_pages} of {len(rows)} pages, and {sheet}, in {out}")
    if n_pages < len(rows):
        raise typer.Exit(1)


def _review(
    scheme: "Scheme", takes: list["Handed"], out: "OutFolder"
) -> tuple[list["Row"], list[str]]:
    """With the name of each row's page, if it has one."""
    from app.jobs.class_reviews import WORKERS
    from app.jobs.work import LYRICS_WORKERS
    from coach.practice.classroom.folder import load_file
    from coach.practice.classroom.table import Row

    pages = [""] * len(takes)
    rows = [
        Row(name, each.file, is_unlisted=each.is_unlisted)
        for name, each in zip(out.names, takes, strict=True)
    ]

    def job(take: "Handed", row: Row) -> Callable[[], tuple[Row, str]]:
        if take.error:
            raise CoachError(take.error)
        return partial(scheme.page, partial(load_file, take.path), row)

    def save(index: int, made: tuple["Row", str]) -> None:
        pages[index] = out.write_page(index, made[1].encode())
        rows[index] = made[0]

    works = [
        scheme.start(partial(job, take, row), partial(save, index))
        for index, (row, take) in enumerate(zip(list(rows), takes, strict=True))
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

    n_takes = Counter(row.student for row in rows)
    for row in (each for each in rows if each.review):
        facts = (
            "no score" if row.score is None else f"{row.score:.1f} / 5",
            "" if row.notes_hit_percent is None else f"{row.notes_hit_percent}% of notes hit",
            row.first_fix and f"first to fix: {row.first_fix.lower()}",
        )
        which = f" ({row.file})" * (n_takes[row.student] > 1)
        say(f"{row.student}{which}: {', '.join(filter(None, facts))}. {row.problem}")
    if hard := hardest(class_passages(rows)):
        say("Passages that most of the class gets wrong", bold=True)
    elif any(row.phrases for row in rows):
        say("No passage goes wrong for most of the class.")
    for each in hard:
        say(f"{each.label}. {each.summary}", indent="  ")
