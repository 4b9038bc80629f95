import base64
import json
import socket
import stat
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from PIL import Image

from tests.support import call, is_gone, make_pdf, mcp_client, refusal, wait_until, web_server

pytestmark = pytest.mark.anyio


async def test_results_follow_the_contract(tmp_path):
    pdf = make_pdf(tmp_path / "report.pdf", [f"Finding {n} holds." for n in range(60)])
    for name, length in (("fits.txt", 39_999), ("long.txt", 40_000)):
        (tmp_path / name).write_text("語" * length, "utf-8")
    progress = []

    async def note(*report):
        progress.append(report[0])

    async with mcp_client() as client:
        arguments = {"path": str(pdf), "ocr": None, "output_dir": ""}
        reply = await client.call_tool("convert_document", arguments, progress_callback=note)
        fits = await call(client, "convert_document", path=str(tmp_path / "fits.txt"))
        long = await call(client, "convert_document", path=str(tmp_path / "long.txt"))
        inline = await call(
            client,
            "convert_document",
            path="../t.csv",
            content=base64.b64encode(b"a,b\n1,2").decode(),
        )
    result = reply.structured_content
    assert json.loads(reply.content[0].text) == result
    folder = Path(result["output_dir"])
    assert folder.name.startswith("markitai-mcp-")
    assert sys.platform == "win32" or stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert result["markdown_file"] == str(folder / "report.pdf.md")
    assert Path(result["markdown_file"]).read_text("utf-8").endswith("---\n\n" + result["markdown"])
    assert "Finding 59 holds." in result["markdown"]
    assert (result["cost_usd"], result["skip_reason"], result["page_count"]) == (0, None, 60)
    assert progress and progress == sorted(set(progress))
    assert (fits["truncated"], len(fits["markdown"])) == (False, 40_000)
    assert (long["truncated"], len(long["markdown"]), long["total_chars"]) == (True, 2_000, 40_001)
    assert inline["markdown"].startswith("| a | b |")


async def test_each_failure_has_a_code_a_cause_and_a_hint(tmp_path):
    (tmp_path / "empty.pdf").touch()
    (tmp_path / "cut.docx").write_bytes(b"PK\x03\x04" + bytes(400))
    (tmp_path / "a.bin").write_bytes(bytes(range(256)))
    (tmp_path / "a.txt").write_text("words")
    Image.new("RGB", (99, 99)).save(tmp_path / "a.png")
    text = str(tmp_path / "a.txt")
    cases = [
        ({"path": str(tmp_path / "a.tx")}, "NOT_FOUND", ["not found", "a.tx.", "a.txt?"]),
        ({"path": str(tmp_path)}, "INVALID_ARGUMENT", ["directory", str(tmp_path)]),
        ({"path": "a.txt"}, "INVALID_ARGUMENT", ["absolute", "path"]),
        ({"path": text, "output_dir": "out"}, "INVALID_ARGUMENT", ["absolute", "output_dir"]),
        ({"path": text, "output_dir": f"{text}/out"}, "WRITE_FAILED", ["output_dir"]),
        ({"path": str(tmp_path / "empty.pdf")}, "DAMAGED", ["empty"]),
        ({"path": str(tmp_path / "cut.docx")}, "DAMAGED", ["damaged"]),
        ({"path": str(tmp_path / "a.bin")}, "UNSUPPORTED_FORMAT", ["Unsupported", "bin"]),
        ({"path": str(tmp_path / "a.png")}, "NEEDS_OCR", ["ocr", "llm"]),
        ({"path": text, "llm": True}, "NO_MODEL", ["MODEL", "llm.model_list"]),
        ({"path": text, "profle": "rag"}, "INVALID_ARGUMENT", ["Did you mean profile?"]),
        ({"path": text, "ocr": "yes"}, "INVALID_ARGUMENT", ["ocr", "boolean"]),
        ({}, "INVALID_ARGUMENT", ["path"]),
    ]
    async with mcp_client() as client:
        for arguments, wanted, terms in cases:
            code, message = await refusal(client, "convert_document", **arguments)
            assert code == wanted and all(term in message for term in terms), message


