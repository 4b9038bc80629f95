import base64
import io
import json
import os
import select
import shutil
import socket

import pymupdf
import pytest
from PIL import Image

from tests.support import call, cli, make_pdf, mcp_client, refusal, web_server

pytestmark = pytest.mark.anyio


def long_pdf(path):
    filler = " ".join(f"word{number}" for number in range(250))
    names = [f"zebra{chr(97 + page % 26)}{page}" for page in range(1, 31)]
    return make_pdf(path, [f"The {name} lives here. {filler}." for name in names])


def stored_bytes(home):
    return b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())


async def test_all_tools_fit_in_13000_characters():
    async with mcp_client() as client:
        tools = (await client.list_tools()).tools
    declared = [
        {"name": tool.name, "description": tool.description, "inputSchema": tool.input_schema}
        for tool in tools
    ]
    assert len(declared) == 14
    assert len(json.dumps(declared, separators=(",", ":"))) <= 13_000
    assert all(each["description"] for t in tools for each in t.input_schema["properties"].values())


async def test_a_long_conversion_is_read_on_searched_and_drawn(tmp_path):
    pdf = str(long_pdf(tmp_path / "long.pdf"))
    async with mcp_client() as client:
        result = await call(client, "convert_document", path=pdf, output_dir=str(tmp_path))
        file, text, reply = result["markdown_file"], result["markdown"], result
        while reply["next_cursor"]:
            reply = await call(client, "read_document", file=file, cursor=reply["next_cursor"])
            text += reply["markdown"]
        whole = (tmp_path / "long.pdf.md").read_text()
        assert result["truncated"] and text == whole[-result["total_chars"] :]

        for within in (pdf, file, str(tmp_path), None):
            (hit,) = (await call(client, "search_docs", query="zebrar17", within=within))["results"]
            assert hit["page"] == 17
            assert "zebrar17" in whole.split("\n")[hit["line"] - 1]
        stored = await call(client, "get_frontmatter", file=pdf)
        assert stored["frontmatter"] == result["frontmatter"]  # so it was not converted again

        drawn = await client.call_tool(
            "read_document", {"file": file, "pages": "17", "page_image": True}
        )
        assert drawn.structured_content["markdown"].startswith("The zebrar17")
        data = base64.b64decode(drawn.content[1].data)
        assert Image.open(io.BytesIO(data)).format == "JPEG"

        (resource,) = (await client.list_resources()).resources
        (content,) = (await client.read_resource(resource.uri)).contents
        assert content.text.startswith("The zebrab1") and "Continues at markitai://" in content.text

    moved = shutil.move(file, tmp_path / "moved.md")
    assert cli("read", moved, "--pages", "30").stdout.startswith("The zebrae30")


async def test_folders_jobs_edits_and_addresses(tmp_path):
    folder = tmp_path / "docs"
    folder.mkdir()
    (folder / "a.csv").write_text("city,stock\nOslo,7\n")
    (folder / "b.md").write_bytes("# Café\r\n\r\nThe stock of crème.\r\n".encode("utf-16"))
    (folder / "broken.pdf").write_bytes(b"%PDF-1.4 nothing")
    (folder / ".env").write_text("STOCK=secret\n")
    make_pdf(folder / "c.pdf", ["Nothing.", "Some stock."])
    async with mcp_client() as client:
        reply = await call(client, "search_docs", query="stock", within=str(folder))
        hits = {os.path.basename(hit["file"]): hit for hit in reply["results"]}
        assert (sorted(hits), reply["pending"], reply["failed"]) == (
            ["a.csv", "b.md", "c.pdf"],
            0,
            1,
        )
        assert (hits["b.md"]["heading_path"], hits["b.md"]["line"]) == ("Café", 3)
        diagnosis = await call(client, "diagnose", source=str(folder / "broken.pdf"))
        assert diagnosis["likely_cause"].startswith("DAMAGED") and diagnosis["next_action"]
        assert (await refusal(client, "read_document", file=str(folder / ".env")))[
            0
        ] == "NOT_ALLOWED"

        (folder / "a.csv").write_text("city,stock\nLima,7\n")
        assert not (await call(client, "search_docs", query="Oslo"))["results"]
        assert (
            "Lima" in (await call(client, "read_document", file=str(folder / "a.csv")))["markdown"]
        )
        listed = await call(client, "list_files", directory=str(folder), glob="*.pdf")
        assert [os.path.basename(each["path"]) for each in listed["files"]] == [
            "broken.pdf",
            "c.pdf",
        ]
        recent = await call(client, "list_files", glob="!*.csv")
        assert [each["path"] for each in recent["files"]] == [str(folder / "c.pdf")]

        job = await call(client, "batch_convert", sources=[str(folder)], output_dir=str(tmp_path))
        await call(client, "job_status", job_id=job["job_id"], wait_s=60)
        reply = await call(client, "search_docs", query="some stock", within=job["job_id"])
        assert reply["results"][0]["file"].endswith("c.pdf.md")
        assert reply["results"][0]["page"] == 2

        versions = [b"a,b\n1,first\n"]
        with web_server({"/t.csv": lambda: ("text/csv", versions[-1])}) as site:
            url = f"{site}/t.csv?token=hunter2"
            assert "first" in (await call(client, "read_document", file=url))["markdown"]
            versions.append(b"a,b\n1,second\n")
            assert "second" in (await call(client, "read_document", file=url))["markdown"]
        assert "hunter2" not in json.dumps(await call(client, "diagnose"))


