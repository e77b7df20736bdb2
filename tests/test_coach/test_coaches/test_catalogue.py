import json

import pytest

from coach import CoachError
from coach.coaches.catalogue import all_models, find_model
from coach.coaches.plan import plan_windows
from coach.coaches.readiness import check_ready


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
        ('[models.a]\nroute = "pigeon"', "unknown route"),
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
