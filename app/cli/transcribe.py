"""`vocal-coach transcribe`."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Annotated

import typer

from app.cli.common import (
    BackingFile,
    Json,
    Takes,
    for_each,
    print_json,
    tell,
)


def transcribe(
    takes: Takes,
    midi: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write MIDI.")] = None,
    backing: BackingFile = None,
    as_json: Json = False,
) -> None:
    """List the pitch and the notes of takes."""
    from app.cli.outputs import MIDI
    from app.cli.terminal import print_notes
    from coach.audio.decoding import load_backing, load_take
    from coach.listening import transcription
    from coach.listening.backing import take_out
    from coach.wording.warnings import removal_warnings

    music = cache(lambda: load_backing(backing))

    def run(index: int, path: Path) -> Callable[[], None] | None:
        write = MIDI.writer(midi, index, len(takes)) if midi else None
        found = take_out(take := load_take(path, music()))
        result = transcription.transcribe(found.voice_of(take) if found else take)
        for warning in removal_warnings(found):
            tell(f"{take.name}: {warning}")
        if as_json:
            print_json(result.model_dump(mode="json"))
        else:
            print_notes(result)
        return (lambda: write(result.to_midi())) if write else None

    for_each(takes, run, as_json=as_json)
