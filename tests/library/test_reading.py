import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from markitai.errors import MarkitaiError
from markitai.library import headings, reading
from markitai.library.budget import Budget, as_json
from markitai.writers.tokens import estimate_tokens

BLOCKS = [
    "# One",
    "## Two ##",
    "Setext\n======",
    "Under\nlined\n---",
    "---",
    "#hashtag",
    "Plain text. " * 30,
    "Long sentence here. " * 200,
    "日本語の文です。" * 300,
    "```py\n# comment\n\nx = 1\n```",
    "````\n```\n# inner\n```\n````",
    "~~~\n# tilde\n~~~",
    "Text\n\n    # indented\n\n    code\n\nText",
    "- item\n  ```sh\n  # in a list\n  ```\n- other\n---",
    "> ```\n> # quoted\n> ```",
    "<!--\n# commented\n-->",
    "| a | b |\n|---|---|\n" + "| 1 | 2 |\n" * 200 + "| 3 | 4 |",
    "a | b\n--|--\n1 | 2",
]
documents = st.lists(st.sampled_from(BLOCKS), max_size=10).map(lambda b: "\n\n".join(["Top", *b]))

MANUAL = """\
---
title: Guide
tags: [setup, "a, b"]
owner: {team: docs, years: [2023, 2024]}
---

# Guide

## 1. **Install**

### Linux

Use the package.

```sh
apt install it
```

## 2. Remove

### Linux

Purge it.

1. Then:
   ```py
   if done:
       stop()
   ```

## C

## C++

## 第3章 設定
"""


def parts(document, budget, first=None):
    reply = first or reading.read(document, budget)
    yield reply
    while reply["next_cursor"]:
        reply = reading.read(document, budget, cursor=reply["next_cursor"])
        yield reply


@given(documents, st.integers(100, 4000))
def test_parts_add_up_and_know_their_lines(new_desk, text, size):
    read = ""
    for part in parts(new_desk().add(text), Budget(size)):
        assert 0 < len(part["markdown"]) <= size
        assert part["line"] == read.count("\n") + 1
        read += part["markdown"]
    assert read == text


@given(documents)
def test_headings_and_code_are_where_commonmark_has_them(new_desk, text):
    tokens = MarkdownIt().enable("table").parse(text)
    document = new_desk().add(text)
    assert [(section.level, section.line) for section in document.sections()] == [
        (int(token.tag[1]), token.map[0] + 1) for token in tokens if token.type == "heading_open"
    ]
    blocks = reading.code_blocks(document, Budget())["blocks"]
    assert [(block["line"], block["language"], block["markdown"] + "\n") for block in blocks] == [
        (token.map[0] + 1, token.info, token.content) for token in tokens if token.tag == "code"
    ]


@given(documents, st.integers(1, 300), st.integers(0, 50))
def test_lines_are_the_files_own(new_desk, text, first, more):
    lines = text.splitlines(keepends=True)
    first = min(first, len(lines))
    reply = reading.read(new_desk().add(text), Budget(10**6), lines=f"{first}-{first + more}")
    assert reply["markdown"] == "".join(lines[first - 1 : first + more])


def test_a_part_ends_between_blocks_and_keeps_a_heading_with_its_text(desk):
    opening = "Some words. " * 5 + "\n\n"
    document = desk.add(opening + "## Next\n\n```\none\n\ntwo\n\n" + "three\n" * 20 + "```\n")
    assert reading.read(document, Budget(100))["markdown"] == opening


def test_a_continued_table_gives_its_header_apart(desk):
    document = desk.add("| id | name |\n| --- | --- |\n" + "| 1 | x |\n" * 1000)
    first, *others = parts(document, Budget(2000))
    assert "table_header" not in first
    assert {part["table_header"] for part in others} == {"| id | name |\n| --- | --- |"}
    assert all(part["markdown"].startswith("| 1 | x |\n") for part in others)


@pytest.mark.parametrize("text", ["word " * 50_000, "漢字かな。" * 20_000, "x" * 200_000])
def test_the_default_bound_is_in_tokens(desk, text):
    replies = list(parts(desk.add(text), Budget()))
    assert 7000 < max(estimate_tokens(as_json(reply)) for reply in replies) <= 8000
    assert "".join(reply["markdown"] for reply in replies) == text


