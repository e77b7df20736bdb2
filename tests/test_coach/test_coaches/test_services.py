"""The real SDK against a loopback server that enforces each provider's rules."""

import asyncio
import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from benchmarks import provider as stand_in
from benchmarks.provider import KEYS, REVIEW, Play, broken_rule
from coach import ModelError, Region
from coach.audio.take import RATE_HZ
from coach.coaches import Options, environment_key, get_coach, openai_backend
from coach.coaches.catalogue import find_model
from coach.coaches.connection import connect, pair
from coach.errors import FailedCallError
from coach.listening.analysis import analyse
from tests.support import review_by, take_of

GPT, GEMINI, QWEN = "gpt-audio-1.5", "gemini-3-flash-preview", "qwen3.5-omni-flash"
ROUTER = "openrouter:google/gemini-3-flash-preview"


ASKS = [{"role": "user", "content": "A or B?"}]


def error(status, message, code=None, **more):
    return Play(status=status, body={"error": {"message": message, "code": code}}, **more)


def gemini_quota(period, delay):
    violation = {"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier"}
    details = [
        {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [violation]},
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": delay},
    ]
    return Play(status=429, body=[{"error": {"code": 429, "message": "Over", "details": details}}])


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(openai_backend, "_FIRST_WAIT_S", 0.0)


@pytest.mark.parametrize(
    "model",
    [
        *(GPT, GEMINI, QWEN, "qwen3.5-omni-plus", ROUTER, "openrouter:openai/gpt-audio"),
        *("fun-audio-chat", "kimi-audio", "mimo-audio", "covo-audio", "llamacpp:a", "ollama:b:2b"),
    ],
)
def test_each_route_keeps_its_providers_rules(ask, provider, model):
    review = ask(model)
    (call,) = provider.received
    assert (review.model, review.score, len(review.diagnoses)) == (model, 3.5, 5)
    assert [c.diagnosis_id for c in review.corrections] == [d.id for d in review.diagnoses]
    assert (review.usage.input_tokens, review.usage.output_tokens) == (1000, 500)
    assert json.loads(review.raw_replies[0]) == REVIEW
    rate_hz = 24_000 if model == "mimo-audio" else 16_000
    assert (call.audio.samplerate, call.audio.channels, call.audio.subtype) == (
        rate_hz,
        1,
        "PCM_16",
    )


def test_a_model_can_be_asked_from_inside_an_event_loop(ask):
    async def notebook_cell():
        return ask(GPT)

    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(asyncio.run, notebook_cell()).result().score == 3.5


def test_the_cost_follows_the_tokens(ask):
    audio = 20.6 * 10
    expected = (audio * 32 + (1000 - audio) * 2.5 + 500 * 10) / 1e6
    assert ask(GPT).usage.cost_usd == pytest.approx(expected)
    assert (ask("kimi-audio").usage.cost_usd, ask(ROUTER).usage.cost_usd) == (0, None)


