"""A trainer's claim as it is shown, and those that are like a review's cards."""

from benchmark_bridge.records import ExpertClaim, Recording
from benchmark_bridge.search import ClaimSearch, opposes
from benchmark_bridge.sources import CREDIT
from visualizers.view import View

_N_SIMILAR = 3  # heuristic: few enough to read


def trainer_name(annotator: str) -> str:
    return annotator.replace("annotator_", "Trainer ")


def quoted(claim: ExpertClaim, recording: Recording) -> View:
    return {
        "text": claim.text,
        "kind": claim.kind,
        "categories": claim.categories,
        "by": trainer_name(claim.annotator),
        "about": recording.title or recording.audio_id,
        "prescribed": [each.text for each in recording.prescribed_for(claim)],
    }


def with_similar(view: View, search: ClaimSearch, own_id: str | None) -> View:
    """Adds to each card what trainers said of the same fault in other singers."""

    def similar(card: View) -> list[View]:
        # A polish item's words say that all is well, so it is searched for by its subject.
        fault = (card["issue"] or "").replace("_", " ")
        query = (
            f"{fault}. {card['text']}"
            if not card["evidence"]
            else f"{fault}: {card['category']}".lower()
        )

        def wanted(claim: ExpertClaim) -> bool:
            elsewhere = claim.kind == "issue" and claim.recording_id != own_id
            return elsewhere and not opposes(claim, card["issue"])

        found = search.closest(query, _N_SIMILAR, wanted)
        return [quoted(claim, search.library.recordings[claim.recording_id]) for claim in found]

    cards = [card | {"similar": similar(card)} for card in view["cards"]]
    return view | {"cards": cards, "similar_credit": CREDIT}
