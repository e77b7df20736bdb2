"""What stays on the page, and what goes with it."""

import threading
from concurrent.futures import wait
from functools import partial
from types import SimpleNamespace

import pytest

from app.jobs import work as lanes
from app.jobs.shares import Share
from app.jobs.take_store import IDLE_S
from app.jobs.work import FILES, TAKE_LIMITS, WORKERS, Work
from app.jobs.workers import Limits
from app.state import visits as module
from app.state.server_run import server_run
from app.state.visits import AWAY_S, GONE_S, Visit, Visits
from app.widgets import file_reading, song_panel
from examples.takes import EXAMPLES
from tests.pages import button, field, review_shown, said, upload
from tests.test_app import costly


@pytest.fixture
def after(monkeypatch):
    """Lets time pass with every page closed but "open", and gives the sessions withdrawn."""
    clock = SimpleNamespace(monotonic=lambda: 0)
    monkeypatch.setattr(module, "time", clock)

    def sweep(visits, elapsed_s):
        clock.monotonic, withdrawn = lambda: elapsed_s, []
        visits.sweep("open".__eq__, withdrawn.append)
        return withdrawn

    return sweep


def test_a_wrong_file_or_a_refused_span_leaves_the_review(new_page):
    page = button(new_page().run(), "Flat notes").click().run()
    shown = review_shown(page)
    upload(page, "Audio or video file", "notes.wav", b"not a recording")
    assert "is corrupt or is not a recording" in said(page)
    assert "still your last take, Synthetic example: flat notes" in said(page)
    assert review_shown(page) == shown
    field(page, "From (m:ss)").input("9:00")
    button(page, "Review this part").click().run()
    assert "Choose an earlier start" in said(page)
    assert review_shown(page) == shown
    button(page, "Scooping").click().run()
    assert ("still" in said(page), review_shown(page) == shown) == (False, False)
    assert (
        sum(server_run().takes.get(key) is not None for key in page.session_state.visit.take_keys)
        == 1
    )


def test_on_purpose_does_not_pass_to_another_take(new_page):
    page = button(new_page().run(), "Scooping").click().run()
    (take,) = (each for each in page.session_state.visit.states.values() if hasattr(each, "span"))
    take.song_states[song_panel.OnPurpose].issues = frozenset({"scooping"})
    assert "scooping" not in [card["issue"] for card in review_shown(page.run())["cards"]]
    button(page, "Scooping").click().run()
    assert "scooping" in [card["issue"] for card in review_shown(page)["cards"]]


def test_a_score_that_takes_too_long_is_refused_and_the_melody_stays(new_page, monkeypatch):
    monkeypatch.setattr(song_panel, "read_reference", costly.spin)
    monkeypatch.setattr(file_reading, "file_limits", lambda _: Limits(0.2, 1_000))
    page = new_page().run().selectbox(key="tune").select("twinkle").run()
    upload(page, "Or your own melody", "repeats.xml", b"<score/>")
    assert "more than the limit" in said(page)
    assert page.selectbox(key="tune").value == "twinkle"


def test_a_files_limits_follow_its_size():
    small, large, huge = map(lanes.file_limits, (0, 2**20, 2**30))
    assert small.cpu_s < large.cpu_s < huge.cpu_s and small.memory_mb < large.memory_mb
    assert huge == TAKE_LIMITS


def test_stuck_files_block_no_take_and_stop_when_their_visitors_go(after):
    visits, gone, here = Visits(server_run().takes, server_run().inboxes), Visit(""), Visit("")
    visits.see(gone, "closed")
    visits.see(here, "open")
    stuck = [Work(FILES, lambda own: WORKERS.run(costly.hang, TAKE_LIMITS, own.stop)) for _ in "ab"]
    gone.works.update(stuck)
    gone.take_keys.add(key := server_run().takes.add(Share(), costly.hang))
    stuck.append(server_run().takes.get(key).plain)
    here.take_keys.add(other := server_run().takes.add(Share(), EXAMPLES[0].take))
    server_run().takes.get(other).plain.future.result(60)
    assert (after(visits, AWAY_S - 1), [work.done for work in stuck]) == ([], [False] * 3)
    assert after(visits, AWAY_S + 1) == ["closed"]
    assert not wait([work.future for work in stuck], 60).not_done
    after(visits, GONE_S + 1)
    assert (server_run().takes.get(key), bool(server_run().takes.get(other).plain.result)) == (
        None,
        True,
    )


def test_a_review_that_was_stopped_resumes_when_its_page_is_back(monkeypatch):
    gate, run = threading.Event(), WORKERS.run
    monkeypatch.setattr(WORKERS, "run", lambda *a, **k: gate.wait(60) and run(*a, **k))
    stopped = (
        server_run()
        .takes.get(key := server_run().takes.add(Share(), partial(EXAMPLES[0].take().span, 0, 6)))
        .plain
    )
    server_run().takes.stop(key)
    gate.set()
    wait([stopped.future], 60)
    server_run().takes.get(key).plain.future.result(60)
    assert (stopped.result, bool(server_run().takes.get(key).plain.result)) == (None, True)


def test_only_the_hosts_own_browser_continues_a_visit_and_keys_do_not_wait_long(after):
    visits, own = (
        Visits(server_run().takes, server_run().inboxes),
        Visit("host", states={str: "review"}, brief_states={str: "key"}),
    )
    for visit, session in ((own, "closed"), (Visit("host"), "open"), (Visit(""), "left")):
        visits.see(visit, session)
    left_by = partial(visits.left_by, is_open="open".__eq__)
    assert [left_by(browser) for browser in ("host", "other", "")] == [own, None, None]
    after(visits, GONE_S + 1)
    assert (left_by("host"), own.states, own.brief_states) == (own, {str: "review"}, {})
    after(visits, IDLE_S + 1)
    assert (left_by("host"), own.states) == (None, {})
