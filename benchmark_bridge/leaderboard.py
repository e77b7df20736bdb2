"""The published figures, and what each metric means in plain words."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from pydantic import BaseModel


@dataclass(frozen=True)
class Metric:
    title: str  # what a model does, in words that need no manual: "Names ..."
    meaning: str
    out_of: str
    chance: float | None = None  # given only where chance beats every model


TOP3 = "top3_macro_f1"
METRICS = {
    TOP3: Metric(
        "Names the top three problems",
        "Picks the same three of seven areas as the trainers; rare areas count alike (macro-F1).",
        "515 recordings",
        3 / 7,  # labels drawn at their true frequencies
    ),
    "segment_macro_f1": Metric(
        "Names a clip's problem, rare ones too",
        "Names a marked clip's problem, with all seven areas counting alike (macro-F1).",
        "262 clips",
    ),
    "segment_match": Metric(
        "Names a clip's problem",
        "Names a problem that both trainers heard in a clip.",
        "262 clips",
    ),
    "score_rank": Metric(
        "Scores the better take higher",
        "Gives the higher score to the take that trainers preferred; a tie is wrong.",
        "1,134 trainers' choices",
        0.5,
    ),
    "direct": Metric(
        "Picks the better of two takes",
        "Hears two takes and picks the one that trainers preferred; a coin gets half.",
        "1,134 trainers' choices",
    ),
    "dx_strict": Metric(
        "Makes a trainer's very point",
        "Finds the very problem that a trainer wrote down.",
        "6,162 diagnoses",
    ),
    "dx_hit": Metric(
        "Finds the area of a trainer's point",
        "Finds that problem, or at least its general area.",
        "6,162 diagnoses",
    ),
    "rx_valid": Metric(
        "Gives a useful exercise",
        "Gives a concrete, safe exercise for its own diagnosis, right or wrong.",
        "2,575 exercises asked for",
    ),
    "e2e": Metric(
        "Gives a useful exercise for a real problem",
        "Gives such an exercise for a problem that a trainer heard too.",
        "2,575 exercises asked for",
    ),
}
OTHER_PROMPTS = (
    "These scores came from the benchmark's prompts, not the one that Vocal Coach uses for a "
    "review."
)
CAVEATS = (
    "There is no overall rank: the nine scores measure different things.",
    OTHER_PROMPTS,
    "Always answering phonation, breath and pitch, with no audio, comes within a point of the best "
    "model on the top three problems.",
    "By our own calculation, guessing at random beats every model twice: on the top three "
    "problems, which rewards using all seven areas, and on scoring the better take higher, where "
    "models lose by giving ties. Beating the table there does not show that a system listens.",
    "Most models were asked for JSON (the authors' Main prompts). The rest were asked for prose "
    "(Simple), which another model split into claims, so the two are not quite alike.",
    "A broken, missing or failed reply counts as wrong. N/A means not evaluated, never zero.",
    "The last four scores are the verdicts of a language model (gpt-oss-120b). The first two of "
    "them do not punish a wrong diagnosis, and none shows that anyone sang better.",
)
_JOINED = "It takes one clip, so two takes were joined with a second of silence."
_HOSTED = "The provider may have changed the model since it was scored."
_NOTES = {
    "fun-audio-chat": "18 of its 567 side-by-side answers could not be read, and count as wrong.",
    "audio-flamingo-3": _JOINED,
    "music-flamingo": _JOINED,
    "covo-audio": "Asked for feedback, it said all 515 times that it could not analyse audio.",
}
RUNS_ON = {"open": "Your computer", "closed": "Maker's servers"}
ASKED_FOR = {"main": "JSON", "simple": "Prose"}


class Row(BaseModel):
    model_id: str
    model: str
    protocol: str
    access: str
    metrics: dict[str, float | None]
    unreadable_replies: int | None

    @property
    def note(self) -> str:
        unreadable = (
            f"Its feedback could not be read on {self.unreadable_replies} of 515 recordings."
        )
        parts = (
            _NOTES.get(self.model_id),
            self.unreadable_replies and unreadable,
            self.access == "closed" and _HOSTED,
        )
        return " ".join(part for part in parts if isinstance(part, str))


@dataclass(frozen=True)
class Leaderboard:
    credit: str
    models: dict[str, Row]
    majority: Row

    def place(self, model_id: str, metric: str) -> tuple[int, int] | None:
        """Its place, which ties share, and the number of models that were evaluated."""
        own = self.models[model_id].metrics[metric]
        field = [v for row in self.models.values() if (v := row.metrics[metric]) is not None]
        return None if own is None else (1 + sum(value > own for value in field), len(field))

    def finding(self, metric: str) -> tuple[str, str]:
        """A headline and a sentence, from the published figures alone."""
        scores = {r.model: v for r in self.models.values() if (v := r.metrics[metric]) is not None}
        best, no_audio = max(scores, key=scores.__getitem__), self.majority.metrics[metric]
        headline = f"The best model scores {percent(scores[best])}"
        verb, _, rest = METRICS[metric].title.partition(" ")
        asked = f"Asked to {verb.lower().removesuffix('s')} {rest}"
        if no_audio is None:
            return headline, (
                f"{asked}, the {len(scores)} models run from "
                f"{percent(min(scores.values()))} to {percent(scores[best])} ({best})."
            )
        below = sum(value < no_audio for value in scores.values())
        return f"{headline}; not listening, {percent(no_audio)}", (
            f"{asked}, {below} of the {len(scores)} models do worse than one fixed "
            "answer that hears nothing."
        )


@cache
def published() -> Leaderboard:
    data = json.loads((files(__package__) / "published.json").read_text(encoding="utf-8"))
    rows = {row["model_id"]: Row(**row) for row in data["rows"]}
    majority = rows.pop("majority")
    return Leaderboard(data["credit"], rows, majority)


def percent(value: float | None) -> str:
    return "N/A" if value is None else f"{value:.1%}"
