"""Judges an entry's claims. A paid judge's verdicts are kept, so that none is bought twice."""

import hashlib
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path

from pydantic import TypeAdapter

from benchmark_bridge.claimset import ClaimSet
from benchmark_bridge.download import Progress
from benchmark_bridge.judges import Judge
from benchmark_bridge.judges.offline import OfflineJudge
from benchmark_bridge.records import Judgement, Recording
from benchmark_bridge.runs.folder import RunFolder, append, read_log

_WORKERS = 4  # heuristic: calls at a time, under usual rate limits
_JUDGEMENT = TypeAdapter(Judgement)


def judge_all(
    judge: Judge,
    recordings: Sequence[Recording],
    said: Mapping[str, ClaimSet],
    folder: Path,
    progress: Progress,
) -> dict[str, tuple[ClaimSet, Judgement]]:
    log, lock = folder / "verdicts.jsonl", threading.Lock()
    paid = not isinstance(judge, OfflineJudge)
    kept = {row.get("key"): row.get("judgement") for row in read_log(log)} if paid else {}

    def one(recording: Recording) -> tuple[ClaimSet, Judgement]:
        claims = said.get(recording.id, ClaimSet())
        asked = [judge.id, claims.to_reply(), *(f"{c.uid} {c.text}" for c in recording.issues)]
        key = hashlib.sha256("\n".join(asked).encode()).hexdigest()
        if key in kept:
            return claims, _JUDGEMENT.validate_python(kept[key])
        judgement = judge.judge(recording.issues, claims)
        if paid:
            with lock:
                append(
                    log, {"key": key, "judgement": _JUDGEMENT.dump_python(judgement, mode="json")}
                )
        return claims, judgement

    judged = {}
    with (
        RunFolder(folder).held() if paid else nullcontext(),
        ThreadPoolExecutor(_WORKERS if paid else 1) as pool,
    ):
        for recording, result in zip(recordings, pool.map(one, recordings), strict=True):
            judged[recording.id] = result
            progress(f"Judged {len(judged)} of {len(recordings)}", len(judged) / len(recordings))
    return judged
