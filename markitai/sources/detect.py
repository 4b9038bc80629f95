"""Decide a source's format: by its content first, then by its media type and its extension."""

import re
from typing import BinaryIO

from markitai.context import Context
from markitai.errors import MarkitaiError, damaged
from markitai.source import Source


def _by_word(table: dict[str, str]) -> dict[str, str]:
    return {word: name for name, words in table.items() for word in words.split()}


_BINARY_FORMATS = {
    "pdf": "pdf",
    "docx": "docx docm dotx dotm",
    "pptx": "pptx pptm ppsx ppsm potx potm",
    "xlsx": "xlsx xlsm xltx xltm",
    "doc": "doc dot",
    "ppt": "ppt pps pot",
    "xls": "xls xlt",
    "xlsb": "xlsb",
    "odt": "odt ott",
    "ods": "ods ots",
    "odp": "odp otp",
    "rtf": "rtf",  # text, but known by its signature like the others here
    "epub": "epub",
    "numbers": "numbers",
    "msg": "msg",
    "zip": "zip",
    "image": "png jpg jpeg gif bmp tif tiff webp avif heic heif",
}
_TEXT_FORMATS = {
    "eml": "eml mht mhtml",
    "html": "html htm xhtml",
    "svg": "svg",
    "csv": "csv tsv",
    "markdown": "md markdown mdx mdown mkd",
    "text": "txt text",
    "ipynb": "ipynb",
    "rst": "rst",
    "org": "org",
    "latex": "tex latex",
    "json": "json",
    "jsonl": "jsonl ndjson",
    "yaml": "yaml yml",
    "toml": "toml",
    "xml": "xml",
    "feed": "rss atom",
    "log": "log",
    "subtitles": "srt vtt",
}

# Extension to format: the documents and data that a folder walk takes.
EXTENSIONS = _by_word(_BINARY_FORMATS | _TEXT_FORMATS)

# Extension to language: a folder walk takes these only when a glob asks for them.
SOURCE_CODE = _by_word({
    "asciidoc": "adoc asciidoc", "bash": "sh bash zsh", "batch": "bat cmd", "bibtex": "bib",
    "c": "c h", "clojure": "clj cljs", "cmake": "cmake", "cpp": "cpp cc cxx hpp hh hxx",
    "csharp": "cs", "css": "css", "dart": "dart", "diff": "diff patch", "elixir": "ex exs",
    "erlang": "erl", "fortran": "f90 f95", "fsharp": "fs", "go": "go", "graphql": "graphql gql",
    "groovy": "groovy gradle", "haskell": "hs", "hcl": "tf hcl", "ini": "ini cfg conf",
    "java": "java", "javascript": "js mjs cjs", "json": "jsonc json5 geojson", "jsx": "jsx",
    "julia": "jl", "kotlin": "kt kts", "less": "less", "lisp": "lisp el", "lua": "lua",
    "makefile": "mk", "nix": "nix", "objectivec": "mm", "ocaml": "ml mli", "perl": "pl pm",
    "php": "php", "powershell": "ps1 psm1", "properties": "properties", "protobuf": "proto",
    "python": "py pyi pyw", "r": "r", "ruby": "rb", "rust": "rs", "scala": "scala",
    "scss": "scss", "sql": "sql", "svelte": "svelte", "swift": "swift", "tsx": "tsx",
    "typescript": "ts mts cts", "vbnet": "vb", "vue": "vue", "xml": "xsd xsl xslt wsdl",
    "zig": "zig",
})  # fmt: skip

# Servers send text/plain and application/octet-stream for anything, so those say nothing.
_MEDIA_TYPES = _by_word({
    "html": "text/html application/xhtml+xml",
    "csv": "text/csv application/csv text/tab-separated-values",
    "markdown": "text/markdown text/x-markdown",
    "json": "application/json text/json",
    "jsonl": "application/jsonl application/x-ndjson",
    "ipynb": "application/x-ipynb+json",
    "yaml": "application/yaml application/x-yaml text/yaml application/vnd.oai.openapi",
    "toml": "application/toml",
    "xml": "application/xml text/xml",
    "svg": "image/svg+xml",
    "eml": "message/rfc822",
    "rst": "text/x-rst",
    "latex": "application/x-tex text/x-tex",
    "subtitles": "text/vtt application/x-subrip",
    "code": "text/javascript application/javascript text/css",
    "pdf": "application/pdf",
    "xls": "application/vnd.ms-excel",
})  # fmt: skip

