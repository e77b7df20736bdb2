"""Reads the authors' demo: four recordings, with three models' replies and official verdicts."""

from pathlib import Path

from benchmark_bridge.claimset import normalise
from benchmark_bridge.labels import Grade, Match, clean_labels
from benchmark_bridge.parsers import the_json
from benchmark_bridge.records import (
    Judgement,
    Mark,
    PublishedReply,
    Recording,
    Verdict,
    audio_id_of,
)
from benchmark_bridge.release import Fields, read_claim
from benchmark_bridge.tables import Row, read_text


def read_demo(path: Path) -> list[Recording]:
    """The file is a script, but is only ever parsed as JSON."""
    place = str(path)
    body = Fields(the_json(read_text(path)), place)
    return [_recording(Fields(entry, f"{place}, a recording,")) for entry in body.items("showcase")]


def _table(entry: Fields, name: str) -> Row:
    return value if isinstance(value := entry.row.get(name), dict) else {}


def _recording(entry: Fields) -> Recording:
    def rows(name: str) -> list[Fields]:
        return [Fields(row, entry.place) for row in entry.items(name)]

    blocks = {block.text("block_uid"): block for block in rows("blocks")}
    claims = rows("claims")
    if any(claim.text("block_uid") not in blocks for claim in claims):
        raise entry.fault("has a claim without its block")
    return Recording(
        id=entry.text("id"),
        audio_id=audio_id_of(entry.text("id")),
        title=entry.maybe("title") or "",
        source=entry.maybe("source_dataset") or "",
        audio_filename=entry.text("audio").rpartition("/")[2],
        demo_audio=entry.text("audio"),
        top3=[(who, clean_labels(labels)[:3]) for who, labels in _table(entry, "top3").items()],
        claims=[read_claim(c, blocks[c.text("block_uid")], entry.text("id")) for c in claims],
        published=[_reply(Fields(row, entry.place)) for row in _table(entry, "models").values()],
    )


def _reply(model: Fields) -> PublishedReply:
    def rows(name: str) -> list[Fields]:
        return [Fields(row, model.place) for row in model.maybe_items(name)]

    try:
        verdicts = tuple(
            Verdict(
                row.text("gt_uid"),
                Match(row.text("label")),
                tuple(map(str, row.maybe_items("matched"))),
                row.maybe("reason") or "",
            )
            for row in rows("diag_judge")
        )
        marks = tuple(
            Mark(str(row.row.get("pid")), Grade(row.text("label")), row.maybe("reason") or "")
            for row in rows("presc_judge")
        )
    except ValueError:
        raise model.fault("has a verdict with an unknown label") from None
    claims = normalise(_table(model, "parsed"))
    raw = model.maybe("raw") or ""
    return PublishedReply(model.text("label"), raw, claims, Judgement(verdicts, marks))
