"""`vocal-coach review`."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Annotated

import typer

from app.cli.common import (
    BackingFile,
    BaseUrl,
    Json,
    Model,
    Part,
    Reference,
    SameKey,
    SongFile,
    Strictness,
    Style,
    Takes,
    for_each,
    print_json,
    tell,
)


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
    style: Style = "none",
    strictness: Strictness = "normal",
    on_purpose: Annotated[
        list[str] | None,
        typer.Option(metavar="ISSUE", help="Leave out an issue, such as scooping."),
    ] = None,
    start: Annotated[str | None, typer.Option(metavar="S", help="Seconds, or m:ss.")] = None,
    end: Annotated[str | None, typer.Option(metavar="S", help="Seconds, or m:ss.")] = None,
    song: SongFile = None,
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
    from coach.audio.decoding import load_take
    from coach.coaches import Options, get_coach
    from coach.coaches.catalogue import find_model
    from coach.issues.preferences import Preferences
    from coach.reference.sources import load_sources

    start_s, end_s = _seconds(start, "--start"), _seconds(end, "--end")
    sources = cache(
        lambda: load_sources(
            song=song,
            reference=reference,
            part=part,
            same_key=same_key,
            lyrics=lyrics,
            backing=backing,
        )
    )

    def run(index: int, path: Path) -> Callable[[], None] | None:
        write = REPORT.writer(report, index, len(takes)) if report else None
        preferences = Preferences.named(style, strictness, on_purpose or ())
        coach = get_coach(
            model, base_url, Options(windows, with_measurements, preferences, keep_talk)
        )
        sung, music = sources()
        take = load_take(path, music).span(start_s, end_s)
        result = pipeline.run(pipeline.Request(take, coach, sung), announce=tell)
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


def _seconds(text: str | None, option: str) -> float | None:
    from coach.notation import parse_clock

    try:
        return None if text is None else parse_clock(text)
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint=option) from None
