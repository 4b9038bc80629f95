"""Ask the questions of a real server, and count what it takes to reach each answer.

    python scripts/questions/run.py CORPUS

CORPUS holds the `pdf-long` and `office` corpora. The agent here cannot think of other words, as a
model would: it searches for the question as it stands, and then follows one fixed plan.
"""

import argparse
import asyncio
import json
import os
import re
import sys
import tempfile
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters

Reply = dict[str, Any]
MOST_CHARS = 12_000
AIMED_CHARS = 6_000
ANSWER_SPAN = 400  # characters within which the answer's words must all be


def agent(question: str, place: str) -> Generator[tuple[str, Reply], Reply]:
    """Yields three calls at most. It is told the question and the replies, never the answer."""
    search = {"query": question, "within": place}
    reply = yield "search_docs", search
    if not reply["results"]:
        return
    best = reply["results"][0]
    if reply["next_cursor"]:
        yield "search_docs", search | {"cursor": reply["next_cursor"], "max_chars": 4500}
    lines = f"{max(best['line'] - 4, 1)}-"
    yield "read_document", {"file": best["file"], "lines": lines, "max_chars": 2000}


def passages(reply: Reply) -> Iterator[str]:
    yield reply.get("markdown", "")
    yield from (hit["markdown"] for hit in reply.get("results", ()))


def has_answer(passage: str, answer: str) -> bool:
    def bare(text: str) -> str:
        return re.sub(r"[\W_]+", "", text.casefold())

    text, words = bare(passage), [bare(word) for word in answer.split()]
    windows = (text[at : at + ANSWER_SPAN] for at in range(0, len(text), 20))
    in_order = ".{0,80}?".join(map(re.escape, words))
    return any(re.search(in_order, window) for window in windows)


async def call(client: Client, tool: str, arguments: Reply) -> tuple[Reply, int]:
    result = await client.call_tool(tool, arguments)
    if result.is_error:
        sys.exit(f"{tool} failed: {result.content}")
    reply: Reply = result.structured_content
    return reply, len(json.dumps(reply, ensure_ascii=False, separators=(",", ":")))


async def cost(client: Client, question: str, place: str, answer: str) -> tuple[int, int] | None:
    """Calls and characters, if the answer is reached."""
    plan = agent(question, place)
    step, calls, spent = next(plan), 0, 0
    while True:
        reply, size = await call(client, *step)
        calls, spent = calls + 1, spent + size
        if spent <= MOST_CHARS and any(has_answer(text, answer) for text in passages(reply)):
            return calls, spent
        try:
            step = plan.send(reply)
        except StopIteration:
            return None


async def main(corpus: Path, file: Path) -> None:
    questions = json.loads(file.read_text("utf-8"))["questions"]
    costs = []
    with tempfile.TemporaryDirectory() as home:
        environment = {"MARKITAI_HOME": home} | dict(os.environ)
        arguments = ["-m", "markitai", "mcp"]
        server = StdioServerParameters(command=sys.executable, args=arguments, env=environment)
        async with Client(server) as client:
            for each in questions:
                place = str((corpus / each["in"]).resolve())
                warm_up = {"query": "a", "within": place}  # a folder may take several calls
                while (await call(client, "search_docs", warm_up))[0].get("pending"):
                    pass
                costs.append(spent := await cost(client, each["question"], place, each["answer"]))
                outcome = f"{spent[0]} call(s) {spent[1]:>6,}" if spent else "not reached"
                print(f"{outcome:<18}{each['question']}")
    reached = [spent[1] for spent in costs if spent]
    print(
        f"{len(reached)} of {len(costs)} within three calls and {MOST_CHARS:,} characters; "
        f"{sum(size <= AIMED_CHARS for size in reached)} within {AIMED_CHARS:,}."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument(
        "--questions", type=Path, default=Path(__file__).with_name("questions.json")
    )
    flags = parser.parse_args()
    asyncio.run(main(flags.corpus, flags.questions))
