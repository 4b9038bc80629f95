import asyncio
import json
import random
import shutil
import subprocess
import sys
import time

import pytest

from markitai.library import reading
from markitai.library.budget import Budget
from markitai.library.documents import Library
from markitai.library.scopes import Searcher
from markitai.library.search import Request
from markitai.pipeline import Pipeline
from markitai.source import locate
from tests.support import cli, options

pytestmark = pytest.mark.anyio


@pytest.fixture
async def library():
    library = Library(Pipeline())
    yield library
    library.close()
    await library.pipeline.aclose()


def notes(folder, count, words=10):
    folder.mkdir(exist_ok=True)
    chance = random.Random(1)
    for number in range(count):
        text = " ".join(f"w{chance.randrange(10**6)}" for _ in range(words))
        (folder / f"{number}.md").write_text(f"# Note\n\ncommon only{number}\n\n{text}\n")
    return folder


async def read(library, path, chosen):
    reply = await library.read(locate(path), chosen, lambda d: reading.read(d, Budget(10**7)))
    return reply["markdown"]


def size_of(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    "damage", ["deleted", "garbage", "cut short", "scribbled on", "text", "facts", "blocked"]
)
async def test_losing_the_store_loses_nothing(library, tmp_path, home, damage):
    file = notes(tmp_path, 1, 5000) / "0.md"
    await read(library, file, options())
    (database,) = home.rglob("*.sqlite")
    data = database.read_bytes()
    shutil.rmtree(home / "py-cache")
    if damage == "blocked":
        (home / "py-cache").write_text("a file where the folder should be")
    elif damage != "deleted":
        left = {"garbage": b"x" * 9000, "cut short": data[:20000]}
        left |= {"text": data.replace(b"common", b"comet!"), "facts": data.replace(b'{"', b"{{")}
        database.parent.mkdir(parents=True)
        database.write_bytes(left.get(damage, data[:16384] + b"\xff" * (len(data) - 16384)))
    assert await read(library, file, options()) == file.read_text()


async def test_the_store_is_bounded_even_by_a_document_too_large_for_it(library, tmp_path, home):
    chosen = options({"cache": {"max_size_bytes": 1_000_000}})
    searcher = Searcher(library, None)
    for number in range(30):
        folder = notes(tmp_path / str(number), 1, 8000 + number)
        assert (await searcher.search(Request("common"), locate(folder), chosen))["results"]
    huge = notes(tmp_path / "huge", 1, 150_000) / "0.md"
    assert await read(library, huge, chosen) == huge.read_text()
    assert 200_000 < size_of(home) <= 1_000_000
    larger_than_the_store = notes(tmp_path / "many", 12, 8000)
    reply = await searcher.search(Request("only3"), locate(larger_than_the_store), chosen)
    assert reply["results"][0]["file"].endswith("3.md")


async def test_cache_switches(library, tmp_path, home):
    file = tmp_path / "a.csv"
    file.write_text("a,b\n1,2\n")

    async def converted_at(chosen):
        reply = await library.read(locate(file), chosen, lambda d: reading.frontmatter(d, Budget()))
        return reply["frontmatter"]["markitai_processed"]

    await converted_at(options({"cache": {"enabled": False}}))
    assert not list(home.iterdir())
    first = await converted_at(options(page_markers=True))
    assert await converted_at(options(page_markers=True)) == first
    refreshed = await converted_at(options(page_markers=True, refresh=True))
    assert refreshed > first
    assert await converted_at(options(page_markers=True)) == refreshed
    assert await converted_at(options(text_only=True)) > refreshed


async def test_a_folder_search_answers_in_time_and_goes_on(library, tmp_path):
    folder = locate(notes(tmp_path, 40))
    searcher = Searcher(library, patience=1e-6)
    reply = await searcher.search(Request("common"), folder, options())
    assert reply["pending"] > 0 and reply["pending"] + reply["documents"] == 40
    deadline = time.monotonic() + 60
    while reply["pending"] and time.monotonic() < deadline:
        await asyncio.sleep(0.1)
        reply = await searcher.search(Request("only39"), folder, options())
    assert reply["documents"] == 40
    assert reply["results"][0]["file"].endswith("39.md")


def test_processes_share_the_store(tmp_path):
    command = [sys.executable, "-m", "markitai", "search", "only7", notes(tmp_path, 20), "--json"]
    running = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(4)]
    for process in running:
        reply = json.loads(process.communicate()[0])
        assert (reply["documents"], len(reply["results"])) == (20, 1)
    assert json.loads(cli("search", "common", "--json").stdout)["documents"] == 20


async def test_ranking_does_not_depend_on_when_files_were_stored(library, tmp_path):
    searcher, folder = Searcher(library, None), locate(notes(tmp_path, 100))
    request = Request("common", max_chars=10**6)
    first = await searcher.search(request, folder, options())
    assert first == await searcher.search(request, folder, options())
    assert len(first["results"]) == 80 and "note" in first


async def test_a_search_of_everything_recovers_what_a_lost_store_had(library, tmp_path, home):
    (tmp_path / "a.csv").write_text("city,stock\nOslo,7\n")
    await read(library, tmp_path / "a.csv", options())
    shutil.rmtree(home / "py-cache" / "library")
    reply = await Searcher(library, None).search(Request("Oslo"), None, options())
    assert [hit["file"] for hit in reply["results"]] == [str(tmp_path / "a.csv")]


async def test_tending_goes_on_where_its_last_turn_ended(library, tmp_path):
    (tmp_path / "in").mkdir()
    for number in range(3):
        (tmp_path / "in" / f"{number}.txt").write_text(
            f"Number {number}. {'Text. ' * 99}\n\n" * 300
        )
    assert cli(tmp_path / "in", "-o", tmp_path / "out").returncode == 0
    turns = [await library.tend(options(), seconds=0) for _ in range(8)]
    assert turns[:4] == [False] * 4 and turns[-1]
    searcher = Searcher(library, None)
    assert (await searcher.search(Request("number"), None, options()))["documents"] == 3
    assert not searcher.index_is_behind


async def test_a_conversion_without_the_cache_does_not_hide_later_ones(library, tmp_path):
    searcher = Searcher(library, None)
    for name in "ab":
        (tmp_path / f"{name}.txt").write_text(f"Only {name}{name}.")
    await read(library, tmp_path / "a.txt", options({"cache": {"enabled": False}}))
    await searcher.search(Request("aa"), None, options())
    assert cli(tmp_path / "b.txt", "-o", tmp_path / "out").returncode == 0
    assert (await searcher.search(Request("bb"), None, options()))["results"]


async def test_a_folder_search_says_what_it_passed_over(library, tmp_path):
    folder = notes(tmp_path / "notes", 1)
    (folder / "elsewhere.md").symlink_to(notes(tmp_path / "other", 1) / "0.md")
    (folder / ".hidden.md").write_text("common")
    reply = await Searcher(library, None).search(Request("common"), locate(folder), options())
    (warning,) = reply["warnings"]
    assert reply["documents"] == 1 and "elsewhere.md" in warning


@pytest.mark.parametrize("name", ["a.MD", "a.markdown", "a.mdx"])
async def test_markdown_is_read_as_it_is_under_any_of_its_names(library, tmp_path, name):
    (tmp_path / name).write_text("# A\n* one\n")
    assert await read(library, tmp_path / name, options()) == "# A\n* one\n"
