"""Models that ignore the format: much is understood, and all of it is checked."""

import json

import pytest

from markitai.document import Document, Heading, Paragraph, Picture, Table, Verbatim
from markitai.readers.markdown import parse_blocks
from markitai.writers.markdown import to_markdown
from tests.llm.provider import SUMMARY

pytestmark = pytest.mark.anyio

ROUGH = """\
# Sales

We sold 95000 in the last quar- ter, see [the plan](https://example.org/7).

| Region | Sales |
| --- | --- |
| North | 12000 |

The outlook is *not* good.
"""
CLEAN = ROUGH.replace("quar- ter", "quarter")
EDIT = {"old": "quar- ter", "new": "quarter"}
METADATA = SUMMARY | {"tags": ["sales", "annual-report"]}
LABELS = "description: A report about sales.\ntags: [sales, annual report]"


def repaired(request):
    return request.text.replace("quar- ter", "quarter")


async def outcome(enhance, provider, reply, markdown=ROUGH):
    provider.script = [reply]
    done = await enhance(parse_blocks(markdown, None), router_settings={"num_retries": 0})
    codes = [notice.code for notice in done.document.notices]
    return done.error.code if done.error else (to_markdown(done.document.blocks), codes, done)


@pytest.mark.parametrize(
    "reply",
    [
        {"cleaned_markdown": CLEAN, "frontmatter": SUMMARY},
        lambda request: {"cleaned_markdown": repaired(request), "frontmatter": SUMMARY},
        lambda request: f"{repaired(request)}\n\n{LABELS}",
        f"Here is the text:\n\n```markdown\n---\n{LABELS}\n---\n{CLEAN}```",
        f"<think>{{}}</think>Sure: {json.dumps(SUMMARY | {'edits': [EDIT]})} Anything else?",
        str(SUMMARY | {"edits": [EDIT | {"id": "<2>"}]}).replace("}]", "},]"),
        SUMMARY | {"edits": [EDIT | {"id": 1}], "blocks": [{"id": 2, "make": "keep"}]},
        {"Summary": SUMMARY["description"], "tags": "sales, annual report", "corrections": EDIT},
    ],
)
async def test_an_honest_answer_is_taken_in_any_form(enhance, provider, reply):
    text, codes, done = await outcome(enhance, provider, reply)
    assert (text, codes, done.document.metadata) == (CLEAN, [], METADATA)


@pytest.mark.parametrize(
    ("reply", "expected"), [(lambda request: request.text, ROUGH), (CLEAN, CLEAN), ([EDIT], CLEAN)]
)
async def test_an_answer_without_a_description_still_counts(enhance, provider, reply, expected):
    text, codes, _ = await outcome(enhance, provider, reply)
    assert (text, codes) == (expected, ["llm_description_refused"])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("95000", "59000"),
        ("12000", "21000"),
        ("*not* ", ""),
        ("The outlook is *not* good.", ""),
        ("good.", "good. It will improve."),
        (ROUGH, "Sales were mixed."),
    ],
)
async def test_text_written_out_again_cannot_change_facts(enhance, provider, old, new):
    reply = {"cleaned_markdown": ROUGH.replace(old, new), "frontmatter": SUMMARY}
    text, codes, _ = await outcome(enhance, provider, reply)
    assert (text, codes) == (ROUGH, ["llm_refused"])


@pytest.mark.parametrize(
    "reply", ["This is about what a firm did.", "I'm sorry, I can't.", "{}", '{"edits": [{"id', ""]
)
async def test_talk_or_broken_json_is_no_answer(enhance, provider, reply):
    assert await outcome(enhance, provider, reply) == "LLM_FAILED"


async def test_written_out_text_can_mark_headings_and_bullets(enhance, provider):
    provider.script = [SUMMARY | {"markdown": "## Sales plan\n\n- Sell more"}]
    done = await enhance([Paragraph(["Sales plan"]), Paragraph(["• Sell more"])])
    assert done.document.blocks[0] == Heading(2, ["Sales plan"])
    assert to_markdown(done.document.blocks) == "## Sales plan\n\n- Sell more\n"


async def test_prose_describes_a_document_with_nothing_to_repair(enhance, provider):
    provider.script = ["A table of sales by region."]
    done = await enhance([Table([["Region", "Sales"], ["North", "1"]])])
    assert done.document.metadata == {"description": "A table of sales by region."}


@pytest.mark.parametrize(
    ("reply", "alt"),
    [
        ({"caption": "A red box", "description": "It is red.", "extracted_text": ""}, "A red box"),
        ("A red box on white. It has no text.", "A red box on white."),
        ("I cannot see any picture in this message.", "own"),
        (None, "own"),  # an echo
    ],
)
async def test_a_picture_is_described_in_any_form(enhance, provider, tmp_path, reply, alt):
    from PIL import Image

    Image.new("RGB", (80, 80), "red").save(tmp_path / "a.png")
    provider.script = [lambda request: (reply or request.text) if request.pictures else SUMMARY]
    blocks = [Paragraph(["Sales", Picture(tmp_path / "a.png", alt="own")])]
    done = await enhance(
        blocks, {"image": {"alt_enabled": True}}, router_settings={"num_retries": 0}
    )
    assert done.document.blocks[0].inlines[1].alt == alt


async def test_markdown_input_changes_only_where_it_is_repaired(enhance, provider):
    typed = """\
Sales
=====

The last quar-
ter <!-- check --> has [a plan](https://example.org "Title").

See [[Wiki Page]], [this][1] and <u>that</u>
wrapped line.

* one quar- ter
* two

[1]: https://example.org/1"""
    provider.script = [SUMMARY | {"edits": [EDIT | {"id": 2}, EDIT | {"id": 4}]}]
    done = await enhance(Document([Verbatim(typed)], parsed=parse_blocks(typed, None)))
    expected = typed.replace("quar-\nter", "quarter").replace("quar- ter", "quarter")
    assert done.document.blocks == [Verbatim(expected)]


async def test_json_in_a_document_written_out_again_is_not_the_answer(enhance, provider):
    code = '\n```\n{"role": "user", "content": "What is the outlook?"}\n```\n'
    text, _, _ = await outcome(enhance, provider, repaired, ROUGH + code)
    assert text == CLEAN + code


async def test_a_line_that_repeats_a_heading_does_not_become_one(enhance, provider):
    text, _, _ = await outcome(enhance, provider, repaired, ROUGH + "\n- Sales\n")
    assert text == CLEAN + "\n- Sales\n"
