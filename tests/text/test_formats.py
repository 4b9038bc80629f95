import base64
import io
import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from markitai import readers
from markitai.context import Context
from markitai.options import Options
from markitai.source import Source
from tests.text.samples import NOTEBOOK, OPENAPI, SAMPLES

EXPECTED = {
    "a.ipynb": "# Rain\nTotals\n\n```\nleft open\n```\n\n```julia\nf()\n```\n\n"
    "```text\n100%\ndone\n```\n\n| a | b |\n| --- | --- |\n| 1 | 2 |\n\n$x^2$\n\n"
    "```text\nOops\nline 1\n```",
    "a.srt": "(00:00:01) Hello\n\n(00:00:03) 42",
    "a.vtt": "(00:01) Ann: A & B\n\n(00:03) NOTE it",
    "a.rss": "# News\n\n## [One](https://x.org/1)\n\n**Hi**",
    "a.xls": "## S\n\n| a | b | c |\n| --- | --- | --- |\n| 25.00% |  | 2024-01-05 |",
    "a.rst": "# Title\n\nSee *this*, `b` and [it](https://x.org).\n\n```python\nf()\n```\n\n"
    "**function** `f(a)`\n\nDoes it.\n\n- **param a**: first\n\n"
    "| a | b |\n| --- | --- |\n| 1 | 2 |",
    "a.org": "# First\n\nSome **bold**, `a_b`, a/b/c and [a link](https://x.org).[^1]\n\n"
    "- [x] one\n  - nested\n\n```python\n* x\n```\n\n| a | b |\n| --- | --- |\n| 1 | 2 |\n\n"
    "[^1]: The note.",
    "a.tex": "# Gödel\n\n## Start\n\nOur **tool** is 5% of $x^2$ [k].[^1]\n\n1. one\n2. two\n\n"
    "| a & b | c |\n| --- | --- |\n| 1 | 2 |\n\n```c\nif (a % 2) {\n```\n\n[^1]: Yes.",
    "a.yaml": "# a.yaml\n\n- **Servers:** https://x.org\n\n## POST /a\n\n### Request body\n\n"
    "`application/json`: array of integer\n\n**Example, built from the schema**\n\n"
    "```json\n[\n  0\n]\n```\n\n### Response 200\n\nOK\n\n`application/json`\n\n**Example**\n\n"
    '```json\n{\n  "id": 1\n}\n```',
    "api.json": "# Pets\n\n- **Version:** 1\n\n## PUT /pets/{id}\n\nChange a pet\n\n"
    "- **Tags:** pets\n\n### Parameters\n\n| Name | In | Type | Required | Description |\n"
    "| --- | --- | --- | --- | --- |\n| id | path | integer | yes |  |\n\n### Request body\n\n"
    "`application/json`: Pet\n\n**Example, built from the schema**\n\n"
    '```json\n{\n  "name": "string",\n  "mother": {}\n}\n```\n\n### Response 200\n\nDone\n\n'
    "`text/plain`\n\n**Example**\n\n```\nok\n```\n\n## Schemas\n\n### Pet\n\n"
    "| Field | Type | Required | Description |\n| --- | --- | --- | --- |\n"
    "| name | string | yes |  |\n| mother | Pet | no |  |",
}


@pytest.mark.parametrize("name", EXPECTED)
def test_exact_output(body, name):
    assert body(name, SAMPLES[name]) == EXPECTED[name]


def test_content_decides_among_json_and_yaml(body):
    assert body("api.yml", yaml.safe_dump(OPENAPI, sort_keys=False)) == EXPECTED["api.json"]
    assert body("a.json", json.dumps(NOTEBOOK, indent=1)) == EXPECTED["a.ipynb"]
    assert body("a.yaml", "openapi: 3.1\nport: 80") == "```yaml\nopenapi: 3.1\nport: 80\n```"


