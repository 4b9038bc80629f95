import base64
import os
import subprocess
import sys

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.support import call, refusal, web_server

pytestmark = pytest.mark.anyio
AUTHORISED = {"Authorization": "Bearer sesame"}


@pytest.fixture
def address():
    command = [sys.executable, "-m", "markitai", "mcp", "--http", "--port", "0"]
    environment = os.environ | {"MARKITAI_HTTP_TOKEN": "sesame"}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as server:
        yield server.stderr.readline().split()[-1]
        server.terminate()


async def test_a_shared_server_guards_its_door_its_files_and_its_network(address, tmp_path):
    assert address.startswith("http://127.0.0.1:")
    for headers, status in (
        ({}, 401),
        ({"Authorization": "Bearer guess"}, 401),
        (AUTHORISED | {"Host": "rebound.example"}, 421),
        (AUTHORISED | {"Origin": "https://elsewhere.example"}, 403),
    ):
        assert httpx2.post(address, json={}, headers=headers, timeout=60).status_code == status

    (tmp_path / "a.txt").write_text("private")
    content = base64.b64encode(b"a,b\n1,2").decode()
    async with (
        httpx2.AsyncClient(headers=AUTHORISED, timeout=60) as http,
        Client(streamable_http_client(address, http_client=http)) as client,
    ):
        inline = await call(client, "convert_document", path="t.csv", content=content)
        local = await refusal(client, "convert_document", path=str(tmp_path / "a.txt"))
        written = await refusal(
            client, "convert_document", path="t.csv", content=content, output_dir=str(tmp_path)
        )
        with web_server({"/": ("text/plain", b"intranet")}) as base:
            private = await refusal(client, "convert_url", url=base)
    assert inline["markdown"] == "| a | b |\n| --- | --- |\n| 1 | 2 |\n"
    assert (local[0], written[0], private[0]) == ("NOT_ALLOWED",) * 3
