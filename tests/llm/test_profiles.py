import re

import pytest
import yaml
from markdown_it import MarkdownIt

from markitai.passes.profiles import okf_index
from markitai.version import __version__
from tests.support import convert


def converted(tmp_path, profile, frontmatter="title: T", name="note.md"):
    (tmp_path / name).write_text(f"---\n{frontmatter}\n---\n\nText\n")
    path = convert(tmp_path / name, {"output": {"profile": profile}}).markdown_file
    return path.name, yaml.safe_load(path.read_text().split("---\n")[1])


def test_obsidian_properties_are_flat_and_its_tags_valid(tmp_path):
    given = """\
tag: "#one, two words"
tags: [2024, C++, "C#", a/b c/, "?!", हिंदी, one]
alias: Other
author: {name: A, links: [{url: u}]}"""
    _, properties = converted(tmp_path, "obsidian", given)
    assert properties["tags"] == ["one", "two-words", "_2024", "Cpp", "C-sharp", "a/b-c", "हिंदी"]
    assert properties["aliases"] == ["Other"]
    assert (properties["author.name"], properties["author.links"]) == ("A", ['{"url": "u"}'])


@pytest.mark.parametrize(
    ("profile", "name", "written"),
    [
        ("obsidian", "Q1 [draft] #2^x.md", "Q1 -draft- -2-x.md.md"),
        ("okf", "Index", "Index-page.md"),
        ("okf", "log.md", "log.md.md"),
        ("rag", "a#1.md", "a#1.md.md"),
    ],
)
def test_names(tmp_path, profile, name, written):
    assert converted(tmp_path, profile, name=name)[0] == written


def test_okf_frontmatter(tmp_path):
    _, concept = converted(tmp_path, "okf", "title: T\ntags: a, b\nown: 1")
    generated = concept.pop("generated")
    del concept["markitai_fingerprint"]
    expected = {"type": "Document", "title": "T", "resource": "note.md", "tags": ["a", "b"]}
    assert concept == expected | {"own": 1}
    assert generated["by"] == f"markitai/{__version__}"
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", generated["at"])


@pytest.mark.parametrize(("given", "kept"), [("Playbook", "Playbook"), ("''", "Document")])
def test_an_okf_type_is_never_empty(tmp_path, given, kept):
    assert converted(tmp_path, "okf", f"type: {given}")[1]["type"] == kept


def test_okf_index_groups_by_folder_and_keeps_text_as_text():
    index = okf_index([("sub/b (1).md", "[B]", "<b>Two\nlines"), ("a#.md", "", "")])
    head, body = index.split("---\n\n")
    assert head == '---\nokf_version: "0.2"\n'
    assert MarkdownIt().render(body) == (
        '<h1>Documents</h1>\n<ul>\n<li><a href="a%23.md">a#.md</a></li>\n</ul>\n<h1>sub</h1>\n'
        '<ul>\n<li><a href="sub/b%20%281%29.md">[B]</a> - &lt;b&gt;Two lines</li>\n</ul>\n'
    )


def test_heading_links_in_markdown_input_resolve_in_obsidian(tmp_path):
    code = "`[a](#one-two)`\n\n```\n[a](#one-two)\n```\n"
    (tmp_path / "a.md").write_text(f"# One: two\n\n[a](#one-two) [b](#other) {code}")
    result = convert(tmp_path / "a.md", {"output": {"profile": "obsidian"}})
    assert result.markdown == f"# One: two\n\n[a](#One%20two) [b](#other) {code}"
