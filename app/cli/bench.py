"""`vocal-coach bench`: the published table, and getting, judging and scoring the benchmark."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli import bench_run
from app.cli.bench_listen import listen
from app.cli.bench_run import ReleaseFolder
from app.cli.common import BaseUrl, Json, print_json, progress_bar, tell
from coach import CoachError

if TYPE_CHECKING:
    from benchmark_bridge.judges import Judge
    from benchmark_bridge.release import Release
    from benchmark_bridge.runs.entry import Entry

bench = typer.Typer(
    help="Work with VocalCoachBench and MusicListenBench.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

JudgeId = Annotated[
    str,
    typer.Option(
        "--judge", metavar="ID", help="offline, openai/gpt-oss-120b, or another chat model."
    ),
]
_RUN_HELP = "A run's folder, the model that it ran, or a folder of prediction files."


@bench.command()
def leaderboard(as_json: Json = False) -> None:
    """Print the published figures."""
    from app.cli.terminal import print_table, say
    from benchmark_bridge.leaderboard import CAVEATS, METRICS, percent, published
    from benchmark_bridge.scorecard import not_listening_note

    board = published()
    rows = [*board.models.values(), board.majority]
    if as_json:
        for row in rows:
            print_json(row.model_dump(exclude={"unreadable_replies"}))
        return
    numbers = {name: str(number) for number, name in enumerate(METRICS, 1)}
    print_table(
        [{"Model": r.model} | {numbers[n]: percent(r.metrics[n]) for n in METRICS} for r in rows]
    )
    for name, metric in METRICS.items():
        chance = f" Chance: {percent(metric.chance)}." if metric.chance else ""
        say(f"{numbers[name]}. {metric.title}, of {metric.out_of}. {metric.meaning}{chance}")
    print()
    for text in (*CAVEATS, not_listening_note(), board.credit):
        say(text)


@bench.command()
def fetch(
    release: ReleaseFolder = None,
    all_audio: Annotated[
        bool, typer.Option("--all-audio", help="Also get all packaged audio now, not on demand.")
    ] = False,
) -> None:
    """Download the annotations, the demo recordings, the prompts and the sentence model."""
    if not fetch_parts(release, all_audio):
        raise typer.Exit(1)


def fetch_parts(release: Path | None, all_audio: bool) -> bool:
    from app.cli.terminal import say
    from benchmark_bridge import fetch as fetching

    with progress_bar() as progress:
        parts = list(fetching.fetch(progress, release, all_audio=all_audio))
    for part in parts:
        say(f"{part.name}: {f'missing. {part.problem}' if part.problem else 'ready.'}")
    return not any(part.problem for part in parts)


bench.command()(bench_run.run)
bench.add_typer(listen, name="listen")


def _judge(name: str, base_url: str | None) -> "Judge":
    from benchmark_bridge.judges import OFFLINE
    from benchmark_bridge.judges.language import LanguageJudge, find_judge
    from benchmark_bridge.judges.offline import OfflineJudge
    from coach.coaches import environment_key

    if name != OFFLINE:
        spec = find_judge(name, base_url)
        tell(f"The judge at {spec.host} gets the claims as text, in two calls a recording.")
        return LanguageJudge(spec, environment_key(spec))
    if base_url:
        raise CoachError("The offline judge has no server. Name the server's model with --judge.")
    return OfflineJudge()


@bench.command()
def judge(
    claims: Annotated[Path, typer.Argument(metavar="CLAIMS.jsonl", readable=False)],
    release: ReleaseFolder = None,
    judge_id: JudgeId = "offline",
    base_url: BaseUrl = None,
    as_json: Json = False,
) -> None:
    """Set each row of an official claims file against the trainers' claims."""
    from contextlib import suppress
    from dataclasses import asdict

    from app.cli.terminal import print_judgement
    from benchmark_bridge.claimset import ClaimSet
    from benchmark_bridge.judges.control import not_listening
    from benchmark_bridge.library import HOW_TO_GET, open_library
    from benchmark_bridge.predictions import ID_KEYS, claims_of, id_of
    from benchmark_bridge.tables import numbered_rows

    recordings, rows = open_library(release).recordings, numbered_rows(claims)
    if not recordings:
        raise CoachError(f"The trainers' claims are not on this machine. {HOW_TO_GET}")
    if not rows:
        raise CoachError(f"{claims} holds no rows.")
    known = {name: each.id for each in recordings.values() for name in (each.audio_id, each.id)}
    chosen, seen, failed = _judge(judge_id, base_url), set(), False
    tell(chosen.caveat)
    reviews: dict[str, ClaimSet] = {}
    for _, row in rows:
        with suppress(CoachError):  # reported below, with its line
            reviews.setdefault(id_of(row or {}, "claims", known), claims_of(row or {}))
    for number, row in rows:
        try:
            if row is None:
                raise CoachError("It is not a JSON object.")
            recording = recordings[id_of(row, "claims", known)]
            if recording.id in seen:
                tell(
                    f"Line {number} repeats {recording.id}; the official toolkit would reject the "
                    "file."
                )
            seen.add(recording.id)
            result = chosen.judge(recording.issues, said := claims_of(row))
        except CoachError as error:
            failed = True
            tell(f"{claims}, line {number}: {error}")
            name = next((str(row[key]) for key in ID_KEYS["claims"] if row and key in row), None)
            if as_json:
                print_json({"recording_id": name, "take": {"name": name}, "error": str(error)})
            continue
        control = not_listening(recording, reviews | {recording.id: said}, recordings.values())
        if as_json:
            about = {
                "judge": chosen.id,
                "estimate": True,
                "unvalidated": chosen.unvalidated,
                "not_listening": asdict(control) if control else None,
            }
            print_json({"recording_id": recording.id} | asdict(result) | about)
        else:
            print_judgement(recording, result, control)
    if failed:
        raise typer.Exit(1)


