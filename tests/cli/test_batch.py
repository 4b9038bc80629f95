import json
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from tests.support import cli, is_gone, wait_until, web_server

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals or names")


def tree(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def outputs(folder="out"):
    paths = (path.relative_to(folder) for path in Path(folder).rglob("*") if path.is_file())
    return sorted(path.as_posix() for path in paths if path.parts[0] != ".markitai")


def account(*arguments):
    done = cli(*arguments, "--json")
    return done.returncode, json.loads(done.stdout)


def start(*arguments):
    command = [sys.executable, "-m", "markitai", *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def many(count):
    tree({f"in/{n:04}.csv": f"n,m\n{n},1\n" for n in range(count)})
    return [f"{n:04}.csv.md" for n in range(count)]


def test_a_folder_is_mirrored_and_every_file_is_accounted_for():
    passed_over = ["x.exe", "x.py", ".git/a.txt", "node_modules/a.txt", "env/pyvenv.cfg", "a.pem"]
    tree({f"in/{name}": "text" for name in ["a.txt", "sub/b.md", "1/2/c.txt", *passed_over]})
    tree({"in/empty.pdf": ""})
    os.symlink(Path("in").absolute(), "in/sub/loop")
    status, reply = account("in", "-o", "in/out", "--max-depth", "1")
    assert status == 10
    assert outputs("in/out") == ["a.txt.md", "sub/b.md.md"]
    assert reply["passed_over"] == {
        "hidden": 3, "too_deep": 1, "secret": 1, "output": 1, "link_repeats": 1,
        "unsupported": 1, "source_code": 1,
    }  # fmt: skip
    (path,) = Path("in/out/.markitai/reports").glob("markitai.??????.report.json")
    report = json.loads(path.read_text())
    assert list(report["documents"]) == ["a.txt", "empty.pdf", "sub/b.md"]
    assert (report["summary"]["completed_documents"], report["summary"]["failed_documents"]) == (
        2,
        1,
    )
    summary = cli("in", "-o", "other", "-g", "*.py", "-g", "*.pdf").stderr
    assert "1 failed with DAMAGED" in summary and "1 completed, 1 failed" in summary


def test_dry_runs_and_too_many_files_write_nothing():
    many(3)
    assert cli("in", "--dry-run", "-g", "!0001*").stdout.splitlines() == [
        "0000.csv -> 0000.csv.md",
        "0002.csv -> 0002.csv.md",
    ]
    refused = cli("in", "-o", "out", "--max-files", "2")
    assert refused.returncode == 1 and "scan_max_files" in refused.stderr
    assert outputs() == []


@posix_only
def test_same_and_odd_names_lose_nothing_even_when_overwriting():
    names = ["1/a.txt", "2/a.txt", "b:c.txt", "b_c.txt", "new\nline.txt", "x" * 250 + ".txt"]
    if sys.platform == "linux":
        names.append(os.fsdecode(b"caf\xe9.txt"))
    tree({name: f"text {number}" for number, name in enumerate(names)})
    assert cli(*names, "-o", "out", "--on-conflict", "overwrite", "--pure").returncode == 0
    texts = sorted(Path("out", name).read_text() for name in outputs())
    assert texts == [f"text {number}\n" for number in range(len(names))]


def test_names_that_some_disks_take_for_one_get_outputs_of_their_own():
    names = ["1/a.txt", "2/A.TXT", "3/caf\u00e9.txt", "4/CAFE\u0301.txt", "5/a.txt"]
    tree({name: name[0] for name in names})
    arguments = ["-o", "out", "--on-conflict", "overwrite", "--pure"]
    for more in ([], ["--resume"]):
        assert cli(*names, *arguments, *more).returncode == 0
        assert {name: Path("out", name).read_text() for name in outputs()} == {
            "a.txt.md": "1\n",
            "A.TXT.v2.md": "2\n",
            "caf\u00e9.txt.md": "3\n",
            "CAFE\u0301.txt.v2.md": "4\n",
            "a.txt.v3.md": "5\n",
        }


def test_stored_names_that_collide_are_parted_on_resuming():
    names = ["1/a.txt", "2/A.txt", "3/b.txt"]
    tree({name: name[0] for name in names})
    arguments = [*names, "-o", "out", "--on-conflict", "overwrite", "--pure"]
    cli(*arguments)
    os.replace("out/A.txt.v2.md", "out/a.txt.md")  # as a disk that ignores case would have it
    (state,) = Path("out/.markitai/states").glob("*.sqlite")
    with closing(sqlite3.connect(state)) as database, database:
        database.execute("UPDATE items SET target = ? WHERE number = 2", (b"A.txt",))
    _, reply = account(*arguments, "--resume")
    assert [item["earlier_run"] for item in reply["items"]].count(True) == 1
    texts = {name: Path("out", name).read_text() for name in outputs()}
    assert texts == {"a.txt.md": "1\n", "A.txt.v2.md": "2\n", "b.txt.md": "3\n"}


def test_output_beside_the_input_is_not_converted_again():
    tree({"in/a.txt": "words"})
    cli("in", "-o", "in")
    cli("in", "-o", "in", "--resume")
    assert outputs("in") == ["a.txt", "a.txt.md"]


def test_resume_redoes_only_what_changed():
    tree({"in/same.txt": "same", "in/edited.txt": "old", "in/lost.txt": "lost"})
    cli("in", "-o", "out")
    before = os.stat("in/edited.txt")
    tree({"in/edited.txt": "new", "in/added.txt": "added"})
    os.utime("in/edited.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    os.unlink("out/lost.txt.md")
    _, reply = account("in", "-o", "out", "--resume")
    assert [Path(i["source"]).name for i in reply["items"] if i["earlier_run"]] == ["same.txt"]
    assert Path("out/edited.txt.md").read_text().endswith("new\n")
    cli("in", "-o", "out", "--resume", "--pure")
    assert Path("out/same.txt.md").read_text() == "same\n"
    assert outputs() == [f"{name}.txt.md" for name in ("added", "edited", "lost", "same")]


@posix_only
@pytest.mark.parametrize(("how", "status"), [("SIGKILL", -9), ("SIGINT", 130)])
def test_resume_after_being_stopped_leaves_each_output_once(how, status):
    wanted = many(3000)
    run = start("in", "-o", "out")
    wait_until(Path("out/0100.csv.md").exists)
    workers = psutil.Process(run.pid).children()
    run.send_signal(getattr(signal, how))
    run.communicate()
    assert run.returncode == status
    wait_until(lambda: all(is_gone(worker.pid) for worker in workers))
    assert account("in", "-o", "out", "--resume")[1]["totals"]["completed"] == 3000
    assert outputs() == wanted


def test_two_runs_into_one_folder_both_finish():
    many(200)
    runs = [start("in", "-o", "out") for _ in range(2)]
    assert [run.communicate() and run.returncode for run in runs] == [0, 0]
    assert len(outputs()) == 400


@posix_only
def test_a_write_that_fails_midway_leaves_no_half_file():
    import resource

    tree({"in/big.csv": "a,b\n" + "1,2\n" * 100_000, "in/small.txt": "fits"})

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))

    done = cli("in", "-o", "out", preexec_fn=limit)
    assert done.returncode == 10 and "WRITE_FAILED" in done.stderr
    assert outputs() == ["small.txt.md"]


def test_url_lists_keep_secrets_out_of_state_and_reports():
    with web_server({"/a": ("text/plain", b"A"), "/b": ("text/plain", b"B")}) as base:
        secret = base.replace("//", "//me:hunter2@")
        Path("x.urls").write_text(
            f"# list\r\n{secret}/a\r\nnonsense\r\n{base}/b second\r\n", "utf-8-sig"
        )
        status, reply = account("x.urls", "-o", "out")
        Path("y.urls").write_text(json.dumps([{"url": f"{base}/b", "output_name": "../third"}]))
        cli("y.urls", "-o", "out")
    assert status == 0 and "line 3" in reply["warnings"][0]
    assert outputs() == ["_third.md", "a.md", "second.md"]
    assert not any(
        b"hunter2" in path.read_bytes() for path in Path("out").rglob("*") if path.is_file()
    )


@posix_only
def test_a_cluster_finishes_the_batch_when_a_worker_is_killed(tmp_path):
    pytest.importorskip("distributed")
    wanted = many(1500)
    note = tmp_path / "scheduler.json"

    def dask(*arguments):
        common = ["--scheduler-file", note, "--host", "127.0.0.1", "--no-dashboard"]
        common += ["--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *arguments, *common]
        return subprocess.Popen(command, stderr=subprocess.DEVNULL)

    nodes = [dask("scheduler", "--port", "0")]
    try:
        nodes += [dask("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        wait_until(lambda: note.exists() and note.read_text().endswith("}"))
        run = start(
            "in", "-o", "out", "--json", "--cluster", json.loads(note.read_text())["address"]
        )
        wait_until(Path("out/0010.csv.md").exists)
        next(node for node in nodes[1:] if psutil.Process(node.pid).children()).kill()
        assert len(outputs()) < 1500
        reply = json.loads(run.communicate()[0])
    finally:
        for node in nodes:
            node.kill()
            node.wait()
    assert (run.returncode, reply["totals"]["completed"]) == (0, 1500)
    assert outputs() == wanted


def test_resume_knows_its_items_from_another_folder_and_in_a_copy():
    tree({"in/a.txt": "words", "elsewhere/x": ""})
    cli("in", "-o", "out", "-f", "json")
    again = cli("../in", "-o", "../out", "-f", "json", "--resume", cwd="elsewhere")
    assert "1 kept from an earlier run" in again.stderr
    shutil.copytree("out", "copy")
    _, reply = account("in", "-o", "copy", "-f", "json", "--resume")
    assert reply["items"][0]["output"] == os.path.abspath("copy/a.txt.json")
    assert outputs() == outputs("copy") == ["a.txt.json", "markitai.index.json"]


@pytest.mark.parametrize(("form", "name"), [("markdown", "a.txt.md"), ("json", "a.txt.json")])
@pytest.mark.parametrize("again", [["--resume"], ["--on-conflict", "skip"]])
def test_a_finished_file_that_the_state_missed_is_kept_with_its_edits(form, name, again):
    tree({"in/a.txt": "words"})
    cli("in", "-o", "out", "-f", form)
    shutil.rmtree("out/.markitai/states")
    edited = Path("out", name).read_text().replace("words", "my words")
    Path("out", name).write_text(edited)
    assert cli("in", "-o", "out", "-f", form, *again).returncode == 0
    assert [path.read_text() for path in Path("out").glob("a.*")] == [edited]


@posix_only
def test_what_finished_before_a_slow_item_is_known_after_a_kill():
    tree({"a.txt": "old"})
    asked, release = threading.Event(), threading.Event()

    def slow():
        asked.set()
        release.wait()
        return "text/plain", b"late"

    with web_server({"/slow": slow}) as base:
        arguments = ("a.txt", f"{base}/slow", "-o", "out", "-j", "1")
        run = start(*arguments)
        wait_until(asked.is_set)
        wait_until(lambda: b"completed" in next(Path("out").rglob("*.sqlite")).read_bytes())
        run.kill()
        run.communicate()
        release.set()
        tree({"a.txt": "new"})
        assert cli(*arguments, "--resume", "--pure").returncode == 0
    assert outputs() == ["a.txt.md", "slow.md"]
    assert Path("out/a.txt.md").read_text() == "new\n"


def test_the_report_has_a_key_for_each_of_two_namesakes():
    tree({"1/docs/a.txt": "one", "2/docs/a.txt": "two"})
    with web_server({"/p": ("text/plain", b"page")}) as base:
        cli("1/docs", "2/docs", f"{base}/p?token=1", f"{base}/p?token=2", "-o", "out")
    report = json.loads(next(Path("out/.markitai/reports").iterdir()).read_text())
    assert list(report["documents"]) == ["docs/a.txt", "docs.v2/a.txt"]
    assert len(report["urls"]) == 2


def test_indexes_and_assets_beside_the_input_are_not_converted():
    tree({"in/a.txt": "words", f"in/assets/{'0' * 24}.txt": "an attachment"})
    cli("in", "-o", "in", "--profile", "okf")
    cli("in", "-o", "in", "-f", "json")
    assert cli("in", "-o", "in", "--dry-run").stdout == "a.txt -> a.txt.md\n"


def test_a_report_that_cannot_be_written_does_not_hide_the_summary():
    tree({"in/a.txt": "words", "out/.markitai/reports": "not a folder"})
    done = cli("in", "-o", "out")
    assert done.returncode == 10
    assert "1 completed" in done.stderr and "WRITE_FAILED" in done.stderr


@posix_only
def test_places_that_may_not_be_read_give_coded_errors(monkeypatch):
    tree({"closed/a.txt": "words", "open/b.txt": "words", ".env": "MODEL=x", "x.urls": ""})
    for name in ("closed", ".env", "x.urls"):
        os.chmod(name, 0)
    monkeypatch.setenv("MARKITAI_HOME", os.path.abspath("closed/home"))
    powerless = ["setpriv", "--bounding-set", "-all", "--inh-caps", "-all"] * (os.getuid() == 0)

    def run(*arguments):
        command = [*powerless, sys.executable, "-m", "markitai", *arguments]
        done = subprocess.run(command, capture_output=True, text=True)
        return done.returncode, re.search("NOT_ALLOWED|WRITE_FAILED|$", done.stderr)[0]

    assert run("closed", "open", "-o", "out") == (10, "NOT_ALLOWED")
    assert outputs() == ["open/b.txt.md"]
    assert run("x.urls", "-o", "out") == (1, "NOT_ALLOWED")
    assert run("open/b.txt", "-o", "closed/b.md", "--on-conflict", "skip") == (1, "WRITE_FAILED")
    assert run("init", "-y") == (1, "WRITE_FAILED")
    os.chmod("closed", 0o700)
