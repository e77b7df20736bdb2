"""The `vocal-coach` command. Heavy modules load inside each command, so `--help` is instant."""

import io
import sys
from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import typer

from app.cli.bench import bench
from app.cli.classroom import review_class
from app.cli.common import (
    BackingFile,
    BaseUrl,
    Json,
    Model,
    Part,
    Reference,
    SameKey,
    Takes,
    for_each,
    print_json,
    tell,
)
from app.cli.ear_test import ear_test
from app.cli.journal import journal
from app.cli.melody import grade, rank
from app.cli.prepare import prepare
from app.cli.retake import retake
from coach import CoachError

cli = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

Host = Annotated[
    str | None, typer.Option(help="Address to listen on: 127.0.0.1, or 0.0.0.0 for your network.")
]
Port = Annotated[
    int | None, typer.Option(min=1, max=65535, help="Default: the first free port from 8501.")
]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Do not open a browser.")]
HostCalls = Annotated[
    int,
    typer.Option(
        "--allow-host-keys",
        min=0,
        metavar="CALLS",
        help="Let visitors make this many calls in all with your keys.",
    ),
]
Booth = Annotated[bool, typer.Option("--booth", help="One large page for visitors to sing at.")]
Present = Annotated[
    bool, typer.Option("--present", help="A three-minute talk, stepped with the arrow keys.")
]
Shared = Annotated[
    bool, typer.Option("--shared", help="Everyone is a visitor, whatever the address.")
]
TrustProxy = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="A host name whose proxy lets in only you, as a tunnel can."),
]
Phone = Annotated[
    bool, typer.Option("--phone", help="Serve your network over HTTPS, with a QR code to scan.")
]
TlsFile = Annotated[
    Path | None,
    typer.Option(metavar="FILE", exists=True, dir_okay=False, help="PEM, to serve HTTPS."),
]
LOOPBACK = "127.0.0.1"
_MODEL_FACTS = {"id", "name", "route", "model", "licence", "protocol", "leaderboard", "hosted"}


