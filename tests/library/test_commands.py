import json
import os
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mcp import Client, StdioServerParameters

from markitai.cli.client_files import with_json_entry, with_toml_entry
from tests.support import cli


@pytest.fixture
def user(tmp_path, monkeypatch):
    """A home folder for the clients' files."""
    for name in ("XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "APPDATA"):
        monkeypatch.delenv(name, raising=False)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    return tmp_path


def test_outline_read_search_diagnose_and_cache(tmp_path, home):
    page = tmp_path / "a.rst"
    page.write_text("Title\n=====\n\nUsage\n-----\n\nTurn the crank.\n")
    assert "## Usage  (line " in cli("outline", page).stdout
    assert cli("read", page, "--section", "usage").stdout == "## Usage\n\nTurn the crank.\n"
    assert cli("search", "cranks").stdout.startswith(f"[{page}; Title > Usage; line ")
    missing = cli("read", page, "--section", "usag")
    assert missing.returncode == 1 and "Title > Usage" in missing.stderr
    assert "likely cause: NOT_FOUND" in cli("diagnose", tmp_path / "b.rst").stdout

    for other in ("py-assets/a.png", "py-cache/ocr/0/a.json", "cache.db"):
        (home / other).parent.mkdir(parents=True, exist_ok=True)
        (home / other).write_text("12345")
    caches = json.loads(cli("cache", "stats", "--json").stdout)["caches"]
    assert caches.keys() == {"history", "library", "ocr", "py-assets"}
    assert caches["ocr"] == {"files": 1, "bytes": 5}
    assert cli("cache", "clear").returncode == 1
    assert cli("cache", "clear", "-y").returncode == 0
    assert [path.name for path in home.rglob("*") if path.is_file()] == ["cache.db"]


@pytest.mark.anyio
async def test_the_registered_command_is_a_server(user):
    file = user / ".claude.json"
    before = {"projects": {"/é": {}}, "mcpServers": {"other": {"env": {"KEY": "sk-9"}}}}
    file.write_text(json.dumps(before))
    dry = cli("install", "mcp", "--client", "claude-code", "--dry-run")
    assert str(file) in dry.stdout and "sk-9" not in dry.stdout
    assert json.loads(file.read_text()) == before
    assert cli("install", "mcp", "--client", "claude-code").returncode == 0
    after = json.loads(file.read_text())
    entry = after["mcpServers"].pop("markitai")
    assert after == before and os.path.isabs(entry["command"])
    server = StdioServerParameters(
        command=entry["command"], args=entry["args"], env=dict(os.environ)
    )
    async with Client(server) as client:
        assert "search_docs" in [tool.name for tool in (await client.list_tools()).tools]


@pytest.mark.parametrize(
    ("client", "name", "section"),
    [
        ("cursor", ".cursor/mcp.json", "mcpServers"),
        ("claude-desktop", "Claude/claude_desktop_config.json", "mcpServers"),
        ("vscode", "Code/User/mcp.json", "servers"),
    ],
)
def test_each_client_gets_its_own_file(user, client, name, section):
    assert cli("install", "mcp", "--client", client).returncode == 0
    (file,) = user.rglob(name)
    assert json.loads(file.read_text())[section]["markitai"]["args"][-1] == "mcp"


def test_toml_keeps_its_comments_links_and_other_settings(user):
    real = user / "dotfiles.toml"
    before = '# mine\nmodel = "x"\n\n[mcp_servers.markitai]\ncommand = "old"\nenv = { A = "1" }\n'
    real.write_text(before)
    (user / ".codex").mkdir()
    (user / ".codex" / "config.toml").symlink_to(real)
    assert "Registered" in cli("install", "mcp", "--client", "codex").stderr
    assert real.read_text().startswith('# mine\nmodel = "x"\n')
    entry = tomllib.loads(real.read_text())["mcp_servers"]["markitai"]
    assert (entry["env"], entry["args"][-1]) == ({"A": "1"}, "mcp")
    assert "Already" in cli("install", "mcp", "--client", "codex").stderr
    real.write_text("model = ")
    assert cli("install", "mcp", "--client", "codex").returncode == 1
    assert real.read_text() == "model = "


def test_json_keeps_comments_and_trailing_commas():
    before = '// top\n{\n\t"servers": {\n\t\t"a": {"url": "http://x/*"}, // mine\n\t},\n}\n'
    assert with_json_entry(before, "servers", "new", {"command": "c"}) == before.replace(
        '/*"},', '/*"},\n\t\t"new": {\n\t\t\t"command": "c"\n\t\t},'
    )


@pytest.mark.parametrize(("client", "name"), [("cursor", "mcp.json"), ("claude-code", None)])
def test_a_command_replaces_a_url_and_its_headers(user, client, name):
    file = user / ".cursor" / name if name else user / ".claude.json"
    remote = {"type": "http", "url": "http://x/mcp", "headers": {"Authorization": "Bearer 9"}}
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps({"mcpServers": {"markitai": remote | {"env": {}}, "b": remote}}))
    assert cli("install", "mcp", "--client", client).returncode == 0
    servers = json.loads(file.read_text())["mcpServers"]
    assert servers["markitai"].pop("type", "stdio") == "stdio"
    assert servers["markitai"].keys() == {"command", "args", "env"} and servers["b"] == remote


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('  "url": "u",\n  "command": "c" // a, b\n', '  "command": "c" // a, b\n'),
        ('  "command": "c", // a, b\n  "url": "u"\n', '  "command": "c" // a, b\n'),
        ('  "command": "c",\r\n  "url": "u",\r\n', '  "command": "c",\r\n'),
        ('"url": "u"/*,*/,"url": "v","command": "c"', '/*,*/"command": "c"'),
    ],
)
def test_json_loses_only_the_stale_key(before, after):
    before, after = ('{"s": {"m": {\n' + members + "}}}" for members in (before, after))
    assert with_json_entry(before, "s", "m", {"command": "c"}) == after