def test_page_markers_give_pages_and_separate_ranges_continue(desk):
    pages = [f"<!-- Page number: {number} -->\n\n" + "text\n\n" * 40 for number in range(1, 6)]
    document = desk.add("".join(pages))
    replies = list(parts(document, Budget(200), reading.read(document, Budget(200), "2,4-9")))
    assert "".join(reply["markdown"] for reply in replies) == pages[1] + pages[3] + pages[4]
    assert (replies[0]["page"], replies[-1]["page"]) == (2, 5)


@pytest.mark.parametrize(
    "arguments",
    [{"lines": "0-3"}, {"lines": "999"}, {"lines": "a"}, {"pages": "1"}, {"cursor": "5.0.3"}],
)
def test_bad_places_are_refused(desk, arguments):
    with pytest.raises(MarkitaiError) as refusal:
        reading.read(desk.add(MANUAL), Budget(), **arguments)
    assert refusal.value.code == "INVALID_ARGUMENT"


@pytest.mark.parametrize(
    ("heading", "path"),
    [
        ("install", "Guide > 1. Install"),
        ("## 7. *INSTALL*", "Guide > 1. Install"),
        ("2", "Guide > 2. Remove"),
        ("Remove > linux", "Guide > 2. Remove > Linux"),
        ("Guide > 2. Remove > Linux", "Guide > 2. Remove > Linux"),
        ("c++", "Guide > C++"),
        ("設定", "Guide > 第3章 設定"),
    ],
)
def test_a_section_is_found_without_case_markup_or_numbering(desk, heading, path):
    reply = headings.section(desk.add(MANUAL), Budget(), heading)
    assert reply["heading_path"] == path
    assert "matches" not in reply


def test_duplicates_are_listed_and_a_miss_suggests_the_nearest(desk):
    document = desk.add(MANUAL)
    reply = headings.section(document, Budget(), "Linux")
    assert reply["markdown"] == "### Linux\n\nUse the package.\n\n```sh\napt install it\n```\n\n"
    assert [match["line"] for match in reply["matches"]] == [11, 21]
    with pytest.raises(MarkitaiError, match=r'nearest are "Guide > 1\. Install"'):
        headings.section(document, Budget(), "instal")


def test_an_outline_too_long_is_made_shallower_and_one_asked_for_continues(desk):
    chapter = "# Chapter\n\n" + "## Part\n\ntext\n\n" * 200
    document = desk.add(chapter * 5)
    reply = headings.outline(document, Budget())
    assert [entry["chars"] for entry in reply["headings"]] == [len(chapter)] * 5
    assert (reply["depth"], reply["deeper_headings"]) == (1, 1000)
    lines, cursor = [], None
    while cursor or not lines:
        reply = headings.outline(document, Budget(3000), 2, cursor)
        assert len(as_json(reply)) <= 3000
        lines += (entry["line"] for entry in reply["headings"])
        cursor = reply["next_cursor"]
    assert len(set(lines)) == len(lines) == 1005


def test_code_by_language_and_whole_frontmatter(desk):
    document = desk.add(MANUAL)
    (block,) = reading.code_blocks(document, Budget(), "Python")["blocks"]
    assert block["markdown"] == "if done:\n    stop()"
    assert block["heading_path"] == "Guide > 2. Remove > Linux"
    assert reading.frontmatter(document, Budget())["frontmatter"] == {
        "title": "Guide",
        "tags": ["setup", "a, b"],
        "owner": {"team": "docs", "years": [2023, 2024]},
    }


def test_a_heading_is_not_left_alone_before_one_enormous_line(desk):
    reply = reading.read(desk.add("# Title\n\n" + "word " * 1000), Budget(100))
    assert reply["markdown"] == "# Title\n\n" + "word " * 18


def test_long_titles_and_many_duplicates_stay_within_the_bound(desk):
    parents = "".join(f"{'#' * level} {'長' * 400}\n\n" for level in range(1, 6))
    document = desk.add(parents + ("###### Twin\n\n" + "漢字。" * 4000 + "\n\n") * 30)
    reply = headings.section(document, Budget(), "twin")
    assert reply["total_matches"] == 30 and reply["heading_path"].endswith("… > Twin")
    assert estimate_tokens(as_json(reply)) <= 8200


def test_a_miss_tells_apart_titles_that_differ_only_in_signs(desk):
    with pytest.raises(MarkitaiError) as miss:
        headings.section(desk.add("# C++ setup\n\n# C# setup\n"), Budget(), "setup")
    assert miss.value.hint == 'The nearest are "C# setup", "C++ setup".'
