"""A submission file: a line of metadata, then an answer a line. It is also what a run resumes."""

from dataclasses import dataclass, field
from datetime import date
from pathlib import Path, PurePath

from benchmark_bridge.listen.contestant import LetterContestant, letter_of
from benchmark_bridge.listen.items import Item, ItemSet
from benchmark_bridge.own_results import scored_as
from benchmark_bridge.runs.folder import Outcome, append, changed_settings, read_log
from benchmark_bridge.tables import Row, numbered_rows, to_lines
from coach.errors import CoachError
from coach.storage import write_whole

_OURS = "vocal_coach"  # in the metadata, where the benchmark's scorer ignores it
_REQUIRED = ("model", "version", "readout", "used_training_split", "date")


@dataclass
class Submission:
    meta: Row = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)  # as given, so not always a letter
    faults: list[str] = field(default_factory=list)  # for which the benchmark's scorer fails it

    @property
    def scored_as(self) -> str | None:
        """Whose scorecard it belongs on, if we made it."""
        ours = self.meta.get(_OURS)
        return str(ours["scored_as"]) if isinstance(ours, dict) and "scored_as" in ours else None


def read_submission(path: Path) -> Submission:
    found, rows = Submission(), numbered_rows(path)
    if not any(row and "answer" in row for _, row in rows):
        raise CoachError(f"{path} holds no answers.")
    for number, row in rows:
        if row is None:
            found.faults.append(f"line {number} is not a JSON object")
        elif "meta" in row:
            found.meta = row["meta"] if isinstance(row["meta"], dict) else {}
        elif row.get("item_id") is None:
            found.faults.append(f"line {number} has no item_id")
        elif (name := str(row["item_id"])) in found.answers:
            found.faults.append(f"line {number} repeats an item, whose first answer counts")
        else:
            found.answers[name] = str(row.get("answer")).strip().upper()
    if lacking := [name for name in _REQUIRED if name not in found.meta]:
        found.faults.insert(0, f"its metadata lack {', '.join(lacking)}")
    elif found.meta["readout"] not in ("logprob", "generated"):
        found.faults.insert(0, "its readout is neither logprob nor generated")
    return found


class Writer:
    """Adds each answer as it arrives. A call that failed gave no answer, and is made again."""

    def __init__(self, path: Path, contestant: LetterContestant, items: ItemSet) -> None:
        self.path, self.replies = path, path.with_name(f"{path.stem}.replies.jsonl")
        spec, self._items = contestant.spec, items
        self._settings = contestant.settings() | {"items": items.sha256}
        self._meta = {
            "model": PurePath(spec.name).name if Path(spec.name).is_dir() else spec.name,
            "version": PurePath(spec.model).name if Path(spec.model).is_dir() else spec.model,
            "readout": "generated",
            "used_training_split": "none",
            "date": date.today().isoformat(),
            _OURS: {"scored_as": scored_as(spec), "settings": self._settings},
        }

    def _answered(self) -> list[str]:
        """In the file's order. Refuses a file that is not this same run."""
        if not self.path.exists() or not self.path.read_bytes().strip():
            return []
        try:
            first, *rows = read_log(self.path)
            old = dict(first["meta"][_OURS]["settings"])
            answered = [str(row["item_id"]) for row in rows]
        except (LookupError, TypeError, ValueError):
            raise CoachError(
                f"{self.path} was not written by `bench listen run`. Choose another --out."
            ) from None
        changed = changed_settings(old, self._settings)
        if answered and changed:
            raise CoachError(
                f"{self.path} holds {len(answered)} answers made under other settings "
                f"({', '.join(changed).replace('_', ' ')}). Restore them, or choose another --out."
            )
        return answered

    def todo(self) -> list[Item]:
        """From after the last answer, so that items which always fail hold no others up."""
        answered, names = self._answered(), list(self._items.items)
        after = names.index(answered[-1]) + 1 if answered and answered[-1] in names else 0
        done = set(answered)
        return [self._items.items[n] for n in names[after:] + names[:after] if n not in done]

    def begin(self) -> None:
        if not self._answered():
            write_whole(self.path, to_lines([{"meta": self._meta}]))

    def add(self, item: Item, outcome: Outcome) -> None:
        if not outcome.error:
            append(self.path, {"item_id": item.id, "answer": letter_of(outcome.response_text)})
        append(self.replies, {"item_id": item.id} | outcome.model_dump())
