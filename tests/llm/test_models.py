"""Which models are used, and signing in."""

import json
import os
import stat
import subprocess
import sys

import pytest

from markitai.cli import auth
from markitai.errors import MarkitaiError
from markitai.passes.llm.models import DEFAULT_MODELS, resolve_models
from markitai.passes.llm.subscriptions import login_file
from tests.llm.provider import Reply
from tests.support import options


def models(config=None):
    return [each.model for each in resolve_models(options(config))]


def save_login(provider, content):
    login_file(provider).parent.mkdir()
    login_file(provider).write_text(content)


def test_the_list_beats_model_which_beats_what_is_detected(monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "key")
    save_login("github_copilot", "token")
    assert models() == [DEFAULT_MODELS["github_copilot"], DEFAULT_MODELS["gemini"]]
    assert not options().llm.enabled
    monkeypatch.setenv("MODEL", "ollama/gemma3")
    assert models() == ["ollama/gemma3"]
    entry = {"model_name": "default", "litellm_params": {"model": "gemini/other"}}
    assert models({"llm": {"model_list": [entry]}}) == ["gemini/other"]


def test_keys_and_addresses_come_from_env_files_too(home):
    (home / ".env").write_text(
        "MODEL=openai/x\nOPENAI_API_KEY=k\nOPENAI_BASE_URL=http://127.0.0.1:9"
    )
    (deployment,) = resolve_models(options())
    assert deployment.params == {
        "model": "openai/x",
        "api_key": "k",
        "api_base": "http://127.0.0.1:9",
    }
    assert "api_key" not in repr(deployment)


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        (None, "none is configured"),
        ({"model": "anthropic/x"}, "ANTHROPIC_API_KEY"),
        ({"model": "openai/x", "api_key": "env:NO_SUCH_KEY"}, "NO_SUCH_KEY is not set"),
        ({"model": "chatgpt/x"}, "markitai auth login chatgpt"),
        ({"model": "mystery"}, "names no provider"),
        ({"model": "ollama/x", "weight": 0}, "weight 0"),
    ],
)
def test_no_usable_model_says_why(params, cause):
    save_login("chatgpt", '{"device_code_requested_at": 1}')
    entries = [{"model_name": "default", "litellm_params": params}] if params else []
    with pytest.raises(MarkitaiError) as raised:
        models({"llm": {"model_list": entries}})
    assert raised.value.code == "NO_MODEL"
    assert all(term in str(raised.value) for term in (cause, "MODEL", "llm.model_list"))


def test_every_default_model_reads_pictures(monkeypatch):
    for provider in DEFAULT_MODELS:
        monkeypatch.setenv(f"{provider.upper()}_API_KEY", "key")
    save_login("chatgpt", '{"access_token": "token"}')
    save_login("github_copilot", "token")
    found = resolve_models(options())
    assert [each.model for each in found if each.supports_vision] == list(DEFAULT_MODELS.values())


def test_status_shows_no_secret(monkeypatch, capsys):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    save_login("github_copilot", "gho-secret")
    assert auth.main(["status"]) == 0
    printed = capsys.readouterr().out
    assert "copilot: signed in" in printed and "OPENAI_API_KEY is set" in printed
    assert "secret" not in printed.replace(str(login_file("github_copilot")), "")
    assert auth.main(["status", "chatgpt"]) == 1
    assert auth.main(["login", "claude"]) == 2


@pytest.fixture
def login_server(provider, monkeypatch):
    """Both device flows, pointed at loopback. ChatGPT's addresses are constants in litellm."""
    auth.load_litellm()
    from litellm.llms.chatgpt import authenticator

    for name in ("DEVICE_CODE", "DEVICE_TOKEN", "OAUTH_TOKEN"):
        monkeypatch.setattr(authenticator, f"CHATGPT_{name}_URL", provider.url)
    for name in ("DEVICE_CODE", "ACCESS_TOKEN"):
        monkeypatch.setenv(f"GITHUB_COPILOT_{name}_URL", provider.url)
    fields = ["device_code", "device_auth_id", "verification_uri", "authorization_code"]
    fields += ["code_challenge", "code_verifier", "access_token", "refresh_token", "id_token"]
    answer = {field: f"the-{field}" for field in fields} | {"user_code": "WXYZ-1234"}
    provider.script = [Reply(raw=json.dumps(answer).encode())]
    return provider


@pytest.mark.parametrize(("name", "key"), [("chatgpt", "chatgpt"), ("copilot", "github_copilot")])
def test_login_saves_a_private_token(login_server, capsys, name, key):
    assert auth.main(["login", name]) == 0
    printed = capsys.readouterr().out
    assert "WXYZ-1234" in printed and "the-access_token" not in printed
    assert models() == [DEFAULT_MODELS[key]]
    assert os.name == "nt" or stat.S_IMODE(login_file(key).stat().st_mode) == 0o600


@pytest.mark.parametrize("name", ["chatgpt", "copilot"])
def test_a_failed_login_says_so(login_server, capsys, name):
    login_server.script = [Reply(status=500)]
    assert auth.main(["login", name]) == 1
    assert f"Could not sign in to {name}" in capsys.readouterr().err


@pytest.mark.anyio
async def test_a_chatgpt_subscription_answers(enhance, provider, monkeypatch):
    save_login("chatgpt", '{"access_token": "token", "expires_at": 1e12, "account_id": "a"}')
    monkeypatch.setenv("CHATGPT_API_BASE", provider.url)
    text = {"type": "output_text", "text": '{"description": "Sales."}', "annotations": []}
    message = {"type": "message", "id": "m", "role": "assistant", "content": [text]}
    response = {"id": "r", "created_at": 0, "model": "gpt-6-luna", "status": "completed"}
    response |= {"object": "response", "output": [message | {"status": "completed"}]}
    response["usage"] = {"input_tokens": 9, "output_tokens": 1, "total_tokens": 10}
    event = json.dumps({"type": "response.completed", "response": response})
    stream = {"Content-Type": "text/event-stream"}
    provider.script = [Reply(raw=f"data: {event}\n\n".encode(), headers=stream)]
    done = await enhance(model_list=[])
    assert (done.error, done.document.metadata) == (None, {"description": "Sales."})
    assert provider.requests[0].headers["authorization"] == "Bearer token"


def test_loading_litellm_reads_no_env_file_and_opens_no_connection(tmp_path):
    (tmp_path / ".env").write_text("PLANTED=1")
    program = """
import os, sys
seen = []
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        seen.append(event)
        raise OSError("refused by the test")
sys.addaudithook(refuse)
from markitai.passes.llm.gateway import load_litellm
load_litellm()
print(seen, os.environ.get("PLANTED"))
"""
    clean = {name: value for name, value in os.environ.items() if not name.startswith("LITELLM")}
    output = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, env=clean)
    assert output.strip() == b"[] None"