async def test_urls(tmp_path):
    pdf = make_pdf(tmp_path / "a.pdf", ["Served as bytes."]).read_bytes()
    page = b"<title>Tides</title><h1>Tides</h1><p>High water is at noon. <a href='/b'>More</a>"
    pages = {"/a/tides": ("text/html", page), "/file": ("application/octet-stream", pdf)}
    with web_server(pages) as base, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        async with mcp_client() as client:
            secret = base.replace("//", "//user:hunter2@")
            article = await call(client, "convert_url", url=f"{secret}/a/tides")
            document = await call(client, "convert_url", url=f"{base}/file")
            missing = await refusal(client, "convert_url", url=f"{secret}/gone")
            scheme = await refusal(client, "convert_url", url="ftp://127.0.0.1/a")
            nobody = f"http://127.0.0.1:{closed.getsockname()[1]}/"
            unreachable = await refusal(client, "convert_url", url=nobody)
    assert f"[More]({base}/b)" in article["markdown"]
    assert article["markdown_file"].endswith("tides.md")
    assert article["frontmatter"]["fetch_strategy"] == "static"
    assert "hunter2" not in f"{article}{missing}{Path(article['markdown_file']).read_text()}"
    assert document["markdown"] == "Served as bytes.\n"
    assert missing[0] == "HTTP_ERROR" and "HTTP 404" in missing[1]
    assert "http://" in scheme[1] and "convert_document" in scheme[1]
    assert unreachable[0] == "NETWORK_ERROR"


async def test_schemas_have_no_nullable_arguments_and_the_configuration_is_reread(home, tmp_path):
    (tmp_path / "a.txt").write_text("words")
    arguments = {"path": str(tmp_path / "a.txt"), "output_dir": str(tmp_path / "out")}
    async with mcp_client() as client:
        tools = (await client.list_tools()).tools
        await call(client, "convert_document", **arguments)
        (home / "config.json").write_text('{"output": {"on_conflict": "skip"}}')
        again = await call(client, "convert_document", **arguments)
    assert again["skip_reason"] == "exists"
    for tool in tools:
        assert tool.title and tool.annotations and tool.output_schema
        for schema in tool.input_schema["properties"].values():
            assert isinstance(schema["type"], str) and "default" not in schema


async def test_roots_confine_reading_and_writing(tmp_path):
    root, beside = tmp_path / "root", tmp_path / "root-beside"
    for folder in (root, beside):
        folder.mkdir()
        (folder / "a.txt").write_text(folder.name)
    (root / "link.txt").symlink_to(beside / "a.txt")
    (root / "door").symlink_to(beside)
    inside = str(root / "a.txt")
    async with mcp_client("--root", root) as client:
        for arguments in (
            {"path": str(beside / "a.txt")},
            {"path": f"{root}/../root-beside/a.txt"},
            {"path": str(root / "link.txt")},
            {"path": inside, "output_dir": str(root / "door" / "out")},
        ):
            assert (await refusal(client, "convert_document", **arguments))[0] == "NOT_ALLOWED"
        result = await call(client, "convert_document", path=inside)
        plan = await call(client, "batch_convert", sources=[str(root)], dry_run=True)
    assert Path(result["markdown_file"]).is_relative_to(root)
    assert plan["sources"] == [inside]
    assert [path.name for path in beside.iterdir()] == ["a.txt"]


@pytest.mark.parametrize(
    ("asked", "answered"), [("2024-11-05", "2024-11-05"), ("1999-01-01", "2025-11-25")]
)
def test_stdout_is_all_protocol_and_closing_stdin_ends_everything(tmp_path, asked, answered):
    (tmp_path / "a.txt").write_text("words")
    server = subprocess.Popen(
        [sys.executable, "-m", "markitai", "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )

    def send(**message):
        server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        server.stdin.flush()

    client = {"name": "test", "version": "1"}
    send(
        id=1,
        method="initialize",
        params={"protocolVersion": asked, "capabilities": {}, "clientInfo": client},
    )
    hello = json.loads(server.stdout.readline())["result"]
    send(method="notifications/initialized")
    sources = [str(tmp_path / "a.txt")] * 10_000
    arguments = {"sources": sources, "output_dir": str(tmp_path / "out")}
    send(id=2, method="tools/call", params={"name": "batch_convert", "arguments": arguments})
    job_id = json.loads(server.stdout.readline())["result"]["structuredContent"]["job_id"]
    workers = wait_until(psutil.Process(server.pid).children)
    rest, _ = server.communicate()
    assert (hello["protocolVersion"], hello["serverInfo"]["name"]) == (answered, "markitai")
    assert (server.returncode, rest) == (0, b"")
    assert all(is_gone(worker.pid) for worker in workers)
    manifest = json.loads((tmp_path / "out" / f"batch-{job_id}" / "manifest.json").read_text())
    assert (manifest["status"], len(manifest["results"])) == ("cancelled", 10_000)
