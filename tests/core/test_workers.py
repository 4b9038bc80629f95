import asyncio
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import psutil
import pytest

from markitai import conversion, storage
from markitai.context import Context
from markitai.errors import MarkitaiError
from markitai.job import Job
from markitai.pipeline import Pipeline
from markitai.runtime.pool import Pool, Priority
from markitai.source import Source
from tests.core import faults
from tests.support import is_gone, options, wait_until

pytestmark = pytest.mark.anyio


@pytest.fixture
async def pool():
    pool = Pool(cores=2)
    yield pool
    pool.close()


async def hanging(pool, note, **settings):
    task = asyncio.create_task(pool.run(faults.hang, note, **settings))
    await asyncio.to_thread(wait_until, note.exists)
    return task, list(map(int, note.read_text().split()))


async def test_a_crash_costs_only_its_own_call(pool):
    crashed, fine = await asyncio.gather(
        pool.run(faults.crash), pool.run(pow, 2, 5), return_exceptions=True
    )
    assert (crashed.code, fine) == ("CONVERSION_FAILED", 32)
    assert await pool.run(pow, 2, 3) == 8


async def test_printing_and_reading_in_a_worker_miss_the_pipes(pool, capfd):
    assert await pool.run(faults.babble) == ""
    assert "noise" not in capfd.readouterr().out


async def test_cancelling_kills_the_worker_and_its_children(pool, tmp_path):
    task, processes = await hanging(pool, tmp_path / "note")
    task.cancel()
    await asyncio.wait([task])
    wait_until(lambda: all(map(is_gone, processes)))
    assert await pool.run(pow, 2, 3) == 8


async def test_a_silent_worker_times_out(pool, tmp_path):
    with pytest.raises(MarkitaiError) as caught:
        await pool.run(faults.hang, tmp_path / "note", patience=0.5)
    assert caught.value.code == "TIMEOUT"


async def test_a_single_call_passes_a_batch_that_fills_every_core(pool, tmp_path):
    busy = [await hanging(pool, tmp_path / name, priority=Priority.BATCH) for name in "ab"]
    queued = asyncio.create_task(pool.run(pow, 2, 2, priority=Priority.BATCH))
    assert await pool.run(pow, 2, 3) == 8
    assert not queued.done()
    for task, _ in busy:
        task.cancel()
    assert await queued == 4


async def test_a_small_call_passes_long_calls_that_take_all_their_room(pool, tmp_path):
    busy = [await hanging(pool, tmp_path / name) for name in "abcd"]
    job = Job(Source("a.txt", data=b"words"), options(), None)
    async with asyncio.timeout(60):
        assert (await Pipeline(pool).convert(job)).markdown == "words\n"
    for task, _ in busy:
        task.cancel()


async def test_parts_spread_over_workers_and_come_back_in_order(pool, tmp_path):
    seen = []
    squares = await pool.run(faults.spread, tmp_path, 9, progress=lambda *at: seen.append(at))
    assert squares == [number * number for number in range(9)]
    assert seen == [(done, 9) for done in range(1, 10)]


async def test_a_crash_in_a_part_fails_the_document(pool, tmp_path):
    with pytest.raises(MarkitaiError, match="crashed"):
        await pool.run(faults.spread, tmp_path, 4, True)
    assert await pool.run(pow, 2, 3) == 8


async def test_idle_workers_exit_and_killed_ones_are_replaced():
    pool = Pool(cores=1, idle_seconds=0.3)
    first = await pool.run(os.getpid)
    psutil.Process(first).kill()
    wait_until(lambda: is_gone(first))
    await asyncio.sleep(0.05)
    second = await pool.run(os.getpid)
    await asyncio.to_thread(wait_until, lambda: is_gone(second))
    assert second != first


async def test_a_file_that_kills_its_worker_fails_alone(pool, tmp_path, monkeypatch):
    monkeypatch.setattr(conversion, "convert_each", faults.crash_on_poison)
    names = ["a.txt", "poison.txt", "b.txt"]
    jobs = [Job(Source(name, data=b"words"), options(), tmp_path) for name in names]
    outcomes = {}
    await Pipeline(pool).convert_group(jobs, outcomes.__setitem__)
    assert [isinstance(outcomes[place], MarkitaiError) for place in range(3)] == [
        False,
        True,
        False,
    ]
    assert sorted(os.listdir(tmp_path)) == ["a.txt.md", "b.txt.md"]


def test_the_api_works_in_a_script_with_no_main_guard(tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n1,2\n")
    script = """
        import asyncio, markitai
        from concurrent.futures import ThreadPoolExecutor
        print("start")
        print(*{r.markdown[:9] for r in ThreadPoolExecutor(4).map(markitai.convert, ["a.csv"] * 8)})
        result = asyncio.run(markitai.aconvert(b"hello", name="h.txt", output_dir="out"))
        print(result.markdown_file.name)
        for mistake in ({"orc": True}, {"pages": "x"}):
            try:
                markitai.convert("a.csv", **mistake)
            except markitai.MarkitaiError as error:
                print(error.code, error.hint)
    """
    (tmp_path / "script.py").write_text(textwrap.dedent(script))
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stderr == ""
    assert done.stdout.splitlines() == [
        "start",
        "| x | y |",
        "h.txt.md",
        "INVALID_ARGUMENT Did you mean ocr?",
        'INVALID_ARGUMENT Pass them like `pages="1-5,9"`.',
    ]


def test_workers_clear_up_after_a_parent_that_was_killed(tmp_path):
    script = f"""
        import asyncio, sys
        sys.path.append({str(Path(__file__).parents[2])!r})
        from markitai.runtime.pool import Pool
        from markitai.storage import scratch_name
        from tests.core.faults import hang_with_files
        asyncio.run(Pool().run(hang_with_files, scratch_name(), "out", "note"))
    """
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    command = [sys.executable, "-c", textwrap.dedent(script)]
    with subprocess.Popen(
        command, cwd=tmp_path, env=os.environ | {"TMPDIR": str(temporary)}
    ) as run:
        wait_until((tmp_path / "note").exists)
        assert os.listdir(temporary) and os.listdir(tmp_path / "out")
        run.kill()
    wait_until(lambda: is_gone(int((tmp_path / "note").read_text().split()[0])))
    assert os.listdir(temporary) == os.listdir(tmp_path / "out") == []


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_only_the_scratch_folders_of_ended_processes_are_swept(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    script = "from markitai.storage import scratch_name; scratch_name().mkdir()"
    subprocess.run([sys.executable, "-c", script], env=os.environ | {"TMPDIR": str(tmp_path)})
    (live := storage.scratch_name()).mkdir()
    assert len(os.listdir(tmp_path)) == 2
    storage.remove_abandoned_scratch.cache_clear()
    Context(options(), tmp_path, live).scratch()
    assert list(tmp_path.iterdir()) == [live]


@pytest.mark.skipif(sys.platform == "win32", reason="a working folder cannot be deleted there")
async def test_a_deleted_working_folder_stops_nothing(pool):
    os.rmdir(os.getcwd())
    job = Job(Source("a.txt", data=b"words"), options(), None)
    assert (await Pipeline(pool).convert(job)).markdown == "words\n"
