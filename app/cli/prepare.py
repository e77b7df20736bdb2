"""`vocal-coach prepare`."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.bench import fetch_parts
from app.cli.bench_run import ReleaseFolder
from app.cli.common import tell
from coach import CoachError


def prepare(
    model: Annotated[
        list[str] | None, typer.Option(metavar="ID...", help="Models that the demo will use.")
    ] = None,
    more: Annotated[list[str] | None, typer.Argument(hidden=True)] = None,
    lyrics: Annotated[bool, typer.Option("--lyrics", help="Also get Whisper, for lyrics.")] = False,
    demucs: Annotated[
        bool, typer.Option("--demucs", help="Also get Demucs, for cleaner backings from songs.")
    ] = False,
    release: ReleaseFolder = None,
    all_audio: Annotated[
        bool, typer.Option("--all-audio", help="Also get every packaged benchmark recording.")
    ] = False,
) -> None:
    """Download all that a demo needs, and say whether this machine can go offline."""
    from app.cli.terminal import say
    from coach import checkpoints
    from coach.coaches import environment_key
    from coach.coaches.catalogue import find_model
    from coach.coaches.readiness import check_ready
    from coach.coaches.windows import footprint
    from coach.listening.mixes.demucs_voice import fetch_demucs
    from coach.listening.words import whisper_model

    specs = [find_model(name) for name in [*(model or []), *(more or [])]]
    if lyrics:
        specs.append(
            find_model(f"transformers:{whisper_model()}").model_copy(update={"name": "Whisper"})
        )
    ready = fetch_parts(release, all_audio)
    for spec in specs:
        try:
            if spec.hosted or spec.leaves_machine:
                raise CoachError(
                    f"It runs at {spec.provider}, so it needs the network. Save a comparison to "
                    "show it offline."
                )
            if check_ready(spec, None).downloads and not Path(spec.model).is_dir():
                tell(f"Downloading {spec.model}. {footprint(spec)}")
                checkpoints.download(spec.model)
            if not (state := check_ready(spec, environment_key(spec))).ready:
                raise CoachError(state.step)
        except CoachError as error:
            ready = False
            say(f"{spec.name}: not ready. {error}")
        else:
            say(f"{spec.name}: ready.")
    if demucs:
        try:
            fetch_demucs()
        except CoachError as error:
            ready = False
            say(f"Demucs: not ready. {error}")
        else:
            say("Demucs: ready.")
    if not ready:
        say(
            "This machine is not ready to go offline. The built-in coach works regardless.",
            bold=True,
        )
        raise typer.Exit(1)
    say("This machine is ready to go offline.", bold=True)
