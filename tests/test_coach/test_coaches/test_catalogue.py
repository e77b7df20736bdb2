import json
import shlex
import socket
from pathlib import Path

import jinja2
import pytest

from benchmarks.provider import Play
from coach import CoachError
from coach.coaches import readiness
from coach.coaches.catalogue import all_models, find_model
from coach.coaches.readiness import check_ready
from coach.coaches.windows import cost_usd, plan_windows


def test_every_leaderboard_model_is_offered_under_its_id(singing):
    rows = json.loads((singing.parent / "vocalcoachbench" / "leaderboard.json").read_bytes())[
        "rows"
    ]
    ours = {spec.id: (spec.name, spec.protocol) for spec in all_models() if spec.leaderboard}
    assert ours == {row["model_id"]: (row["model"], row["protocol"]) for row in rows}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_user_adds_and_overrides_models(add_to_catalogue, ask, provider, encoding):
    path = add_to_catalogue(
        '[models.mine]\nroute = "ollama"\nmodel = "gémma"\n'
        '[models.gemini-3-flash-preview]\nmodel = "gemini-next"\n'
    )
    path.write_text(path.read_text("utf-8"), encoding, newline="\r\n")
    ask("mine")
    ask("gemini-3-flash-preview")
    assert [call.body["model"] for call in provider.received] == ["gémma", "gemini-next"]
    assert not find_model("gemini-3-flash-preview").leaderboard


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[models.a", "could not be read"),
        ("models = 3", "may hold only"),
        ('[models.a]\nroute = "pigeon"', "unknown route .*openai, gemini, .*ollama"),
        ('[models.a]\nroute = "vllm"\nmax_audio = 3', "max_audio"),
        ('[models.a]\nbase_url = "localhost:8000"', "base URL looks like"),
    ],
)
def test_a_broken_models_file_names_the_cause(add_to_catalogue, text, cause):
    add_to_catalogue(text, routes=False)
    with pytest.raises(CoachError, match=cause):
        all_models()


@pytest.mark.parametrize(
    ("url", "follows"),
    [
        ("https://dashscope.aliyuncs.com/compatible-mode/v1", True),
        ("https://w1.cn-beijing.maas.aliyuncs.com/compatible-mode/v1", True),
        ("http://dashscope.aliyuncs.com/v1", False),
        ("https://dashscope.aliyuncs.com.example/v1", False),
    ],
)
def test_a_key_follows_only_its_providers_addresses(add_to_catalogue, url, follows):
    add_to_catalogue("", routes=False)
    assert (find_model("qwen3.5-omni-plus", url).key_env == "DASHSCOPE_API_KEY") == follows


def test_open_weights_with_a_base_url_are_served(provider):
    spec = find_model("qwen3-omni", provider.url("vllm"))
    assert (spec.backend, spec.model) == ("openai", "Qwen/Qwen3-Omni-30B-A3B-Instruct")


def test_the_notice_says_where_the_audio_goes_and_what_it_takes(add_to_catalogue, heard):
    add_to_catalogue("", routes=False)
    hosted, local = (
        plan_windows(find_model(m), heard[1]).notice() for m in ("gemini-3-flash-preview", "r1-aqa")
    )
    assert "leave this machine for Google (generativelanguage.googleapis.com)" in hosted
    assert "may train" in hosted
    assert "Estimated cost: $0.005" in hosted
    assert "download of about 17 GB" in local


def test_readiness_names_the_one_step(provider):
    kimi = find_model("kimi-audio")
    assert "Set OPENAI_API_KEY" in check_ready(find_model("gpt-audio-1.5"), None).step
    assert "vllm serve moonshotai" in check_ready(kimi, None).step
    provider.served_models.append(kimi.model)
    assert check_ready(kimi, None).ready


@pytest.mark.parametrize(
    ("play", "ready", "wants_key"),
    [
        (Play(body={}, delay_s=0.5), True, False),
        (Play(status=401, body={}), False, True),
        (Play(status=403, body={}), True, False),
        (Play(status=503, body={}), False, False),
    ],
)
def test_a_slow_server_is_up_and_one_that_loads_is_not(
    provider, monkeypatch, play, ready, wants_key
):
    monkeypatch.setattr(readiness, "_PROBE_S", 0.25 if play.delay_s else 5)
    provider.plays["models"] = [play]
    found = check_ready(find_model("kimi-audio"), None)
    assert (found.ready, found.wants_key) == (ready, wants_key)


def test_a_server_that_is_not_listening_is_down():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{bound.getsockname()[1]}/v1"
        step = check_ready(find_model("fun-audio-chat", url), None).step
    assert step.index("pip install flash-attn") < step.index("vllm serve")


def test_an_unknown_route_in_a_name_is_refused_with_the_known_ones():
    with pytest.raises(CoachError, match=r"'olama'\. The routes are openai, .*ollama"):
        find_model("olama:gemma4")
    with pytest.raises(CoachError, match="There is no model"):
        find_model(r"C:\weights")


@pytest.mark.parametrize(
    ("model", "dollars"), [("flash", [3.17, 0.42, 2.32]), ("plus", [11.61, 1.48, 8.76])]
)
def test_qwen_costs_what_alibabas_international_list_says(model, dollars):
    spec, millions = find_model(f"qwen3.5-omni-{model}"), [(1e6, 0, 0), (0, 1e6, 0), (0, 0, 1e6)]
    assert [cost_usd(spec, *tokens) for tokens in millions] == pytest.approx(dollars)


def test_the_start_commands_carry_templates_that_hold_the_message():
    def render(model, messages):
        words = shlex.split(find_model(model).start_command)
        return jinja2.Template(words[words.index("--chat-template") + 1]).render(messages=messages)

    message = {"role": "user", "content": "Hi"}
    kimi = "<|im_kimia_user_msg_start|>Hi<|im_msg_end|><|im_kimia_assistant_msg_start|>"
    assert [render("kimi-audio", given) for given in (message, [message])] == [kimi] * 2
    assert render("mimo-audio", [message]) == (
        "<|im_start|>user\nHi<|im_end|>\n<|im_start|>assistant\n<think>\n\n</think>\n"
    )


def test_the_manual_gives_the_catalogues_commands():
    manual = (Path(__file__).parents[3] / "docs/models.md").read_text("utf-8")
    commands = [each for spec in all_models() for each in (spec.setup, spec.start_command)]
    assert [each for each in commands if each not in manual] == []