def _entries(names: list[str], folder: Path | None) -> tuple[list["Entry"], "Release"]:
    from benchmark_bridge.library import open_library
    from benchmark_bridge.runs.entry import find_entry, read_entry
    from benchmark_bridge.runs.folder import RunFolder

    paths = [find_entry(name) for name in names]
    if folder is None and (run := RunFolder(paths[0])).exists:
        folder = used if (used := Path(run.manifest().release)).is_dir() else None
    release = open_library(folder).need_release()
    return [read_entry(path, release) for path in paths], release


@bench.command()
def score(
    run: Annotated[str, typer.Argument(metavar="RUN", help=_RUN_HELP)],
    other: Annotated[
        str | None, typer.Argument(metavar="[OTHER]", help="A run to compare.")
    ] = None,
    release: ReleaseFolder = None,
    judge_id: JudgeId = "offline",
    base_url: BaseUrl = None,
    as_json: Json = False,
) -> None:
    """Score a run, with intervals and baselines; or two, with their paired difference."""
    from app.cli.terminal import print_table, say
    from benchmark_bridge.runs import scoring

    entries, annotations = _entries([run, other] if other else [run], release)
    get_judge = cache(lambda: _judge(judge_id, base_url))
    with progress_bar() as progress:
        scored = [scoring.score(entry, annotations, get_judge, progress) for entry in entries]
    for entry, (result, _) in zip(entries, scored, strict=True):
        scoring.keep(result, entry)
        if as_json:
            print_json(result.model_dump(mode="json"))
            continue
        say(f"{result.model} ({entry.folder})", bold=True)
        print_table(scoring.table(result.figures))
        if result.unfamiliar:
            say(f"{scoring.UNFAMILIAR}:")
            print_table(scoring.table(result.unfamiliar))
        for note in result.notes:
            say(note)
        print()
    if other:
        figures = scoring.difference(scored[0][1], scored[1][1])
        if as_json:
            gaps = {
                name: each.model_dump(exclude={"majority", "chance"})
                for name, each in figures.items()
            }
            print_json({"first": run, "second": other, "difference": gaps})
        else:
            say(f"{run} less {other}, paired on the items that both were asked", bold=True)
            print_table([dict(list(row.items())[:4]) for row in scoring.table(figures)])


@bench.command()
def export(
    run: Annotated[str, typer.Argument(metavar="RUN", help=_RUN_HELP)],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Default: RUN/submission.")
    ] = None,
    release: ReleaseFolder = None,
    judge_id: JudgeId = "offline",
    base_url: BaseUrl = None,
    as_json: Json = False,
) -> None:
    """Write and check the official prediction files, and an unverified leaderboard row."""
    from app.cli.terminal import say
    from benchmark_bridge.runs import export as exporting
    from benchmark_bridge.runs import scoring

    (entry,), annotations = _entries([run], release)
    with progress_bar() as progress:
        tallies = scoring.tally(entry, annotations, lambda: _judge(judge_id, base_url), progress)
    out = out or entry.folder / "submission"
    problems = exporting.export(entry, scoring.summarise(tallies, annotations), annotations, out)
    if as_json:
        print_json({"folder": str(out), "problems": problems})
        return
    say(f"Wrote {out}. The files pass the toolkit's rules on ids; the CSV row is unverified.")
    say(f"The toolkit's --hf-root is {annotations.root}")
    for problem in problems:
        say(f"- {problem}")