def test_an_api_that_cannot_be_parsed_says_why(warned):
    assert warned("a.yaml", "openapi: 3.0.0\npaths:\n\t/a: {}") == ["malformed"]
    assert warned("a.json", '{"openapi": "3.0.0", "paths": {},}') == ["malformed"]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.py", 'a = """\n```\n"""', '````python\na = """\n```\n"""\n````'),
        ("run", "#!/usr/bin/env python3", "```python\n#!/usr/bin/env python3\n```"),
        ("a.log", "\x1b[31merror\x1b[0m", "```log\nerror\n```"),
        ("a.toml", "a = 1", "```toml\na = 1\n```"),
        ("a.jsonl", "{}\n{}", "```jsonl\n{}\n{}\n```"),
        ("a.xml", "<a> <b/></a>", "```xml\n<a> <b/></a>\n```"),
        ("a.json", '{"a":1.10,"a":[]}', '```json\n{\n  "a": 1.10,\n  "a": []\n}\n```'),
    ],
)
def test_data_and_code_are_fenced_as_typed(body, name, text, expected):
    assert body(name, text) == expected


@given(
    st.recursive(
        st.none() | st.integers() | st.text('a"\\[]{},: '),
        lambda inner: st.lists(inner) | st.dictionaries(st.text('a"]:'), inner),
        max_leaves=10,
    )
)
def test_one_line_of_json_is_indented(value):
    source = Source("a.json", data=json.dumps(value).encode())
    (code,) = readers.read(source, Context(Options(), None, None)).blocks
    assert code.text == json.dumps(value, indent=2)


def test_notebook_pictures_become_assets(convert):
    stream = io.BytesIO()
    Image.new("RGB", (80, 80)).save(stream, "png")
    bundle = {"image/png": base64.b64encode(stream.getvalue()).decode()}
    cells = [
        {
            "cell_type": "markdown",
            "source": "![A](attachment:a.png)",
            "attachments": {"a.png": bundle},
        },
        {
            "cell_type": "code",
            "source": "",
            "outputs": [{"data": bundle | {"text/plain": "<Figure>"}}],
        },
    ]
    result = convert("a.ipynb", json.dumps({"cells": cells}))
    link = f".markitai/assets/{result.assets[0].name}"
    assert result.markdown == f"![A]({link})\n\n![]({link})\n"


def test_an_old_notebook_with_half_a_surrogate_pair(body):
    cells = [
        {"cell_type": "heading", "level": 2, "source": "A"},
        {
            "cell_type": "code",
            "input": "x",
            "outputs": [{"output_type": "pyout", "text": "\ud83d😀"}],
        },
    ]
    assert body("a.ipynb", json.dumps({"worksheets": [{"cells": cells}]})) == (
        "## A\n\n```python\nx\n```\n\n```text\n\ufffd😀\n```"
    )


def test_svg_gives_its_visible_text(convert):
    result = convert("a.svg", SAMPLES["a.svg"])
    picture = f"![Plan](.markitai/assets/{result.assets[0].name})"
    assert result.markdown == f"{picture}\n\nPlan\n\nInput  \nside\n"
    assert [notice.code for notice in result.notices] == ["hidden_text"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "a.rst",
            ".. include:: PATH\n\n.. raw:: html\n   :file: PATH\n\n.. csv-table::\n   :file: PATH",
        ),
        ("a.tex", r"A \input{PATH}"),
        ("a.org", 'A\n#+INCLUDE: "PATH"'),
        ("a.xml", '<!DOCTYPE a [<!ENTITY e SYSTEM "PATH">]><a>&e;</a>'),
        ("a.yaml", "openapi: 3.0.0\npaths: {/a: {$ref: 'PATH'}}"),
    ],
)
def test_no_other_file_is_read(body, tmp_path, name, text):
    other = tmp_path / "other.txt"
    other.write_text("get: {summary: private}")
    assert "summary" not in body(name, text.replace("PATH", str(other))).replace(str(other), "")


PLUGIN = """
from markitdown import DocumentConverter, DocumentConverterResult

class Shout(DocumentConverter):
    def accepts(self, file_stream, stream_info, **kwargs):
        return stream_info.extension == ".shout"

    def convert(self, file_stream, stream_info, **kwargs):
        return DocumentConverterResult("# " + file_stream.read().decode().upper())

def register_converters(markitdown, **kwargs):
    markitdown.register_converter(Shout())
"""


def test_plugins_read_unknown_formats_only_when_enabled(body, failure, tmp_path, monkeypatch):
    record = tmp_path / "shout-1.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Name: shout\nVersion: 1\n")
    (record / "entry_points.txt").write_text("[markitdown.plugin]\nshout = shout_plugin\n")
    (tmp_path / "shout_plugin.py").write_text(PLUGIN)
    monkeypatch.syspath_prepend(tmp_path)
    enabled = {"markitdown": {"plugins": True}}
    assert body("a.shout", "hello") == "hello"
    assert body("a.shout", "hello", enabled) == "# HELLO"
    assert body("a.other", "hello", enabled) == "hello"
    assert failure("a.other", bytes(range(256)), enabled).code == "UNSUPPORTED_FORMAT"


def test_a_very_long_line_of_rst_is_read(body):
    assert body("a.rst", "word " * 5000) == ("word " * 5000).strip()


def test_an_accent_deep_in_one_long_line_decides_the_encoding(body):
    assert body("a.txt", "word " * 20_000 + "é").endswith("word é")


def test_latex_macros_are_expanded_in_text_and_maths(body):
    text = r"""\newcommand{\be}{\begin{equation}} \def\ee{\end{equation}}
\newcommand{\norm}[2][2]{\lVert#2\rVert_#1} \newcommand\todo[1]{} \DeclareMathOperator{\tr}{tr}
\newcommand{\loop}{again\loop} \newenvironment{aside}{\begin{quote}}{\end{quote}}
\begin{document}
Say \todo{unseen}it \loop. % \be
\be \tr \norm[1]{\norm{x}} \label{a} \ee
\end{document} after"""
    assert body("a.tex", text) == (
        "Say it again.\n\n$$\n\\operatorname{tr} \\lVert \\lVert x\\rVert_2\\rVert_1\n$$"
    )


def test_an_unknown_latex_macro_keeps_its_arguments_apart(body):
    assert body("a.tex", r"\job{2020}{Editor} of {T}{V}") == "2020 Editor of TV"


def test_a_yaml_api_keeps_its_version_as_typed_and_its_prices_as_numbers(body):
    example = "{content: {application/json: {example: {price: 9.90}}}}"
    paths = f"paths: {{/a: {{get: {{responses: {{200: {example}}}}}}}}}"
    text = body("api.yaml", f"openapi: 3.0\ninfo: {{title: Shop, version: 1.10}}\n{paths}")
    assert "**Version:** 1.10" in text
    assert '"price": 9.9\n' in text
