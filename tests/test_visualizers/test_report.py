import base64
import json
import re

import pytest

from coach.audio.decoding import decode_take
from coach.coaches.built_in import BuiltInCoach
from coach.listening.analysis import analyse
from examples.takes import EXAMPLES
from tests.support import review_by
from visualizers.report import build_report
from visualizers.view import build_tracks, build_view


def test_the_report_holds_the_span_alone_and_names_no_address():
    take = EXAMPLES[0].take().span(5, 15)
    analysis = analyse(take)
    page = build_report(
        take, build_view(build_tracks(take, analysis), review_by(BuiltInCoach(), take, analysis))
    )
    held = dict(re.findall(r'<script id="(\w+)"[^>]*>(.*?)</script>', page))
    sound = decode_take(base64.b64decode(held["sound"]), "sound")
    assert sound.end_s == pytest.approx(10, abs=0.1)
    assert json.loads(held["view"])["tracks"]["start_s"] == 5
    assert not re.search("https?://", page)
