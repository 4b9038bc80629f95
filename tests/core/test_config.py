import json
from pathlib import Path

import pytest

from markitai.config import load_options
from markitai.errors import MarkitaiError, Notice, merge_notices


def warnings(loaded):
    return " ".join(notice.text() for notice in loaded.notices)


def test_arguments_beat_overrides_which_beat_the_file(home):
    (home / "config.json").write_text(
        '{"ocr": {"enabled": true, "lang": "ru"}, "image": {"quality": 9}}'
    )
    options = load_options(None, {"ocr": {"lang": "ko"}}, {"ocr": False, "llm": None}).options
    assert (options.ocr.enabled, options.ocr.lang, options.image.quality) == (False, "ko", 9)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_saved_on_windows_read_the_same(home, encoding):
    (home / "config.json").write_text('{\r\n"output": {"dir": "Ü"}}', encoding)
    (home / ".env").write_text("MODEL=openai/x\r\n", encoding)
    options = load_options().options
    assert (options.output.dir, options.variable("MODEL")) == ("Ü", "openai/x")


def test_a_misspelt_key_gets_the_nearest_name():
    loaded = load_options(overrides={"output": {"on_conflit": "skip"}})
    assert "output.on_conflit" in warnings(loaded)
    assert "Did you mean output.on_conflict?" in warnings(loaded)


@pytest.mark.parametrize(
    ("settings", "key"),
    [
        ({"output": {"on_conflict": "merge"}}, "output.on_conflict"),
        ({"ocr": {"enabled": "yes"}}, "ocr.enabled"),
        ({"batch": {"concurrency": 0}}, "batch.concurrency"),
        ({"image": {"filter": {"min_area": True}}}, "image.filter.min_area"),
        ({"llm": {"model_list": [{"model": "x"}]}}, "llm.model_list"),
        ({"cache": 3}, "cache"),
    ],
)
def test_a_wrong_value_names_its_key(settings, key):
    with pytest.raises(MarkitaiError, match=key):
        load_options(overrides=settings)


def test_letter_case_and_a_decimal_point_do_not_matter():
    options = load_options(
        None, {"output": {"profile": " RAG"}, "image": {"quality": 80.0}}
    ).options
    assert (options.output.profile, repr(options.image.quality)) == ("rag", "80")


def test_presets_are_case_blind_and_switches_beat_them():
    options = load_options(arguments={"preset": "RICH", "desc": False}).options
    assert options.llm.enabled and options.screenshot.enabled and not options.image.desc_enabled
    own = {"presets": {"Scan": {"ocr": True}}, "llm": {"enabled": True}}
    options = load_options(None, own, {"preset": "scan"}).options
    assert options.ocr.enabled and not options.llm.enabled


def test_the_process_beats_the_local_env_file_which_beats_the_home_one(home, monkeypatch):
    (home / ".env").write_text("MODEL=home\nGEMINI_API_KEY=home\nDEEPSEEK_API_KEY=home")
    Path(".env").write_text("MODEL=local\nGEMINI_API_KEY=local")
    monkeypatch.setenv("MODEL", "process")
    variable = load_options().options.variable
    names = ("MODEL", "GEMINI_API_KEY", "DEEPSEEK_API_KEY")
    assert list(map(variable, names)) == ["process", "local", "home"]


def test_a_local_env_file_cannot_redirect_the_users_key(home, monkeypatch):
    (home / ".env").write_text("OPENAI_API_KEY=mine")
    Path(".env").write_text("OPENAI_API_BASE=http://127.0.0.1:1\nMARKITAI_BROWSER_EXECUTABLE=./x")
    loaded = load_options()
    assert loaded.options.variable("OPENAI_API_BASE") is None
    assert loaded.options.variable("MARKITAI_BROWSER_EXECUTABLE") is None
    assert "OPENAI_API_BASE" in warnings(loaded)

    Path(".env").write_text("OPENAI_API_BASE=http://127.0.0.1:1\nOPENAI_API_KEY=${HOME}")
    variable = load_options().options.variable
    assert (variable("OPENAI_API_BASE"), variable("OPENAI_API_KEY")) == (
        "http://127.0.0.1:1",
        "${HOME}",
    )

    monkeypatch.setenv("OPENAI_API_KEY", "mine")
    assert load_options().options.variable("OPENAI_API_BASE") is None


def test_a_local_file_sets_only_how_output_looks(home):
    (home / "config.json").write_text('{"ocr": {"lang": "ru"}}')
    settings = {"output": {"profile": "rag", "dir": "/x"}, "llm": {"enabled": True}}
    Path("markitai.json").write_text(json.dumps(settings))
    loaded = load_options()
    options = loaded.options
    assert (options.output.profile, options.ocr.lang) == ("rag", "ru")
    assert (options.output.dir, options.llm.enabled) == (None, False)
    assert "output.dir, llm.enabled" in warnings(loaded)
    assert load_options("markitai.json").options.llm.enabled


def test_warnings_of_a_kind_merge_and_speak_the_callers_terms():
    notices = [Notice("scan", "Scanned", (page,), "Pass `ocr: true`.") for page in (1, 2, 3, 7)]
    (merged,) = merge_notices(notices)
    assert merged.text("mcp") == "Scanned (pages 1-3, 7). Pass `ocr: true`."
    assert merged.text("cli").endswith("Pass `--ocr`.")
    assert merged.text("python").endswith("Pass `ocr=True`.")