HALF = {"choices": [{"delta": {"content": "So far"}}]}
FAILURES = [
    (GPT, [error(429, "Slow down")] * 3, "limiting the rate"),
    (GPT, [error(429, "Slow down", headers={"Retry-After": "600"})], "limiting the rate"),
    (GPT, [error(429, "No quota", "insufficient_quota")], "lack of credit"),
    (GPT, [error(404, "No such model")], "does not know the model"),
    (GPT, [Play(body="<html>Welcome to nginx</html>")], "sent a page"),
    (GPT, [Play(status=502, body="<html>Bad gateway</html>")] * 3, "failed while answering.$"),
    (
        GPT,
        [Play(status=307, body="", headers={"Location": "/vllm/v1/chat/completions"})],
        "redirected",
    ),
    (GPT, [Play("I'm sorry, but I can't listen to audio recordings.")], "could not hear"),
    (GPT, [Play("")], "empty"),
    (GPT, [Play(body={"choices": []})], "empty"),
    (GPT, [Play(body="{cut", headers={"Content-Type": "application/json"})], "garbled"),
    (GEMINI, [Play("", finish="length")], "cut off"),
    (GEMINI, [gemini_quota("Day", "3s")], "daily quota"),
    (GEMINI, [gemini_quota("Minute", "290s")], "Try again in five minutes"),
    (ROUTER, [error(429, "Rate limit exceeded: free-models-per-day")], "daily quota"),
    (
        GEMINI,
        [Play(status=400, body=[{"error": {"code": 400, "message": "API key not valid"}}])],
        "key",
    ),
    (GEMINI, [Play("", finish="content_filter")], "content filter"),
    (QWEN, [error(400, "Pay", "Arrearage")], "lack of credit"),
    (QWEN, [error(400, "No", "data_inspection_failed")], "moderation"),
    (QWEN, [Play(finish=None)], "cut off"),
    (QWEN, [Play(events=[HALF, {"error": {"message": "Overloaded"}}])], "Overloaded"),
    (QWEN, [Play(body="<html>Sign in</html>")], "sent a page"),
    (QWEN, [Play(body={"error": {"message": "Not streamed"}})], "Not streamed"),
    (ROUTER, [error(402, "Add credit")], "lack of credit"),
    (
        ROUTER,
        [Play(body={"error": {"code": 502, "metadata": {"raw": "Upstream died"}}})],
        "Upstream died",
    ),
    (GPT, [error(403, "Not here", "unsupported_country_region_territory")], "where you are"),
    (GPT, [error(403, "This API key has no access to the model")], "forbade the call"),
    (GPT, [Play(status=403, body="<html>Blocked</html>")], "firewall"),
    (GEMINI, [error(403, "Your API key was reported as leaked.")], "did not accept the key"),
    (QWEN, [error(403, "Used up", "AllocationQuota.FreeTierOnly")], "lack of credit"),
    (ROUTER, [error(403, "Key limit exceeded")], "lack of credit"),
    (ROUTER, [error(403, "This model requires moderation")], "in moderation"),
    ("llamacpp:a", [error(400, "Too long", "exceed_context_size_error")], "too small a context"),
    ("llamacpp:a", [error(500, "audio input is not supported")], "projector"),
]


@pytest.mark.parametrize(("model", "plays", "cause"), FAILURES)
def test_each_failure_has_a_plain_cause_and_no_needless_retry(ask, provider, model, plays, cause):
    provider.plays[find_model(model).route] = list(plays)
    with pytest.raises(ModelError, match=cause):
        ask(model)
    assert len(provider.received) == len(plays)


@pytest.mark.parametrize(
    ("model", "play"),
    [
        (GPT, error(429, "Slow down", headers={"Retry-After": "0"})),
        (QWEN, error(429, "Tokens a minute", "insufficient_quota")),
        (GEMINI, Play(status=429, body=[{"error": {"status": "RESOURCE_EXHAUSTED"}}])),
    ],
)
def test_throttling_is_waited_out(ask, provider, model, play):
    provider.plays[find_model(model).route] = [play]
    assert len(ask(model).diagnoses) == 5
    assert len(provider.received) == 2


@pytest.mark.parametrize(
    "play", [gemini_quota("Minute", "41.5s"), error(429, "Over. Please retry in 41.5s.")]
)
def test_the_wait_in_geminis_body_is_kept(ask, provider, monkeypatch, play):
    waits_s, sleep = [], asyncio.sleep
    monkeypatch.setattr(asyncio, "sleep", lambda wait_s: waits_s.append(wait_s) or sleep(0))
    provider.plays["gemini"] = [play]
    assert (len(ask(GEMINI).diagnoses), max(waits_s)) == (5, 41.5)


@pytest.mark.parametrize(
    ("play", "failed"),
    [
        (error(500, "Died"), True),
        (error(401, "No"), True),
        (Play(finish=None), True),
        (Play(finish="length"), False),
        (Play("I cannot hear the audio."), False),
    ],
)
def test_a_failed_call_is_told_from_a_bad_answer(ask, provider, play, failed):
    provider.plays["dashscope"] = [play]
    with pytest.raises(ModelError) as failure:
        ask(QWEN)
    assert isinstance(failure.value, FailedCallError) == failed


