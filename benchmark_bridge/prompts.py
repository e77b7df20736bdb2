"""The official prompts. They are the authors', so we ship only their hashes."""

import hashlib
from pathlib import Path

from benchmark_bridge.download import PROMPTS_COMMIT, Progress, download, github_url
from benchmark_bridge.tables import read_text
from coach.storage import cache_folder

# From the toolkit's manifest, of each text without the white space round it.
SHA256 = {
    "main/top3_score": "0ead6c54110d5fc2fc6275ff4dc8e0ca7a8955c4dcdd443c816911f96939a8d1",
    "main/segment": "ae494a531752cda26960dbb53b16ee5c50159d6bcf33c9870c6f636732b24770",
    "main/direct_pairwise": "81282adcfd0348cc9ed1335ccbe06b2109b357c72c4fd6608471149b25e69a58",
    "main/claims": "3c9f3cf877903d30ff49f9f534c3b3854564738b4237d6a3860a20af9a6b9a73",
    "simple/top3": "1a3c005f33a02a8f58d3549b9572b20d382a360d3ffd81ca36a7b24f4d931ae5",
    "simple/score": "dfcd61113dbfe98083fb75e252129b9f97388530bb04dc2f41f00a06556790b0",
    "simple/segment": "50b1c74d256c89a4adfa77808e4b8bf8538486215e949b5042695c57c5176cea",
    "simple/overall": "2d96364f29025dcf44e8bdcf2ef7e0af56bd8ef3fa3e0df7458b1a49b35f936b",
}
# Main gets the score in its top-3 reply. No Simple prompt for ranking is published.
OF_TASK = {
    "main": {
        "top3": "main/top3_score",
        "segment": "main/segment",
        "direct": "main/direct_pairwise",
        "claims": "main/claims",
    },
    "simple": {
        "top3": "simple/top3",
        "score": "simple/score",
        "segment": "simple/segment",
        "direct": "main/direct_pairwise",
        "claims": "simple/overall",
    },
}


def _cached(name: str) -> Path:
    return cache_folder() / "prompts" / f"{name}.txt"


def _verified(path: Path, name: str) -> str | None:
    text = read_text(path).strip() if path.is_file() else ""
    return text if hashlib.sha256(text.encode()).hexdigest() == SHA256[name] else None


def local_prompt(name: str, root: Path | None) -> str | None:
    places = [root / "evaluation" / "prompts" / f"{name}.txt"] if root else []
    return next(filter(None, (_verified(path, name) for path in [*places, _cached(name)])), None)


def get_prompt(name: str, root: Path | None, progress: Progress) -> str:
    if text := local_prompt(name, root):
        return text

    def check(path: Path) -> None:
        if not _verified(path, name):
            raise ValueError(name)  # reported as a wrong hash

    _cached(name).unlink(missing_ok=True)
    download(
        github_url(PROMPTS_COMMIT, f"prompts/{name}.txt"), _cached(name), None, progress, check
    )
    return read_text(_cached(name)).strip()