@pytest.mark.parametrize(
    "before",
    [
        '[s.m]\nurl = "u"\nenabled = true\n[s.m.http_headers]\nA = "1"\n[s.b]\nurl = "v"\n',
        '[s.m]\nurl = "u"\nenabled = true\n[s.b]\nurl = "v"\n[s.m.http_headers]\nA = "1"\n',
        '[s]\nm = { url = "u", enabled = true, bearer_token_env_var = "T" }\nb = { url = "v" }\n',
        '[s]\nm = { url = "u" , enabled = true }\nb.url = "v"\n',
        '[s]\nm.url = "u"\nm.enabled = true\nb.url = "v"\n',
    ],
)
def test_toml_loses_what_only_a_url_needs(before):
    servers = tomllib.loads(with_toml_entry(before, "s", "m", {"command": "c"}))["s"]
    assert servers == {"m": {"command": "c", "enabled": True}, "b": {"url": "v"}}


texts = st.text('a"\\/*,}é\n', max_size=6)
objects = st.dictionaries(
    texts, st.one_of(texts, st.dictionaries(texts, st.lists(texts))), max_size=3
)


@given(objects, st.one_of(st.none(), objects), st.sampled_from([None, 2, "\t"]), texts)
def test_json_keeps_every_other_value(settings, servers, indent, command):
    settings = settings if servers is None else {"servers": servers} | settings
    entry = {"command": command, "args": ["mcp"]}
    text = with_json_entry(json.dumps(settings, indent=indent), "servers", "new", entry)
    assert json.loads(text) == settings | {"servers": (servers or {}) | {"new": entry}}


@pytest.mark.parametrize(
    ("agent", "folder"), [("claude-code", ".claude"), ("cursor", ".cursor"), ("codex", ".agents")]
)
def test_a_skill_is_installed_but_never_over_another(user, agent, folder):
    skill = user / folder / "skills" / "markitai" / "SKILL.md"
    assert cli("skills", "install", "--agent", agent).returncode == 0
    assert skill.read_text().startswith("---\nname: markitai\ndescription: ")
    skill.write_text("my own")
    assert cli("skills", "install", "--agent", agent).returncode == 1
    assert skill.read_text() == "my own"
