"""Converted documents as MCP resources. A long one comes in parts, each naming the next."""

import asyncio
import os
from functools import partial
from itertools import islice
from urllib.parse import parse_qs, quote, urlsplit

import mcp_types as types
from mcp import MCPError

from markitai.errors import MarkitaiError
from markitai.library.budget import Budget
from markitai.server.librarian import librarian_of
from markitai.server.service import Service

_PREFIX = "markitai://document?file="
_LISTED = 100
_MARKDOWN = "text/markdown"


class Resources:
    def __init__(self, service: Service) -> None:
        self._service = service

    async def list_templates(self, _: object, __: object) -> types.ListResourceTemplatesResult:
        template = types.ResourceTemplate(
            name="document",
            uri_template="markitai://document{?file,cursor}",
            description="Any file or URL as Markdown",
            mime_type=_MARKDOWN,
        )
        return types.ListResourceTemplatesResult(resource_templates=[template])

    async def list_documents(
        self, _: object, request: types.PaginatedRequestParams | None
    ) -> types.ListResourcesResult:
        cursor = (request and request.cursor) or "0"
        if not cursor.isdecimal() or len(cursor) > 9:
            raise MCPError(types.INVALID_PARAMS, "The cursor is not one of this list's.")
        try:
            found = await asyncio.to_thread(self._documents, int(cursor))
        except MarkitaiError as error:
            raise MCPError(types.INTERNAL_ERROR, str(error)) from None
        following = str(int(cursor) + _LISTED) if len(found) > _LISTED else None
        return types.ListResourcesResult(resources=found[:_LISTED], next_cursor=following)

    def _documents(self, skip: int) -> list[types.Resource]:
        from markitai.library.listing import conversions

        resources = (
            types.Resource(
                uri=_uri(each.get("markdown_file") or each["path"]),
                name=os.path.basename(each["path"].rstrip("/")).encode(errors="replace").decode(),
                title=each.get("title", "").encode(errors="replace").decode() or None,
                mime_type=_MARKDOWN,
            )
            for each in conversions(self._service.load({}).options)
            if "markdown_file" in each or "://" in each["path"] or os.path.isfile(each["path"])
        )
        return list(islice(resources, skip, skip + _LISTED + 1))

    async def read(
        self, _: object, request: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        from markitai.library.reading import read

        uri = str(request.uri)
        fields = parse_qs(urlsplit(uri).query, errors="surrogateescape")
        if not uri.startswith("markitai://document?") or "file" not in fields:
            raise MCPError(types.INVALID_PARAMS, f"Unknown resource. They start with {_PREFIX}")
        file, cursor = fields["file"][0], fields.get("cursor", [None])[0]
        try:
            options = self._service.load({}).options
            reply = await librarian_of(self._service).library.read(
                self._service.source(file, "file", options),
                options,
                partial(
                    read, budget=Budget(self._service.defaults.get("max_chars")), cursor=cursor
                ),
                continuing=bool(cursor),
            )
        except MarkitaiError as error:
            raise MCPError(types.INVALID_PARAMS, f"{error.code}: {error}") from None
        text = reply["markdown"]
        if reply["next_cursor"]:
            text += f"\n<!-- Continues at {_uri(file)}&cursor={reply['next_cursor']} -->\n"
        content = types.TextResourceContents(uri=uri, mime_type=_MARKDOWN, text=text)
        return types.ReadResourceResult(contents=[content])


def _uri(file: str) -> str:
    return _PREFIX + quote(file, safe="/", errors="surrogateescape")