_HEAD_BYTES = 4096
_STUB_BYTES = 200  # an error message or a Git LFS pointer in place of the document
_CONTROLS = bytes({*range(32)} - {*b"\b\t\n\v\f\r\x1a\x1b"})
_SHEETS = ("xls", "xlsx", "xlsb", "ods")
_PICTURES = (b"\x89PNG\r\n", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"II*\0", b"MM\0*", b"II+\0")
_PICTURE_BRANDS = (b"avif", b"avis", b"heic", b"heix", b"hevc", b"heim", b"heis", b"mif1", b"msf1")
_OLE_STREAMS = {
    "encryptedpackage": "encrypted",
    "worddocument": "doc",
    "powerpoint document": "ppt",
    "workbook": "xls",
    "book": "xls",
    "__properties_version1.0": "msg",
    "__nameid_version1.0": "msg",
}
_PACKAGE_TYPES = {
    b"application/epub+zip": "epub",
    b"opendocument.text": "odt",
    b"opendocument.spreadsheet": "ods",
    b"opendocument.presentation": "odp",
    b"wordprocessingml.": "docx",
    b"presentationml.": "pptx",
    b"spreadsheetml.": "xlsx",
}
_MAIN_PARTS = {
    "word/document.xml": "docx",
    "ppt/presentation.xml": "pptx",
    "xl/workbook.xml": "xlsx",
    "xl/workbook.bin": "xlsb",
}
_XML_ROOTS = {b"html": "html", b"svg": "svg", b"rss": "feed", b"feed": "feed"}

# Compiled on first use, through `re`'s cache: most files need none of them.
_ROOT = rb"(?is)(?>\s+|<\?.*?\?>|<!--.*?-->)*+<(?:!doctype\s+)?(?:[\w.-]+:)?([a-z_][\w.-]*)"
_HTML_TAG = rb"(?i)<(?:html|head|body|meta|style|table|div|p|h[1-6]|br|ul|span|script)[\s>/]"
_JSON = rb'\{\s*["}]|\[\s*(?:["{\[\]]|-?\d[\d.]*\s*,)'
_MAIL_FIELD = rb"(?im)^(from|to|subject|date|received|message-id|mime-version|content-type):"


