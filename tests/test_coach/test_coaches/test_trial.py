import socket

import pytest

from benchmarks.provider import KEYS, Play
from coach.coaches.catalogue import find_model
from coach.coaches.trial import what_is_wrong

KEY = "a-long-secret"


def refusal(status, message):
    return Play(status=status, body={"error": {"message": message}})


@pytest.mark.parametrize(
    ("play", "key", "cause"),
    [
        (refusal(401, "Unauthorized"), None, "The key is missing"),
        (refusal(401, f"Incorrect API key: {KEY}"), KEY, "The key was not accepted"),
        (refusal(400, "API key not valid. Please pass a valid API key."), KEY, "The key was not"),
        (
            refusal(404, "The model `qwn` does not exist."),
            KEY,
            "no model “qwn”. It has qwen, gemma",
        ),
        (refusal(400, "qwn is not a valid model ID"), KEY, "The name is wrong"),
        (refusal(404, "Not Found"), KEY, "The name is wrong"),
        (Play(body="<html>Sign in</html>"), KEY, "The address is wrong"),
        (Play(status=308, body="", headers={"Location": "/moved"}), KEY, "The address is wrong"),
        (refusal(402, f"No credit on {KEY}"), KEY, "lack of credit"),
    ],
)
def test_what_is_wrong_is_named_and_the_key_is_not(provider, play, key, cause):
    provider.plays["own"], provider.served_models[:] = [play], ["gemma", "qwen"]
    said = what_is_wrong(find_model("qwn", provider.url("own")), key)
    assert cause in said and KEY not in said
    assert len(provider.received) == 1


@pytest.mark.parametrize("path", ["", "/v1/chat/completions"])
def test_a_wrong_path_is_given_the_usual_one(provider, path):
    provider.plays["own"] = provider.plays["models"] = [refusal(404, "Not Found")] * 2
    url = provider.url("own")
    said = what_is_wrong(find_model("qwen", url.removesuffix("/v1") + path), None)
    assert said.startswith("The address is wrong") and said.endswith(f"Try {url}.")


def test_an_address_where_nothing_listens():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        spec = find_model("qwen", f"http://127.0.0.1:{bound.getsockname()[1]}/v1")
        assert what_is_wrong(spec, None).startswith("The address does not answer")


def test_a_working_model_is_sent_one_word_and_no_sound(provider):
    assert what_is_wrong(find_model("any-name", provider.url("llamacpp")), None) is None
    assert what_is_wrong(find_model("dashscope:new"), KEYS["DASHSCOPE_API_KEY"]) is None
    provider.plays["openai"] = [refusal(400, "This model requires audio in its input or output.")]
    assert what_is_wrong(find_model("openai:new"), KEYS["OPENAI_API_KEY"]) is None
    assert "key is missing" in what_is_wrong(find_model("openai:new"), None)
    assert [(call.text, call.clips) for call in provider.received] == [("Hello", [])] * 3
