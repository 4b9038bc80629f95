import hashlib
import json

from markitai.document import Cell, Document, PageStart, Paragraph, Picture, Table
from markitai.options import Options
from markitai.result import Result
from markitai.source import Source
from markitai.writers.json import document_as_json
from markitai.writers.markdown import MarkdownWriter
from tests.support import convert


def as_json(blocks):
    writer = MarkdownWriter(blocks, Options(), None)
    body = "".join(writer.pieces())
    result = Result("a", markdown=body, pages=writer.pages)
    source = Source("a.pdf", data=b"x")
    return document_as_json(
        Document(blocks), result, source, Options(), base_markdown=body, llm_markdown=None
    )


def test_a_file_as_data(tmp_path):
    (tmp_path / "a.csv").write_bytes(content := b"name,note\nAda,a|*b*\n")
    file = convert(tmp_path / "a.csv", {"output": {"format": "json"}}).json_file
    data = json.loads(file.read_text())
    assert (file.name, data["schema_version"], data["status"]) == ("a.csv.json", "1.0", "completed")
    assert data["source"]["sha256"] == hashlib.sha256(content).hexdigest()
    assert data["tables"] == [
        {"page": None, "header": ["name", "note"], "rows": [["Ada", "a|*b*"]]}
    ]
    assert data["text"] == "name\tnote\nAda\ta|*b*"


def test_pages_have_their_own_text_and_pictures():
    picture = Picture(url="https://example.org/p.png", alt="P")
    data = as_json([PageStart(1), Paragraph(["One * ", PageStart(2), "two"]), Paragraph([picture])])
    assert [(page["number"], page["text"], page["images"]) for page in data["pages"]] == [
        (1, "One *", []),
        (2, "two", [picture.url]),
    ]
    assert data["pages"][1]["markdown"] == "two\n\n![P](https://example.org/p.png)"
    assert (data["images"][0]["page"], data["text"]) == (2, "One * two")


def test_merged_cells_fill_their_places():
    def cell(text, **span):
        return Cell([Paragraph([text])], **span)

    rows = [
        [cell("Region", rowspan=2), cell("Sales", colspan=2), ""],
        ["", "Q1", "Q2"],
        [cell("North", rowspan=2), "1", "2"],
        ["", "3"],
    ]
    assert as_json([PageStart(7), Table(rows, header_rows=2)])["tables"] == [
        {
            "page": 7,
            "header": ["Region", "Sales Q1", "Sales Q2"],
            "rows": [["North", "1", "2"], ["North", "3", ""]],
        }
    ]