async def test_decrypted_text_needs_its_password_and_is_never_stored(tmp_path, home):
    locked = str(tmp_path / "locked.pdf")
    with pymupdf.open(make_pdf(tmp_path / "open.pdf", ["Cover.", "The quokka sleeps."])) as pdf:
        pdf.save(locked, encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="sesame", owner_pw="o")
    async with mcp_client() as client:
        reply = await call(client, "search_docs", query="quokka", within=locked, password="sesame")
        assert reply["results"][0]["page"] == 2
        for password in (None, "wrong"):
            code, _ = await refusal(client, "read_document", file=locked, password=password)
            assert code == "PASSWORD_REQUIRED"
        result = await call(
            client, "convert_document", path=locked, password="sesame", output_dir=str(tmp_path)
        )
        reply = await call(client, "read_document", file=result["markdown_file"], pages="2")
        assert reply["markdown"] == "The quokka sleeps.\n"
        assert not (await call(client, "search_docs", query="quokka"))["results"]
        assert b"quokka" not in stored_bytes(home) and b"sesame" not in stored_bytes(home)
    assert cli("cache", "clear", "-y").returncode == 0
    assert "quokka" in cli("read", result["markdown_file"]).stdout
    assert b"quokka" not in stored_bytes(home)


async def test_a_confined_server_reveals_nothing_from_outside(tmp_path):
    root = tmp_path / "root"
    root.mkdir()
    outside = make_pdf(tmp_path / "outsider.pdf", ["The walrus is outside."])
    (root / "in.txt").write_text("The walrus is inside.")
    (root / "link.md").symlink_to(tmp_path / "outsider.md")
    (tmp_path / "outsider.md").write_text("The walrus is outside too.")
    assert cli(outside, "-o", tmp_path / "out").returncode == 0
    assert "outside" in cli("search", "walrus").stdout
    copy = shutil.copy(tmp_path / "out" / "outsider.pdf.md", root / ".copy.md")
    async with mcp_client("--root", root) as client:
        replies = [
            await call(client, "search_docs", query="walrus", within=str(root)),
            await call(client, "search_docs", query="walrus"),
            await call(client, "list_files"),
            await call(client, "diagnose"),
            (await client.list_resources()).model_dump(mode="json"),
        ]
        assert all("in.txt" in json.dumps(reply) for reply in replies)
        assert "outside" not in json.dumps(replies)
        for file in (outside, root / "link.md"):
            assert (await refusal(client, "read_document", file=str(file)))[0] == "NOT_ALLOWED"
        code, text = await refusal(client, "read_document", file=str(copy), page_image=True)
        assert code == "NOT_FOUND" and "outsider" not in text


