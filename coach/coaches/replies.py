"""Reads a model's reply: JSON wherever it stands in the text, or else prose."""

import json
import math
import re
from contextlib import suppress
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, ValidationError

from coach.coaches import claims, refusals
from coach.coaches.backend import MAX_REPLY_CHARS
from coach.coaches.draft import (
    UNMATCHED,
    Claim,
    Draft,
    read_score,
    read_severity,
    read_spans,
    read_time,
)
from coach.coaches.prose import read_prose
from coach.errors import ModelError

_MAX_OPENINGS = 200  # heuristic: each may be read to the reply's end
_THINKING = re.compile(r"<think>.*?(?:</think>|$)", re.DOTALL)
_LISTS = ("diagnoses", "diagnosis", "diagnosis_claims", "issues", "problems")
_LOOKS_LIKE_JSON = re.compile(r"""\{\s*["']\w+["']\s*:""")
_TRAILING_COMMA = re.compile(r",(?=\s*[\]}])")


def _as_list(value: object) -> object:
    return value if isinstance(value, list) else [] if value is None else [value]


def _as_text(value: object) -> object:
    return "" if value is None else str(value) if isinstance(value, int | float) else value


Items = Annotated[list[Any], BeforeValidator(_as_list)]
Text = Annotated[str, BeforeValidator(_as_text)]


def _called(*names: str, default: object) -> Any:
    return Field(default=default, validation_alias=AliasChoices(*names))


class _Item(BaseModel):
    """A diagnosis, correction or strength, under the names that models give their fields."""

    id: Text = ""
    text: Text = _called("text", "description", "exercise", "correction", "diagnosis", default="")
    category: Text = ""
    issue: Text = ""
    severity: Text = ""
    regions: Items = _called("regions", "region", "times", "time", "timestamps", default=[])
    diagnosis_id: Text = _called("diagnosis_id", "target_diagnosis_id", "for", "target", default="")


class _Body(BaseModel):
    diagnoses: Items = _called(*_LISTS, default=[])
    corrections: Items = _called(
        "corrections",
        "prescriptions",
        "correction_claims",
        "prescription_claims",
        "exercises",
        default=[],
    )
    strengths: Items = _called("strengths", "strength", "strength_claims", default=[])
    top3: Items = _called("top3", "top_3", "top_three", default=[])
    score: Any = None


def read_reply(text: str) -> Draft:
    """Raises `ModelError`, with the cause, unless the reply holds at least one diagnosis."""
    said = _THINKING.sub("", text[:MAX_REPLY_CHARS]).strip()
    if not said:
        raise ModelError("The model's reply was empty.")
    body = _find_json(said)
    draft = _read_json(body) if body is not None else read_prose(said)
    # Inside a review, "I can't hear the words in this clip" is a diagnosis.
    outside = said.partition("{")[0] if body is not None and len(draft.claims) > 1 else said
    if refusals.is_deaf(outside):
        raise ModelError("The model said that it could not hear the audio. Asking again may work.")
    if body is None and _LOOKS_LIKE_JSON.search(said):
        raise ModelError(
            "The model's reply is broken or unfinished JSON, or holds no list of diagnoses."
        )
    found = draft.claims
    draft.claims = refusals.heard_claims(found, said if body is None else said.partition("{")[0])
    if not draft.claims and refusals.declines(said):
        raise ModelError("The model declined to review the take. Its reply may say why.")
    if len(draft.claims) < len(found):
        draft.warnings.append("The model could not judge everything; what it declined is left out.")
        gone = {each.category for each in found} - {each.category for each in draft.claims}
        draft.top3 = [category for category in draft.top3 if category not in gone]
    if found and not draft.claims:
        raise ModelError(
            "The model's reply is unparsed: it is too general to tell from a refusal. Read it as "
            "it came, or ask again."
        )
    if not draft.claims:
        raise ModelError("The model's reply holds no diagnosis.")
    if draft.is_doubtful:
        raise ModelError(
            "The model's reply is unparsed: its problems could not be told from its praise. Read "
            "it as it came, or ask again."
        )
    return draft


def _find_json(text: str) -> dict[str, Any] | None:
    """The last review in the text: an earlier one is a draft, or the format repeated."""
    found, end, tidied = None, 0, _TRAILING_COMMA.sub(" ", text)
    for opening in list(re.finditer(r'\{\s*"', text))[:_MAX_OPENINGS]:
        at = opening.start()
        if at >= end and (read := _object_at(text, at) or _object_at(tidied, at)):
            table = {key.lower(): item for key, item in read[0].items()}
            if any(isinstance(table.get(name), list) for name in _LISTS):
                found, end = table, read[1]
    return found


def _object_at(text: str, at: int) -> tuple[dict[str, Any], int] | None:
    """Nothing more is repaired: an unfinished reply must not pass for a whole review."""
    with suppress(ValueError, RecursionError):
        return json.JSONDecoder(strict=False).raw_decode(text, at)
    return None


def _item(value: object) -> _Item | None:
    fields = (
        {str(k).lower(): v for k, v in value.items()}
        if isinstance(value, dict)
        else {"text": value}
    )
    try:
        item = _Item.model_validate(fields)
    except ValidationError:
        return None
    return item if item.text.strip() else None


def _span(region: object) -> tuple[float, float]:
    if isinstance(region, dict):
        start, end = (
            region.get(f"{e}_s", region.get(e, region.get(f"{e}_time"))) for e in ("start", "end")
        )
        return read_time(start), read_time(end)
    if isinstance(region, list) and len(region) == 2:
        return read_time(region[0]), read_time(region[1])
    return [*read_spans(f"{region} s"), (math.nan, math.nan)][0]


def _read_json(table: dict[str, Any]) -> Draft:
    body, draft = _Body.model_validate(table), Draft()
    by_name: dict[str, Claim] = {}
    for place, value in enumerate(body.diagnoses, 1):
        if item := _item(value):
            claim = Claim.read(item.text.strip(), item.category, item.issue)
            claim.severity = read_severity(item.severity)
            bare_pair = len(item.regions) == 2 and not any(
                math.isnan(read_time(r)) for r in item.regions
            )
            claim.spans_s = [
                _span(region) for region in ([item.regions] if bare_pair else item.regions)
            ]
            by_name.setdefault(item.id.lower().lstrip("d") or str(place), claim)
            draft.claims.append(claim)
    for place, value in enumerate(body.corrections, 1):
        if item := _item(value):
            target = by_name.get(item.diagnosis_id.lower().lstrip("d") or str(place))
            if target and target.correction is None:
                target.correction = item.text.strip()
            else:
                draft.warnings.append(UNMATCHED)
    draft.strengths = [
        (claims.category_of(item.category) or claims.category_of(item.text), item.text.strip())
        for item in map(_item, body.strengths)
        if item
    ]
    named = [claims.category_of(part) for value in body.top3 for part in str(value).split(",")]
    draft.top3 = list(dict.fromkeys(category for category in named if category))
    draft.score = read_score(body.score)
    if body.score is not None and draft.score is None:
        draft.warnings.append("The model's score was not a number from 0 to 5, and was left out.")
    return draft
