"""Keys and limits, through the real pages with no browser."""

import json
import threading
from unittest.mock import Mock

import pytest
import streamlit as st
from typer.testing import CliRunner

from app.cli import cli
from app.jobs.reviews import Question
from app.jobs.shares import Share
from app.jobs.take_store import TakeStore
from app.server import start as server
from app.state.policy import Policy
from app.state.server_run import server_run
from app.widgets.take_panel import CurrentTake
from benchmarks.provider import KEYS, REVIEW, Play
from coach.coaches import Options
from coach.coaches.catalogue import find_model
from examples.takes import EXAMPLES
from tests.pages import button

GPT, KEY = "gpt-audio-1.5", KEYS["OPENAI_API_KEY"]


@pytest.fixture
def open_page(new_page):
    def start(secrets=()):
        page = new_page()
        page.secrets.update(secrets)
        button(page.run(), "Flat notes").click().run()
        return page.selectbox(key="model").select(GPT).run()

    return start


@pytest.fixture
def shared(monkeypatch):
    monkeypatch.setattr(server_run().policy, "shared", True)
    monkeypatch.setattr(server_run().policy, "host_calls_left", 0)


def test_nothing_is_sent_until_asked_and_no_rerun_sends_it_again(open_page, provider):
    page = open_page()
    assert provider.received == []
    button(page, "Ask this model").click().run()
    page.selectbox(key="model").select("acoustic").run()
    page.selectbox(key="model").select(GPT).run().run()
    assert len(provider.received) == 1
    assert not page.exception
    assert "Ask this model" not in [each.label for each in page.button]


def test_a_models_claims_are_checked_against_the_melody(open_page, provider):
    claim = REVIEW["diagnoses"][0] | {"issue": "wrong_notes"}
    provider.script = lambda _: Play(json.dumps(REVIEW | {"diagnoses": [claim]}))
    page = open_page()
    for tune in ("", "twinkle"):
        page.selectbox(key="tune").select(tune).run()
        button(page, "Ask this model").click().run()
    asked = server_run().takes.get(page.session_state.visit.states[CurrentTake].key).asked
    alone, with_tune = (work.result for work in asked.values())
    assert [each.diagnoses[0].check.mark for each in (alone, with_tune)] == [
        "not_measured",
        "differs",
    ]
    assert (alone.melody, with_tune.melody.same_song) == (None, True)


def test_a_key_can_come_from_streamlits_secrets(open_page, provider, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    button(open_page({"OPENAI_API_KEY": f"stored-{KEY}"}), "Ask this model").click().run()
    assert provider.received[0].headers["authorization"] == f"Bearer stored-{KEY}"


def test_a_model_added_in_the_page_gets_its_own_key_and_no_other(open_page, provider, home):
    page = open_page()
    for field, text in (("own_name", "mine"), ("own_url", provider.url("vllm")), ("own_key", "k1")):
        page.text_input(key=field).input(text)
    button(page, "Add").click().run()
    button(page, "Ask this model").click().run()
    calls = [(call.body["model"], call.headers["authorization"]) for call in provider.received]
    assert calls == [("mine", "Bearer k1")] * 2  # the trial when it is added, then the review


@pytest.mark.parametrize(
    ("flags", "is_shared"),
    [
        ([], False),
        (["--trust-proxy", "Me.example"], False),
        (["--host", "0.0.0.0"], True),
        (["--shared"], True),
        (["app", "--shared"], True),
    ],
)
@pytest.mark.usefixtures("fresh_run")
def test_the_flags_decide_who_is_a_visitor(monkeypatch, flags, is_shared):
    for name in ("st", "gc", "os", "threading", "Work", "_free_port", "MultiPartParser"):
        monkeypatch.setattr(server, name, Mock())
    CliRunner().invoke(cli, [*flags, "--allow-host-keys", "7"], catch_exceptions=False)
    policy = server_run().policy
    assert (policy.is_visitor({"Host": "localhost"}), policy.host_calls_left) == (is_shared, 7)
    settings = server.st.App().run.call_args.kwargs["config"]
    assert settings["browser.gatherUsageStats"] is False
    assert policy.answers_to("me.example:443") == bool(flags)


@pytest.mark.parametrize(
    ("headers", "is_visitor", "even_if_trusted"),
    [
        ({"Origin": "http://localhost:8501"}, False, False),
        ({"Host": "[::1]:8501"}, False, False),
        ({"X-Forwarded-For": "127.0.0.1"}, True, True),
        ({"X-Forwarded-Proto": "https"}, True, True),
        ({"x-real-ip": "192.0.2.1"}, True, True),
        ({"Forwarded": "for=192.0.2.1"}, True, True),
        ({"Via": "1.1 proxy"}, True, True),
        ({"Origin": "https://other.example"}, True, True),
        ({"Origin": "https://me.example"}, True, False),
        ({"Host": "me.example", "X-Forwarded-For": "192.0.2.1"}, True, False),
    ],
)
def test_a_forwarded_request_is_a_visitors(headers, is_visitor, even_if_trusted):
    headers = {"Host": "127.0.0.1:8501"} | headers
    assert Policy().is_visitor(headers) == is_visitor
    assert Policy(trusted_proxy="me.example").is_visitor(headers) == even_if_trusted


def test_behind_a_proxy_there_is_no_journal_and_no_key(open_page, provider, monkeypatch):
    monkeypatch.setattr(type(st.context), "headers", {"X-Forwarded-For": "192.0.2.1"})
    page = open_page()
    assert button(page, "Ask this model").disabled
    assert [link.proto.label for link in page.get("page_link")][:2] == ["Coach", "Compare"]
    page.selectbox(key="model").select("acoustic").run()
    assert not {"Keep", "Add"} & {each.label for each in page.button}


def test_visitors_get_no_address_field_and_only_their_own_key(open_page, provider, shared):
    page = open_page()
    assert [field.label for field in page.text_input if "URL" in field.label] == []
    assert button(page, "Ask this model").disabled
    page.text_input[0].input(f"typed-{KEY}").run()
    button(page, "Ask this model").click().run()
    assert [call.headers["authorization"] for call in provider.received] == [f"Bearer typed-{KEY}"]
    assert button(open_page(), "Ask this model").disabled


def test_the_hosts_keys_are_lent_up_to_the_cap(open_page, provider, shared):
    server_run().policy.host_calls_left = 1
    first, second = open_page(), open_page()
    for page in (first, second):
        button(page, "Ask this model").click().run()
    assert len(provider.received) == 1
    assert button(second, "Ask this model").disabled


def test_local_models_queue_while_hosted_ones_run(provider):
    gate, store = threading.Event(), TakeStore()
    reviews = store.get(store.add(Share(), EXAMPLES[0].take))
    reviews.plain.future.result(60)
    provider.plays["vllm"] = [Play(gate=gate)]
    first, second, hosted = (
        reviews.ask(Question(find_model(model), Options()), KEY)
        for model in ("kimi-audio", "fun-audio-chat", GPT)
    )
    hosted.future.result(60)
    stages = [first.stage, second.stage]
    second.cancel()
    gate.set()
    first.future.result(60)
    assert stages == ["Listening", "Queued: it answers one call at a time"]
    assert first.result
    assert "cancelled" in second.error