def send(model, sound, prompt, **changes):
    spec = find_model(model).model_copy(update=changes)
    return connect(spec, environment_key(spec))[1].ask(sound, prompt, threading.Event())


def test_json_mode_goes_only_with_a_prompt_that_asks_for_json(ask, provider):
    ask("qwen3.5-omni-plus")
    assert send("qwen3.5-omni-plus", np.zeros(16_000), "A or B?").complete
    assert ["response_format" in call.body for call in provider.received] == [True, False]
    refused = replace(provider.received[1], body=provider.received[0].body | {"messages": ASKS})
    assert "the word json" in broken_rule(refused, 0)


def test_only_gemini_3_keeps_its_own_temperature(ask, provider):
    ask(ROUTER)
    ask("openrouter:google/gemini-2.5-pro")
    assert [call.body.get("temperature") for call in provider.received] == [None, 0]
    with pytest.raises(ModelError, match="keeps its temperature"):
        send(ROUTER, np.zeros(16_000), "Well?", greedy=True)


def test_llama_cpp_holds_two_whole_takes(monkeypatch):
    spec = find_model("llamacpp:a")
    sound, prompt = pair(spec, *[np.zeros(200 * spec.rate_hz, np.float32)] * 2, "A or B?")
    assert send(spec.id, sound, prompt).complete
    monkeypatch.setitem(stand_in._ROUTES["llamacpp"], "start", "llama-server -c 8192")
    with pytest.raises(ModelError, match="too small a context"):
        send(spec.id, sound, prompt)


@pytest.mark.parametrize(
    ("model", "field", "rule"),
    [
        ("kimi-audio", "start", "chat template"),
        ("mimo-audio", "setup", "local folder"),
        ("fun-audio-chat", "setup", "flash_attn"),
    ],
)
def test_a_server_fails_without_its_step(monkeypatch, model, field, rule):
    monkeypatch.delitem(stand_in._CATALOGUE["models"][model], field)
    with pytest.raises(ModelError, match=rule):
        send(model, np.zeros(16_000), "Well?")


def test_words_in_an_audio_transcript_are_read(ask, provider):
    message = {"content": None, "audio": {"transcript": json.dumps(REVIEW)}}
    provider.plays["openai"] = [Play(body={"choices": [{"message": message}]})]
    review = ask(GPT)
    assert (len(review.diagnoses), review.usage.input_tokens) == (5, None)


def test_a_failed_reply_can_be_seen(ask, provider):
    provider.plays["dashscope"] = [Play('{"diagnoses": [{"te', finish=None)]
    with pytest.raises(ModelError) as failure:
        ask(QWEN)
    assert failure.value.raw_replies == ('{"diagnoses": [{"te',)


def test_a_server_that_is_down_says_how_to_start_it(ask):
    with socket.socket() as bound, pytest.raises(ModelError, match="vllm serve moonshotai"):
        bound.bind(("127.0.0.1", 0))
        ask("kimi-audio", base_url=f"http://127.0.0.1:{bound.getsockname()[1]}/v1")


def test_a_call_times_out_and_can_be_cancelled(ask, provider, heard, add_to_catalogue):
    gate = threading.Event()
    provider.plays["openai"] = [Play(gate=gate), Play(gate=gate)]
    coach = get_coach(GPT)
    threading.Timer(0.5, coach.cancel.set).start()
    with pytest.raises(ModelError, match="cancelled"):
        review_by(coach, *heard)
    add_to_catalogue(f'[models."{GPT}"]\ntimeout_s = 0.5')
    with pytest.raises(ModelError, match=r"within 0\.5 seconds"):
        ask(GPT)
    gate.set()


