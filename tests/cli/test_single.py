import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from tests.support import cli, make_pdf, web_server


def test_stdout_is_utf8_markdown_whatever_the_locale():
    Path("größe.txt").write_text("Größe 語 and more words", "utf-8")
    done = cli("größe.txt", env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("---\ntitle: größe\nsource: größe.txt\nmarkitai_processed: '")
    assert done.stdout.endswith("---\n\nGröße 語 and more words\n")


def test_stdin_urls_and_large_files_go_to_stdout():
    pdf = make_pdf(Path("a.pdf"), ["From a pipe."]).read_bytes()
    assert cli("-", "--pure", stdin=pdf).stdout == "From a pipe.\n"
    with web_server({"/a": ("application/pdf", pdf)}) as base:
        assert cli(f"{base}/a", "--no-pure", "--pure").stdout == "From a pipe.\n"
    Path("big.csv").write_text("a,b\n" + "1234,5678\n" * 120_000)
    assert cli("big.csv", "--pure").stdout.count("| 1234 | 5678 |\n") == 120_000


def test_an_exact_output_name_and_the_json_account():
    Path("a.txt").write_text("words")
    reply = json.loads(cli("a.txt", "-o", "out/notes.md", "--json").stdout)
    assert (reply["ok"], reply["batch"], reply["totals"]["completed"]) == (True, False, 1)
    assert reply["items"][0]["output"] == str(Path("out/notes.md").absolute())
    failed = cli("gone.txt", "-o", "out", "--json")
    assert (failed.returncode, json.loads(failed.stdout)["items"][0]["code"]) == (1, "NOT_FOUND")


@pytest.mark.parametrize(
    ("arguments", "status", "term"),
    [
        (["gone.pdf"], 1, "not found"),
        (["a.png"], 0, "`--ocr`"),
        (["a.txt", "--llm"], 1, "MODEL"),
        (["a.txt", "--alt"], 0, "`--llm`"),
        (["a.txt", "--config-json", '{"ocr": {"enabled": 1}}'], 1, "ocr.enabled"),
        (["a.txt", "-c", "gone.json"], 2, "not found"),
        (["a.txt", "--json"], 2, "needs -o"),
        (["a.txt", "--pages", "x"], 2, "pages"),
        (["."], 2, "-o"),
        ([], 2, "name a file"),
    ],
)
def test_exit_statuses(arguments, status, term):
    Path("a.txt").write_text("words")
    Image.new("RGB", (99, 99)).save("a.png")
    done = cli(*arguments)
    assert done.returncode == status and term in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("asked", "hint"),
    [
        ("no.pdf", "Check the path."),
        ("x.tar.gz", "Check the path."),
        ("plan.markdown", "Check the path."),
        ("r-intor.pdf", "Did you mean r-intro.pdf?"),
        ("r-intro.dcx", "Did you mean r-intro.docx?"),
        ("BUDGET", "Did you mean budget.markdown?"),
    ],
)
def test_a_missing_file_is_matched_by_more_than_its_extension(asked, hint):
    for name in ("r-intro.pdf", "r-intro.docx", "logs.tar.gz", "budget.markdown"):
        Path(name).write_text("words")
    assert cli(asked).stderr.endswith(f"hint: {hint}\n")


@pytest.mark.parametrize("module", ["markitai.cli.console", "typing", "contextlib", "argparse"])
def test_ctrl_c_during_the_first_imports_is_quiet(module, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import signal, sys\n"
        "def interrupt(event, details):\n"
        f"    if event == 'import' and details[0] == {module!r}:\n"
        "        signal.raise_signal(signal.SIGINT)\n"
        "sys.addaudithook(interrupt)\n"
    )
    done = cli("a.txt", env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert (done.returncode, done.stderr) == (130, "")


def test_init_set_get_and_redaction(home):
    assert cli("init", "-y").returncode == 0
    models = '[{"litellm_params": {"model": "openai/x", "api_key": "sk-secret"}}]'
    for key, value in (("llm.model_list", models), ("ocr.enabled", "True"), ("ocr.lang", "no")):
        assert cli("config", "set", key, value).returncode == 0
    assert cli("config", "get", "ocr.enabled").stdout == "true\n"
    assert cli("config", "get", "ocr.lang").stdout == "no\n"
    assert cli("config", "path").stdout == f"{home / 'config.json'}\n"
    assert sys.platform == "win32" or (home / "config.json").stat().st_mode & 0o077 == 0
    for form in ("json", "yaml", "table"):
        listing = cli("config", "list", "-f", form).stdout
        assert "openai/x" in listing and "sk-secret" not in listing
    assert "sk-secret" in cli("config", "list", "--show-secrets").stdout
    assert "Did you mean ocr.lang?" in cli("config", "set", "ocr.lnag", "ru").stderr
    assert cli("config", "set", "image.quality", "many").returncode == 1
    assert "is valid" in cli("config", "validate").stdout


def test_an_exact_output_name_is_kept_and_json_follows_from_it():
    cli("-", "-o", ".notes.md", "--pure", stdin=b"words")
    cli("-", "-o", "data.json", stdin=b"words")
    assert Path(".notes.md").read_text() == "words\n"
    assert json.loads(Path("data.json").read_text())["text"] == "words"


@pytest.mark.skipif(sys.platform == "win32", reason="needs /dev/stdin")
def test_a_pipe_is_read_like_stdin():
    assert cli("/dev/stdin", "--pure", stdin=b"words").stdout == "words\n"


@pytest.mark.skipif(os.name == "nt", reason="it needs a POSIX shell")
@pytest.mark.parametrize("rows", [1, 300_000])  # in the process, and in a worker
def test_a_closed_stderr_loses_only_the_messages(rows):
    Path("a.csv").write_text("name,size\n" + "oak,12\n" * rows)
    command = ["sh", "-c", '"$0" -m markitai a.csv --pure --pages 1 2>&-', sys.executable]
    text = subprocess.run(command, capture_output=True, check=True, text=True).stdout
    assert text.splitlines()[2:] == ["| oak | 12 |"] * rows