async def test_session_defaults_yield_to_arguments_and_hide_secrets(tmp_path):
    pdf = str(make_pdf(tmp_path / "a.pdf", ["One.", "Two."]))
    settings = {"llm": {"model_list": [{"litellm_params": {"model": "a/b", "api_key": "sk-9"}}]}}
    async with mcp_client("--config-json", json.dumps(settings)) as client:
        chosen = {"page_markers": True, "password": "sesame", "output_dir": str(tmp_path)}
        reply = await call(client, "session", action="set", options=chosen)
        assert reply["options"] == chosen | {"password": "[REDACTED]"}
        assert "Page number" in (await call(client, "convert_document", path=pdf))["markdown"]
        plain = await call(client, "convert_document", path=pdf, page_markers=False)
        assert "Page number" not in plain["markdown"]
        diagnosis = await call(client, "diagnose", source=pdf)
        assert diagnosis["format"] == "pdf" and "likely_cause" not in diagnosis
        assert diagnosis["settings"]["output.page_markers"] == {"value": True, "from": "session"}
        assert diagnosis["settings"]["llm.model_list"]["from"] == "--config-json"
        assert "sk-9" not in json.dumps(diagnosis) and "sesame" not in json.dumps(diagnosis)
        for wrong in ({"ocr": "yes"}, {"orc": True}, {"output_dir": "relative"}):
            assert (await refusal(client, "session", action="set", options=wrong))[
                0
            ] == "INVALID_ARGUMENT"
        reply = await call(client, "session", action="set", options={"password": None})
        assert "password" not in reply["options"]
        assert await call(client, "session", action="reset") == {"options": {}}


async def test_a_truncated_result_has_an_outline_even_with_the_cache_off(tmp_path, home):
    chapters = (
        f"## Chapter {n}\n\n```\n# not this\n```\n\n{'Text. ' * 2000}\n\n" for n in range(5)
    )
    (tmp_path / "book.md").write_text("# Book\n\n" + "".join(chapters) + "The yak ends it.\n")
    async with mcp_client("--config-json", '{"cache": {"enabled": false}}') as client:
        result = await call(
            client, "convert_document", path=str(tmp_path / "book.md"), output_dir=str(tmp_path)
        )
        listed = await call(client, "list_headings", file=result["markdown_file"])
        assert len(result["outline"]) == 6
        assert result["outline"] == [
            {key: entry[key] for key in ("level", "title", "line")} for entry in listed["headings"]
        ]
        reply = await call(client, "search_docs", query="yak")
        assert {hit["heading_path"] for hit in reply["results"]} == {"Book > Chapter 4"}
    assert not list(home.iterdir())


async def test_reading_never_calls_the_configured_model(tmp_path):
    pdf = str(make_pdf(tmp_path / "a.pdf", ["The tapir naps."]))
    with socket.create_server(("127.0.0.1", 0)) as model:
        address = f"http://127.0.0.1:{model.getsockname()[1]}/v1"
        parameters = {"model": "openai/any", "api_key": "k", "api_base": address}
        settings = {"llm": {"enabled": True, "model_list": [{"litellm_params": parameters}]}}
        async with mcp_client("--config-json", json.dumps(settings)) as client:
            assert (await call(client, "read_document", file=pdf))[
                "markdown"
            ] == "The tapir naps.\n"
            await call(client, "session", action="set", options={"llm": True, "refresh": True})
            assert (await call(client, "search_docs", query="tapir", within=str(tmp_path)))[
                "results"
            ]
        assert not select.select([model], [], [], 0)[0]


async def test_an_office_file_is_laid_out_once_for_all_its_page_images(tmp_path, home, libreoffice):
    file = tmp_path / "a.rtf"
    file.write_text(r"{\rtf1 One\page Two}")

    async def drawn(page):
        arguments = {"file": str(file), "pages": page, "page_image": True}
        return (await client.call_tool("read_document", arguments)).content[1].data

    async with mcp_client() as client:
        first = await drawn("1")
        (kept,) = home.rglob("*.pdf")
        layout = kept.stat().st_ino
        assert await drawn("2") != first and kept.stat().st_ino == layout
        kept.write_bytes(b"damaged")
        assert await drawn("1") == first
