"""`vocal-coach rank`."""

import threading
from functools import partial

import typer

from app.cli.common import (
    BackingFile,
    BaseUrl,
    Json,
    Model,
    Part,
    Reference,
    SongFile,
    Takes,
    Yes,
    confirm_spending,
    print_json,
    progress_bar,
    report_failure,
    tell,
)
from coach import CoachError


def rank(
    takes: Takes,
    model: Model = "acoustic",
    base_url: BaseUrl = None,
    song: SongFile = None,
    reference: Reference = None,
    part: Part = None,
    backing: BackingFile = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Order takes of one song, best first, with reasons."""
    from app.cli.terminal import say
    from coach.audio.decoding import load_take
    from coach.coaches import environment_key
    from coach.coaches.catalogue import find_model
    from coach.pipeline import Request, Result, run
    from coach.practice.ranking import by_ear, by_measure
    from coach.reference.sources import load_sources

    contenders: dict[int, Result] = {}
    results: dict[int, by_measure.Placed | Exception] = {}
    try:
        spec = find_model(model, base_url)
        if (song or reference) and not spec.abilities.measures:
            raise CoachError("Only the built-in coach ranks against a melody.")
        sung, music = load_sources(song=song, reference=reference, part=part, backing=backing)
        for index, path in enumerate(takes):
            try:
                contenders[index] = run(Request(partial(load_take, path, music), song=sung))
            except Exception as error:  # the other takes must still run
                results[index] = error
        usable = list(contenders.values())
        if spec.abilities.measures:
            placed = by_measure.rank_by_measure(usable)
        elif len(usable) < by_measure.MIN_TAKES:
            raise CoachError("A language model needs two takes to compare.")
        else:
            tell(by_ear.notice(spec, [each.review.take.duration_s for each in usable]))
            if spec.hosted:
                confirm_spending(yes)
            with progress_bar() as progress:
                key, stop = environment_key(spec), threading.Event()
                placed = by_ear.rank_by_listening(usable, spec, key, stop, progress)
        results |= dict(zip(contenders, placed, strict=True))
    except CoachError as error:
        results = dict.fromkeys(range(len(takes)), error) | results
    for index, path in enumerate(takes):
        if isinstance(result := results[index], Exception):
            report_failure(path, result, as_json=as_json)
        elif as_json:
            print_json(result.model_dump(mode="json"))
    ranked = [each for each in results.values() if isinstance(each, by_measure.Placed)]
    for each in [] if as_json else sorted(ranked, key=lambda each: (each.rank, each.take.name)):
        say(f"{each.rank}. {each.take.name} ({each.standing})", bold=True)
        for text in (*each.reasons, *(f"Note: {warning}" for warning in each.warnings)):
            say(text, indent="   ")
    if len(ranked) < len(takes):
        raise typer.Exit(1)
