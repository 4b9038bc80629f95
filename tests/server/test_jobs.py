import json
import re
import threading
from pathlib import Path

import pytest

from tests.support import call, mcp_client, refusal, web_server

pytestmark = pytest.mark.anyio


def files(folder, count):
    folder.mkdir(exist_ok=True)
    for number in range(count):
        (folder / f"{number:03}.csv").write_text(f"n,square\n{number},{number**2}\n")
    return sorted(map(str, folder.iterdir()))


async def test_one_failing_item_never_stops_the_rest(tmp_path):
    first, last = files(tmp_path / "in", 2)
    sources = [first, str(tmp_path / "gone.pdf"), "ftp://127.0.0.1/x", last]
    async with mcp_client() as client:
        job = await call(
            client, "batch_convert", sources=sources, output_dir=str(tmp_path), concurrency=-1
        )
        status = await call(client, "job_status", job_id=job["job_id"], wait_s=60)
        failed = await call(client, "job_status", job_id=job["job_id"], only="failed")
        for bad in ([], ["relative.pdf"], [first] * 10_001):
            assert (await refusal(client, "batch_convert", sources=bad))[0] == "INVALID_ARGUMENT"
        assert (await refusal(client, "batch_convert", sources=[first], llm=True))[0] == "NO_MODEL"
        unwritable = await refusal(client, "batch_convert", sources=[first], output_dir=first)
    assert re.fullmatch("[0-9a-f]{8}", job["job_id"]) and job["status"] == "running"
    assert [status[key] for key in ("status", "done", "failed", "finished")] == [
        "completed",
        2,
        2,
        4,
    ]
    assert status["failures_by_code"] == {"NOT_FOUND": 1, "INVALID_ARGUMENT": 1}
    assert [item["source"] for item in status["results"]] == sources
    assert status["results"][3]["markdown_file"] == str(
        tmp_path / f"batch-{job['job_id']}/0004/001.csv.md"
    )
    assert [item["index"] for item in failed["results"]] == [2, 3]
    assert json.loads(Path(status["manifest"]).read_text())["results"] == status["results"]
    assert unwritable[0] == "WRITE_FAILED"


async def test_the_cursor_never_skips_an_item_that_finishes_late(tmp_path):
    release = threading.Event()
    with web_server({"/slow": lambda: release.wait(60) and ("text/plain", b"late")}) as base:
        async with mcp_client() as client:
            sources = [f"{base}/slow", *files(tmp_path / "in", 230)]
            job_id = (
                await call(client, "batch_convert", sources=sources, output_dir=str(tmp_path))
            )["job_id"]
            seen, cursor = [], None
            while True:
                status = await call(client, "job_status", job_id=job_id, cursor=cursor, wait_s=0.05)
                assert len(status["results"]) <= 100
                seen += [item["index"] for item in status["results"]]
                if len(seen) == 230:
                    release.set()
                if not (cursor := status["next_cursor"]):
                    break
            afresh = await call(client, "job_status", job_id=job_id)
    assert sorted(seen) == list(range(1, 232)) and seen[-1] == 1
    assert [item["index"] for item in afresh["results"]][:50] == list(range(1, 51))


async def test_cancelling_keeps_finished_files(tmp_path):
    release = threading.Event()
    with web_server({"/slow": lambda: release.wait(60) and None}) as base:
        async with mcp_client() as client:
            sources = [*files(tmp_path / "in", 1), f"{base}/slow"]
            job_id = (await call(client, "batch_convert", sources=sources))["job_id"]
            while not (status := await call(client, "job_status", job_id=job_id, wait_s=0.05))[
                "done"
            ]:
                pass
            stopped = await call(client, "job_cancel", job_id=job_id)
        release.set()
    assert (stopped["status"], stopped["finished"]) == ("cancelled", 1)
    assert Path(status["results"][0]["markdown_file"]).exists()
    manifest = json.loads(Path(stopped["manifest"]).read_text())
    assert [item["status"] for item in manifest["results"]] == ["ok", "cancelled"]


async def test_folders_globs_and_forgetting(tmp_path):
    wanted = files(tmp_path / "in", 3)
    (tmp_path / "in" / "tool.exe").write_bytes(b"MZ")
    async with mcp_client() as client:
        plan = await call(
            client, "batch_convert", sources=[str(tmp_path / "in")], glob=["!002*"], dry_run=True
        )
        ids = []
        for _ in range(101):
            job = await call(
                client, "batch_convert", sources=wanted[:1], output_dir=str(tmp_path / "out")
            )
            ids.append(
                (await call(client, "job_status", job_id=job["job_id"], wait_s=60))["job_id"]
            )
        assert (await call(client, "job_status", job_id=ids[1]))["done"] == 1
        assert "forgotten" in (await refusal(client, "job_status", job_id=ids[0]))[1]
        assert "Unknown job" in (await refusal(client, "job_status", job_id="nope"))[1]
    assert (plan["sources"], plan["skipped"]) == (wanted[:2], {"not_matched": 1, "unsupported": 1})


async def test_a_reply_stays_small_in_any_script_and_a_bad_path_fails_alone(tmp_path):
    source = tmp_path / f"{'报告' * 35}.csv"
    source.write_text("a,b\n1,2\n")
    async with mcp_client("--root", tmp_path) as client:
        sources = [f"{tmp_path}/a\0b", *[str(source)] * 100]
        job = await call(client, "batch_convert", sources=sources)
        reply = await client.call_tool("job_status", {"job_id": job["job_id"], "wait_s": 60})
        relative = await refusal(client, "batch_convert", sources=["saved/http://page"])
    assert reply.structured_content["failures_by_code"] == {"INVALID_ARGUMENT": 1}
    assert len(reply.model_dump_json().encode()) < 60_000
    assert "absolute" in relative[1]