def detect(source: Source, context: Context, *, plugins: bool = True) -> Source:
    """The source with its format. `plugins` is false once they have all declined it."""
    extension = source.extension
    named = EXTENSIONS.get(extension) or ("code" if extension in SOURCE_CODE else "")
    declared = _declared_format(source.media_type) if source.media_type else ""
    with source.open() as stream:
        head = stream.read(_HEAD_BYTES)
        if head.startswith((b"PK\3\4", b"PK\5\6", b"PK\7\x08")):
            found = named if _lists_main_part(stream, named) else _zip_format(stream, source, named)
        elif head.startswith(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"):
            found = _ole_format(stream, source, named)
        else:
            found = _signed_format(head, named or declared) or _unsigned_format(
                head, source, context, named, declared
            )
    if plugins and context.options.markitdown.plugins and not named and (extension or not found):
        found = "plugin"
    if not found:
        raise _unsupported(source)
    if _contradicts(found, named, declared):
        context.warn(
            "format_mismatch",
            f"The content of {source.name} does not match its extension .{extension}, "
            f"so it was converted as what it is: {found}",
        )
    return source._replace(format=found)


def _unsupported(source: Source) -> MarkitaiError:
    kind = f".{source.extension}" if source.extension else source.media_type or "no extension"
    return MarkitaiError(
        "UNSUPPORTED_FORMAT",
        f"Unsupported format ({kind}): {source.name} is neither text nor a known kind of document.",
        "Export it as PDF, docx, xlsx, HTML or text, and convert that.",
    )


def _declared_format(media_type: str) -> str:
    media_type = media_type.partition(";")[0].strip()
    suffix = media_type.rpartition("+")[2]
    return _MEDIA_TYPES.get(media_type) or (suffix if suffix in ("json", "xml", "yaml") else "")


def _contradicts(found: str, named: str, declared: str) -> bool:
    if not named or found in (named, "encrypted"):
        return False
    if named == "xml" and found in _XML_ROOTS.values():
        return False
    # An address that ends in .php or .md is often a page, and its server says so.
    return found != declared or named in _BINARY_FORMATS


def _signed_format(head: bytes, claimed: str) -> str:
    start = head.lstrip(b"\xef\xbb\xbf \t\r\n\0")
    # Viewers accept junk before a PDF's header, but a text may also just mention one.
    if start.startswith(b"%PDF-") or (b"%PDF-" in head and (claimed == "pdf" or b"\0" in head[:8])):
        return "pdf"
    if start.startswith(b"{\\rtf"):
        return "rtf"
    is_picture = (
        head.startswith(_PICTURES)
        or (head[:4] == b"RIFF" and head[8:12] == b"WEBP")
        or (head[4:8] == b"ftyp" and head[8:12] in _PICTURE_BRANDS)
        or (head[:2] == b"BM" and head[15:18] == b"\0\0\0")
    )
    return "image" if is_picture else ""


def _unsigned_format(
    head: bytes, source: Source, context: Context, named: str, declared: str
) -> str:
    text = _narrowed(head, context.options.encoding or source.charset)
    controls = len(text) - len(text.translate(None, _CONTROLS))
    # Random bytes are one tenth control codes. A text that says it is one may hold a few.
    allowed = 1 + len(text) // 25 if named in _TEXT_FORMATS or named == "code" else len(text) // 200
    claimed = named or declared
    if controls <= allowed:
        found = _text_format(text.lstrip(b"\xef\xbb\xbf \t\r\n"), named, declared)
        if found == "text" and claimed in _BINARY_FORMATS and len(head) < _STUB_BYTES:
            raise damaged(source.name, f"it holds a few words of text and no {claimed} data")
        return found
    if claimed in ("pdf", "xls"):  # MuPDF repairs a lost header; Excel 4 has no container
        return claimed
    if claimed in _BINARY_FORMATS:
        raise damaged(source.name, f"it does not begin as {claimed} data does")
    return ""


def _narrowed(head: bytes, charset: str | None) -> bytes:
    """UTF-16 and UTF-32 as UTF-8, so that one set of byte patterns serves every encoding."""
    if b"\0" not in head:
        return head
    import chardet

    guess = charset or chardet.detect(head, max_bytes=_HEAD_BYTES - 4)["encoding"] or ""
    if not re.fullmatch(r"(?i)utf[-_]?(16|32)(-?[lb]e)?", guess):
        return head
    return head.decode(guess, "ignore").encode()


def _text_format(head: bytes, named: str, declared: str) -> str:
    claimed = named if named in _TEXT_FORMATS or named == "code" else ""
    if declared == "html" and b"<" not in head:
        declared = "" if claimed or re.match(_JSON, head) else declared  # PHP's default type
    if declared == "html" or (declared and not claimed and declared not in _BINARY_FORMATS):
        claimed = declared
    if head.startswith(b"<") and claimed not in ("code", "markdown"):
        return _markup_format(head, claimed)
    if claimed:
        return claimed
    if re.match(_JSON, head):
        return "json"
    if re.match(rb"From |[\w-]+:", head) and _is_mail(head):
        return "eml"
    if (named in _SHEETS or declared in _SHEETS) and re.search(rb"[\t,;|]", head):
        return "csv"
    if re.match(rb"(?:openapi|swagger):", head):
        return "yaml"
    return "code" if head.startswith(b"#!") else "text"


def _markup_format(head: bytes, claimed: str) -> str:
    root = re.match(_ROOT, head)
    found = _XML_ROOTS.get(root[1].lower(), "") if root else ""
    if found == "html" or (found and claimed in ("", "xml", "text")):
        return found
    if found == "feed" and claimed == "html":
        return found
    if claimed:
        return claimed
    if head.startswith(b"<?xml"):
        return "xml"
    return "html" if re.search(_HTML_TAG, head) else "xml" if root and b"</" in head else "text"


def _is_mail(head: bytes) -> bool:
    header = re.split(rb"\r?\n\r?\n", head, maxsplit=1)[0]
    fields = {name.lower() for name in re.findall(_MAIL_FIELD, header)}
    # A memo has From, To and Subject too; only software writes the others.
    return len(fields) > 1 and not fields.isdisjoint((b"received", b"message-id", b"mime-version"))


def _lists_main_part(stream: BinaryIO, named: str) -> bool:
    """A glance at the zip's directory. Parsing it, as the reader will, costs ten times as much."""
    stream.seek(max(stream.seek(0, 2) - (1 << 14), 0))
    tail = stream.read()
    for part, found in _MAIN_PARTS.items():
        if found == named and (at := tail.rfind(part.encode())) >= 46:
            return tail[at - 46 : at - 42] == b"PK\1\2" and tail[at - 18] == len(part)
    return False


def _zip_format(stream: BinaryIO, source: Source, named: str) -> str:
    import zipfile
    import zlib

    try:
        with zipfile.ZipFile(stream) as archive:
            names = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
            label = names.get("mimetype") or names.get("[content_types].xml")
            for part, found in _MAIN_PARTS.items():
                if part in names:
                    return found
            types = archive.open(label).read(1 << 16) if label else b""
    # What zipfile raises for bad offsets, names, versions, ciphers and compressed data.
    except (zipfile.BadZipFile, zlib.error, OSError, ValueError, EOFError, RuntimeError) as error:
        raise damaged(source.name, "its zip container is cut short or corrupt") from error
    for mark, found in _PACKAGE_TYPES.items():
        if mark in types:
            return found
    if "meta-inf/container.xml" in names and named != "zip":
        return "epub"
    if "index/document.iwa" in names or "index.zip" in names:
        return "" if source.extension in ("pages", "key") else "numbers"
    if named in ("docx", "pptx", "xlsx", "xlsb", "odt", "ods", "odp", "epub", "numbers"):
        is_package = label or "content.xml" in names or "_rels/.rels" in names
        return named if is_package or named == "numbers" else "zip"
    return "" if label and named != "zip" else "zip"  # Visio, XPS and drawings are packages too


def _ole_format(stream: BinaryIO, source: Source, named: str) -> str:
    import struct

    import olefile

    try:
        stream.seek(0)
        # Only the root's own entries: an embedded document has streams of the same names.
        names = {entry.name.lower() for entry in olefile.OleFileIO(stream).root.kids}
    except (OSError, ValueError, IndexError, OverflowError, RecursionError, struct.error) as error:
        raise damaged(source.name, "its OLE container is cut short or corrupt") from error
    kinds = [found for name, found in _OLE_STREAMS.items() if name in names]
    if not kinds and named in _OLE_STREAMS.values():
        raise damaged(source.name, "its main stream is missing")
    return named if named in kinds and "encrypted" not in kinds else next(iter(kinds), "")
