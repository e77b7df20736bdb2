"""One finding in words, and its exercise with tones to sing to."""

import streamlit as st

from app.jobs.reviews import Measured
from app.widgets import components, live, sounds
from coach.issues.finding import Finding
from coach.practice.sing_along.guide_tones import guide_tones, to_sing_along
from coach.wording.cards import exercise, sentence
from coach.wording.plain import plain_sentence


def finding_text(name: str, measured: Measured, finding: Finding) -> None:
    heard = measured.result.performance
    plain = plain_sentence(finding, heard, measured.result.review.phrases)
    components.prose(name, plain or sentence(finding, heard), measured.tracks.tuning_cents)


def show(name: str, measured: Measured, finding: Finding) -> None:
    heard = measured.result.performance
    components.prose(name, exercise(finding, heard), measured.tracks.tuning_cents)
    along = to_sing_along(guide_tones(heard, finding))
    assert along.sound
    st.caption("Synthetic tones, on your own notes")
    sounds.player(along.sound)
    live.drill(along)
