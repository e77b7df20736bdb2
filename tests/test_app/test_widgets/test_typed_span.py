import pytest

from app.widgets.take_panel import typed_span
from coach import CoachError


@pytest.mark.parametrize(
    ("start", "end", "duration_s", "span"),
    [
        ("0.10", "0.20", 21, (10, 20)),
        ("0,10", "", 21, (10, None)),
        (" 1.15 ", "2:00", 200, (75, 120)),
        ("", "12.50", 21, (None, 12.5)),  # the take has no such minute
        ("5.5", "75.5", 200, (5.5, 75.5)),
        ("0:10", "9:00", 21, (10, 540)),
    ],
)
def test_times_are_read_as_they_were_meant(start, end, duration_s, span):
    assert typed_span(start, end, duration_s) == span


@pytest.mark.parametrize(
    ("start", "end", "cause"),
    [
        ("0.1", "0.2", "only 0.1 seconds"),
        ("0:20", "", "only 1.0 seconds"),
        ("0:30", "", "The take ends at 0:21"),
        ("0:15", "0:05", "must end after it starts"),
        ("soon", "", "Write times as m:ss"),
    ],
)
def test_a_part_that_cannot_be_reviewed_is_refused_at_once(start, end, cause):
    with pytest.raises(CoachError, match=cause):
        typed_span(start, end, 21)
