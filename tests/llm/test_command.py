"""Enhancement from the command line to the files on disk."""

import json

import yaml

from tests.llm.provider import SUMMARY, Reply
from tests.support import cli


def test_a_file_is_enhanced_and_the_repeat_is_free(provider, tmp_path, monkeypatch):
    monkeypatch.setenv("MODEL", "openai/gpt-4o-mini")
    monkeypatch.setenv("OPENAI_API_BASE", provider.url)
    (tmp_path / "a.md").write_text("# Sales\n\nThe fore- cast is good.\n\nWe sold 95000.\n")
    changes = [(2, "fore- cast", "forecast"), (3, "95000", "59000")]
    edits = [{"id": number, "old": old, "new": new} for number, old, new in changes]
    provider.script = [Reply(SUMMARY | {"edits": edits})]
    items = []
    for folder in ("first", "second"):
        done = cli(tmp_path / "a.md", "--llm", "--json", "-o", tmp_path / folder)
        items += json.loads(done.stdout)["items"]
        _, head, body = (tmp_path / folder / "a.md.llm.md").read_text().split("---\n")
        assert body == "\n# Sales\n\nThe forecast is good.\n\nWe sold 95000.\n"
        assert yaml.safe_load(head)["tags"] == ["sales", "annual-report"]
    assert [(item["llm_cache_hit"], item["cost_usd"] > 0) for item in items] == [
        (False, True),
        (True, False),
    ]
    assert "kept its original text" in items[1]["warnings"][0]
    assert len(provider.requests) == 1


def test_no_model_fails_a_batch_at_once(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.txt").write_text("Sales")
    done = cli(tmp_path / "in", "--llm", "-o", tmp_path / "out")
    assert done.returncode == 1
    assert "llm.model_list" in done.stderr
    assert not list(tmp_path.glob("out/*.md"))
