import json
import re

from hypothesis import given
from hypothesis import strategies as st

from markitai.document import (
    Aside,
    Code,
    Document,
    Heading,
    Item,
    ListBlock,
    Note,
    NoteRef,
    PageStart,
    Paragraph,
    Quote,
    Table,
)
from markitai.options import Options, OutputOptions
from markitai.writers.chunks import chunk_lines
from tests.support import convert


def chunks(blocks, size=512):
    options = Options(OutputOptions(profile="rag", chunk_tokens=size))
    return list(map(json.loads, chunk_lines(Document(blocks), options, source="a", folder=None)))


def test_chunks_follow_headings_and_know_their_pages():
    blocks = [
        PageStart(1),
        Heading(1, ["Book"]),
        Heading(2, ["One"]),
        Paragraph(["It runs", NoteRef("1"), " ", PageStart(2), "on."]),
        PageStart(3),
        Heading(2, ["Two"]),
        Note("1", [Paragraph(["Far."])]),
    ]
    assert [(c["text"], c["headings"], c["pages"], c["tokens"]) for c in chunks(blocks)] == [
        ("# Book\n\n## One\n\nIt runs[^1] on.", ["Book", "One"], [1, 2], 8),
        ("## Two\n\n[^1]: Far.", ["Book", "Two"], [3], 5),
    ]


def test_ids_are_unique_and_survive_changes_elsewhere():
    section = [Heading(1, ["Same"]), Paragraph(["Text"])]
    before = [chunk["id"] for chunk in chunks(section * 2)]
    after = [chunk["id"] for chunk in chunks([Paragraph(["New"]), *section * 2])]
    assert len(set(before)) == 2
    assert after[1:] == before


class Streamed:
    def __iter__(self):
        yield ["Item", "Price"]
        yield from ([f"item {n}", str(n)] for n in range(5000))


def test_a_split_table_repeats_its_header():
    found = chunks(
        [PageStart(1), Table(Streamed(), width=2, page_starts={4000: PageStart(2)})], 100
    )
    assert all(c["text"].startswith("| Item | Price |\n| --- | --- |\n| item") for c in found)
    rows = [line for chunk in found for line in chunk["text"].split("\n")[2:]]
    assert rows == [f"| item {n} | {n} |" for n in range(5000)]
    assert (found[0]["pages"], found[-1]["pages"]) == ([1], [2])
    assert max(chunk["tokens"] for chunk in found) <= 100


def test_split_code_stays_fenced():
    lines = [f"    x = {n}" if n % 5 else "" for n in range(1, 60)]
    texts = [chunk["text"] for chunk in chunks([Code("\n".join(lines), "py")], 40)]
    assert len(texts) > 2
    assert all(text.startswith("```py\n") and text.endswith("\n```") for text in texts)
    assert [line for text in texts for line in text.split("\n")[1:-1] if line] == list(
        filter(None, lines)
    )


def test_each_slide_has_chunks_of_its_own():
    blocks = [block for n in (1, 2) for block in (PageStart(n, "slide"), Paragraph(["Point"]))]
    assert [chunk["pages"] for chunk in chunks(blocks)] == [[1], [2]]


def test_markdown_input_is_cut_by_its_own_structure(tmp_path):
    rows = "".join(f"|{n}|{n}|\n" for n in range(40))
    (tmp_path / "a.md").write_text(f"Top\n===\n\n* kept _as is_\n\n## Data\n\n|a|b|\n|-|-|\n{rows}")
    result = convert(tmp_path / "a.md", {"output": {"profile": "rag", "chunk_tokens": 50}})
    assert result.chunks_file.name == "a.md.chunks.jsonl"
    first, *others = map(json.loads, result.chunks_file.read_text().splitlines())
    assert (first["text"], first["source"]) == ("Top\n===\n\n* kept _as is_", "a.md")
    assert len(others) > 1
    assert all(c["headings"] == ["Top", "Data"] and "|a|b|\n|-|-|\n" in c["text"] for c in others)


@st.composite
def documents(draw):
    """Blocks, and the page of each word in them. Every word is different."""
    pages, page = {}, [0]

    def words(most):
        made = [f"w{len(pages) + n}" for n in range(draw(st.integers(1, most)))]
        pages.update(dict.fromkeys(made, page[0]))
        return " ".join(made)

    def turn():
        page[0] += 1
        return PageStart(page[0])

    def some(depth):
        return [draw(st.sampled_from(kinds[: 10 if depth else 6]))(depth - 1) for _ in times()]

    def times():
        return range(draw(st.integers(1, 3)))

    kinds = [
        lambda _: Paragraph([words(60)]),
        lambda _: Paragraph([words(30), " ", turn(), words(30)]),
        lambda _: Heading(draw(st.integers(1, 3)), [words(3)]),
        lambda _: Code("\n".join(words(40) for _ in times())),
        lambda _: Table([["a", "b"], *([words(3), words(40)] for _ in times())]),
        lambda _: turn(),
        lambda depth: Quote(some(depth)),
        lambda depth: Aside("comment", some(depth)),
        lambda depth: ListBlock([Item(some(depth)) for _ in times()]),
        lambda depth: ListBlock([Item(some(depth)) for _ in times()], start=1),
    ]
    return [turn(), *some(2), *some(1)], pages


@given(documents(), st.integers(30, 120))
def test_chunks_hold_every_word_once_in_order_within_the_size(document, size):
    blocks, pages = document
    found = chunks(blocks, size)
    words = [re.findall(r"w\d+", chunk["text"]) for chunk in found]
    assert [word for some in words for word in some] == list(pages)
    for chunk, some in zip(found, words, strict=True):
        assert {pages[word] for word in some} <= set(chunk["pages"])
        lone_row = chunk["text"].startswith("| a | b |") and chunk["text"].count("\n") == 2
        assert chunk["tokens"] <= size + (7 if lone_row else 0)  # rather than cut the row