def test_nothing_of_openais_reaches_another_provider(ask, provider, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "secret-org")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: secret-x\nAuthorization: Bearer secret-y")
    ask("ollama:a")
    ask(GEMINI)
    ask("anything", base_url=provider.url("vllm"))
    with pytest.raises(ModelError, match=r"Broken rule|did not accept"):
        ask(GPT, base_url=provider.url("vllm").replace("127.0.0.1", "localhost"))
    secrets = [[v for v in call.headers.values() if "secret" in v] for call in provider.received]
    assert secrets == [[], [f"Bearer {KEYS['GEMINI_API_KEY']}"], [], []]


def test_a_key_that_a_provider_echoes_is_hidden(ask, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-mistyped-key")
    with pytest.raises(ModelError, match="did not accept the key") as failure:
        ask(GPT)
    assert "mistyped" not in str(failure.value) + "".join(failure.value.raw_replies)


def test_without_a_key_nothing_is_sent(ask, provider, monkeypatch):
    monkeypatch.delenv("GEMINI_API_KEY")
    with pytest.raises(ModelError, match="set GEMINI_API_KEY"):
        ask(GEMINI)
    assert provider.received == []


def test_each_claim_is_marked_with_the_number_behind_it(ask, provider):
    marks = [diagnosis.check for diagnosis in ask(GPT).diagnoses]
    assert [m.mark for m in marks] == [
        "agrees",
        "differs",
        "not_measured",
        "not_measured",  # rushing, with nothing to follow
        "not_measured",
    ]
    assert marks[0].evidence[0].value == pytest.approx(45, abs=5)
    assert marks[0].regions == []
    assert "Signal analysis" not in provider.received[0].prompt


def test_an_agreed_claim_with_no_region_is_offered_ours(ask, provider):
    provider.plays["openai"] = [Play("Some notes are flat.")]
    (diagnosis,) = ask(GPT).diagnoses
    assert (diagnosis.regions, len(diagnosis.check.regions)) == ([], 3)


def test_a_model_given_the_measurements_gets_no_marks(ask, provider):
    review = ask(GPT, with_measurements=True)
    assert "flat_notes: distance under the note" in provider.received[0].prompt
    assert review.given_measurements
    assert [diagnosis.check for diagnosis in review.diagnoses] == [None] * 5


def test_a_span_is_sent_alone_and_regions_return_on_the_files_clock(provider, heard):
    span = heard[0].span(10, 17.5)
    review = review_by(get_coach(GPT), span, analyse(span))
    assert provider.received[0].audio.duration == pytest.approx(7.5)
    assert review.diagnoses[0].regions == [Region(start_s=12.3, end_s=13.3)]
    assert review.diagnoses[3].regions == []
    assert any("was dropped" in warning for warning in review.warnings)


@pytest.fixture(scope="module")
def long_take(heard):
    take = take_of(np.r_[np.zeros(40 * RATE_HZ), np.tile(heard[0].samples, 3)])
    return take, analyse(take)


def test_a_long_take_is_heard_from_its_first_phrase_for_one_window(provider, long_take):
    review = review_by(get_coach("kimi-audio"), *long_take)
    (window,) = review.heard
    assert (window.start_s, window.end_s) == pytest.approx((39.9, 69.9), abs=0.1)
    assert len(provider.received) == 1
    assert "heard only" in review.warnings[0]


def test_further_windows_are_merged_and_survive_a_failure(provider, long_take):
    review = review_by(get_coach("kimi-audio", None, Options(windows=5)), *long_take)
    starts_s = [region.start_s for region in review.diagnoses[0].regions]
    assert starts_s == pytest.approx([42.2, 72.2], abs=0.1)
    assert (len(review.diagnoses), review.usage.output_tokens) == (5, 1000)

    provider.plays["vllm"] = [Play(), Play("")]
    partial = review_by(get_coach("kimi-audio", None, Options(windows=2)), *long_take)
    assert len(partial.heard) == 1
    assert any("there is no review" in warning for warning in partial.warnings)
