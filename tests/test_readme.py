"""The commands and code that the manual shows must work as written."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text("utf-8")


def fenced(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


@pytest.fixture(autouse=True)
def examples():
    shutil.copytree(ROOT / "examples", "examples")


@pytest.mark.skipif(sys.platform == "win32", reason="the commands are for a POSIX shell")
def test_the_readmes_commands_run():
    lines = [line for block in fenced(README, "sh") for line in block.splitlines()]
    commands = [line for line in lines if line.startswith("markitai ")]
    if (ROOT / ".venv" / "installed-base").exists():  # otherwise it would install everything
        commands += [f"'{ROOT}'/{line}" for line in lines if line.startswith("scripts/run ")]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path}
    assert len(commands) >= 4
    for command in commands:
        done = subprocess.run(command, shell=True, capture_output=True, text=True, env=environment)
        assert done.returncode == 0, done.stderr
        assert re.search("(?i)tide|completed", done.stdout + done.stderr), command


def test_the_client_entries_are_json_that_names_a_command():
    entries = [json.loads(block)["mcpServers"]["markitai"] for block in fenced(README, "json")]
    assert [Path(entry["command"]).name for entry in entries] == ["markitai-mcp", "uvx"]


def test_the_python_example_runs():
    (code,) = fenced((ROOT / "docs/python.md").read_text("utf-8"), "python")
    output = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert "| Monday | 06:12 | 4.9 | 4.3 |" in output and "NOT_FOUND" in output


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text("utf-8"))
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", prose):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


@pytest.mark.parametrize("name", ["README.md", "setup.sh", "setup.ps1", "pyproject.toml"])
def test_every_way_to_install_asks_for_the_same_python(name):
    wanted = (ROOT / ".python-version").read_text().strip()
    asking = r"""(?:Python |--python"?,? "?|version ?= ?'?|requires-python = ">=)(3\.\d+)"""
    assert set(re.findall(asking, (ROOT / name).read_text("utf-8"))) == {wanted}