@cli.callback(invoke_without_command=True)
def _default(
    context: typer.Context,
    host: Host = None,
    port: Port = None,
    no_browser: NoBrowser = False,
    host_calls: HostCalls = 0,
    booth: Booth = False,
    shared: Shared = False,
    trust_proxy: TrustProxy = None,
    tls_cert: TlsFile = None,
    tls_key: TlsFile = None,
    phone: Phone = False,
    present: Present = False,
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Measured feedback on your singing. With no command, opens the app."""
    if show_version:
        print(version("vocal-coach"))
        raise typer.Exit
    if context.invoked_subcommand is None:
        app(
            host,
            port,
            no_browser,
            host_calls,
            booth,
            shared,
            trust_proxy,
            tls_cert,
            tls_key,
            phone,
            present,
        )


@cli.command()
def app(
    host: Host = None,
    port: Port = None,
    no_browser: NoBrowser = False,
    host_calls: HostCalls = 0,
    booth: Booth = False,
    shared: Shared = False,
    trust_proxy: TrustProxy = None,
    tls_cert: TlsFile = None,
    tls_key: TlsFile = None,
    phone: Phone = False,
    present: Present = False,
) -> None:
    """Open the app."""
    from app.server.start import serve

    if (tls_cert is None) != (tls_key is None):
        raise CoachError("HTTPS needs both --tls-cert and --tls-key.")
    tls = (tls_cert, tls_key) if tls_cert and tls_key else None
    serve(
        host or ("0.0.0.0" if phone else LOOPBACK),
        port,
        open_browser=not no_browser,
        host_calls=host_calls,
        booth=booth,
        present=present,
        shared=shared,
        trusted_proxy=trust_proxy and trust_proxy.lower(),
        tls=tls,
        for_phone=phone,
    )


@cli.command()
def review(
    takes: Takes,
    model: Model = "acoustic",
    base_url: BaseUrl = None,
    windows: Annotated[
        int, typer.Option(min=1, help="Calls to make if the take is longer than the model hears.")
    ] = 1,
    with_measurements: Annotated[
        bool,
        typer.Option("--with-measurements", help="Give a language model our measurements too."),
    ] = False,
    keep_talk: Annotated[
        bool, typer.Option("--keep-talk", help="Leave talk in, for a model and in a report.")
    ] = False,
    style: Annotated[str, typer.Option(help="none, pop, classical or musical-theatre.")] = "none",
    strictness: Annotated[str, typer.Option(help="gentle, normal or strict.")] = "normal",
    on_purpose: Annotated[
        list[str] | None,
        typer.Option(metavar="ISSUE", help="Leave out an issue, such as scooping."),
    ] = None,
    start: Annotated[str | None, typer.Option(metavar="S", help="Seconds, or m:ss.")] = None,
    end: Annotated[str | None, typer.Option(metavar="S", help="Seconds, or m:ss.")] = None,
    reference: Reference = None,
    part: Part = None,
    same_key: SameKey = False,
    lyrics: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="The lyrics: text, LRC, subtitles, sheet music.", readable=False
        ),
    ] = None,
    backing: BackingFile = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Also write a playable report.")
    ] = None,
    with_scorecard: Annotated[
        bool, typer.Option("--scorecard", help="Also show how far this coach can be trusted.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Review takes: five diagnoses, each with an exercise."""
    from app.cli.outputs import REPORT
    from app.cli.terminal import print_review
    from benchmark_bridge.scorecard import scorecard, scored_as
    from coach import pipeline
    from coach.audio.decoding import load_backing, load_take
    from coach.coaches import Options, get_coach
    from coach.coaches.catalogue import find_model
    from coach.issues.preferences import Preferences
    from coach.reference.song import Song

    start_s, end_s = _seconds(start, "--start"), _seconds(end, "--end")
    song = cache(lambda: Song.load(reference, part, same_key, lyrics))
    music = cache(lambda: load_backing(backing))

    def run(index: int, path: Path) -> Callable[[], None] | None:
        write = REPORT.writer(report, index, len(takes)) if report else None
        preferences = Preferences.named(style, strictness, on_purpose or ())
        coach = get_coach(
            model, base_url, Options(windows, with_measurements, preferences, keep_talk)
        )
        take = load_take(path, music()).span(start_s, end_s)
        result = pipeline.run(pipeline.Request(take, coach, song()), announce=tell)
        row = scored_as(find_model(model, base_url))
        if as_json:
            print_json(result.review.model_dump(mode="json"))
        else:
            print_review(result.review, scorecard(row) if with_scorecard else [])
        if write is None:
            return None
        from visualizers.playback import other_mix
        from visualizers.report import build_report
        from visualizers.view import build_tracks, build_view

        tracks = build_tracks(take, result.performance)
        view = build_view(tracks, result.review, row)
        page = build_report(take, view, other_mix(take, result.performance), keep_talk=keep_talk)
        return lambda: write(page.encode())

    for_each(takes, run, as_json=as_json)


@cli.command()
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


@cli.command()
def models(as_json: Json = False) -> None:
    """List the models, whether each is ready, and what it lacks."""
    from app.cli.terminal import print_model
    from coach.coaches import environment_key
    from coach.coaches.catalogue import all_models
    from coach.coaches.readiness import check_ready

    for spec in all_models():
        state = check_ready(spec, environment_key(spec))
        if as_json:
            facts = spec.model_dump(include=_MODEL_FACTS)
            limit_s = spec.max_audio_s if spec.abilities.prompted else None
            print_json(
                facts | {"max_audio_s": limit_s, "ready": state.ready, "lacks": state.step or None}
            )
        else:
            print_model(spec, state)


cli.command()(grade)
cli.command()(rank)
cli.command()(retake)
cli.command()(journal)
cli.command("class")(review_class)
cli.command()(ear_test)
cli.add_typer(bench, name="bench")
cli.command()(prepare)


def _seconds(text: str | None, option: str) -> float | None:
    from coach.notation import parse_clock

    try:
        return None if text is None else parse_clock(text)
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint=option) from None


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # an old Windows code page has no ♯
    try:
        cli(prog_name="vocal-coach")
    except CoachError as error:
        tell(str(error))
        sys.exit(1)
