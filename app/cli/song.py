"""`vocal-coach song`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.common import Json, for_each, print_json, progress_bar, tell

if TYPE_CHECKING:
    from coach.reference.released import Released


def song(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="Songs, as audio or video.", readable=False),
    ],
    lyrics: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The lyrics, best as LRC.", readable=False),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write backing.flac, voice.flac and melody.mid here."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Find a released song's melody, lines and key, and part its voice from its band."""
    from app.cli.outputs import MIDI, STEM
    from coach.audio.decoding import take_name
    from coach.audio.kept_music import to_stem_flacs
    from coach.reference.lyric_files import load_sheet
    from coach.reference.reading import read_file
    from coach.reference.released import read_released

    def run(index: int, path: Path) -> Callable[[], None]:
        kinds = {"backing.flac": STEM, "voice.flac": STEM, "melody.mid": MIDI} if out else {}
        writers = [
            kind.writer(Path(out or "", name), index, len(files)) for name, kind in kinds.items()
        ]
        sheet = load_sheet(lyrics) if lyrics else ""
        with progress_bar() as progress:
            found = read_released(read_file(path, "song"), take_name(path), sheet, progress)
        for warning in found.warnings:
            tell(f"{found.chart.name}: {warning}")
        (_print_json if as_json else _print_lines)(found)

        def save() -> None:
            stems = to_stem_flacs(found.backing, found.voice) if out else ()
            for write, content in zip(
                writers, [*stems, found.transcription().to_midi()], strict=False
            ):
                write(content)

        return save

    for_each(files, run, as_json=as_json)


def _print_json(found: "Released") -> None:
    chart, notes = (
        found.chart.model_dump(mode="json"),
        found.transcription().model_dump(mode="json"),
    )
    for note, own in zip(notes["notes"], found.chart.notes, strict=True):
        note["sure"] = own.sure
    print_json(notes | chart["music"] | {"lines": chart["lines"], "warnings": found.warnings})


def _print_lines(found: "Released") -> None:
    from app.cli.terminal import print_notes, say
    from coach.notation import clock
    from coach.wording.songs import song_summary

    print_notes(found.transcription())
    say(song_summary(found.chart), bold=True)
    for line in found.chart.lines:
        say(f"{clock(line.start_s)}-{clock(line.end_s)} {line.words}".strip(), indent="   ")
