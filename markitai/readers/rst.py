"""reStructuredText through docutils. It includes no other file, and Sphinx's markup is kept."""

import re
from collections.abc import Iterable
from typing import Any

from docutils import nodes
from docutils.core import publish_doctree
from docutils.parsers.rst import Directive, directives, languages, roles

from markitai.context import Context
from markitai.document import (
    BOLD,
    CODE,
    ITALIC,
    SUBSCRIPT,
    SUPERSCRIPT,
    Aside,
    Block,
    Cell,
    Code,
    Document,
    Heading,
    Inline,
    Item,
    ListBlock,
    Math,
    Note,
    NoteRef,
    Paragraph,
    Picture,
    Quote,
    Row,
    Rule,
    Span,
    Table,
    plain_text,
)
from markitai.readers.text import decode, too_deep
from markitai.source import Source

_SETTINGS = {
    "_disable_config": True,  # docutils.conf in the working folder is someone else's
    "file_insertion_enabled": False,
    "report_level": 5,
    "halt_level": 5,
    "traceback": True,
    "syntax_highlight": "none",
    "doctitle_xform": False,
    "docinfo_xform": False,
}
_STYLES = {
    "strong": BOLD, "emphasis": ITALIC, "title_reference": ITALIC, "literal": CODE,
    "superscript": SUPERSCRIPT, "subscript": SUBSCRIPT,
}  # fmt: skip
_LABELS = {"term", "field_name", "title", "subtitle", "rubric"}
_UNSEEN = {"comment", "substitution_definition", "target", "pending", "label", "meta"}
_CODE_DIRECTIVES = {
    "code",
    "code-block",
    "sourcecode",
    "doctest",
    "testcode",
    "testoutput",
    "ipython",
}
_UNSEEN_DIRECTIVES = {"index", "highlight", "currentmodule", "tabularcolumns", "testsetup"}
_PROSE_ROLES = {"ref", "doc", "term", "guilabel", "menuselection", "abbr", "dfn", "download"}
_DIRECTIVE = re.compile(r"\.\. +(?:\|[^|\n]+\| +)?([\w:.+-]+?) ?::(?:\s|$)")
_ROLE = re.compile(r"(?<![\w:]):([\w:.+-]{1,60}):`")
_OPTION = re.compile(r":([\w-]+):(?: +(.*)|$)")
_SUBSTITUTION = re.compile(r"\.\. +\|([^|\n]+)\| +replace::(.*(?:\n +[^.\s].*)*)")
_MOST_SUBSTITUTIONS = 500  # inside one
_STANDARD = languages.get_language("en")


class _ForeignDirective(Directive):
    """Any directive that docutils lacks: its name and argument as a label, then its content."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        name = self.name.lower()
        if name in _UNSEEN_DIRECTIVES:
            return []
        argument = self.block_text.partition("\n")[0].partition("::")[2].strip()
        start = 1 if argument else 0
        while start < len(self.content) and _OPTION.match(self.content[start]):
            start += 1
        body = self.content[start:]
        text = "\n".join(body).strip("\n")
        if name in _CODE_DIRECTIVES:
            options = dict(
                _OPTION.findall(line)[0] for line in self.content[bool(argument) : start]
            )
            caption = [nodes.paragraph(text=options["caption"])] if "caption" in options else []
            language = argument if "code" in name.removeprefix("testcode") else "python"
            return [*caption, nodes.literal_block(text, text, language=language)]
        label = nodes.paragraph("", "", nodes.strong(text=name.rpartition(":")[2]))
        if argument:
            label += [nodes.Text(" "), nodes.literal(text=argument)]
        if name in ("toctree", "autosummary"):
            return [label, nodes.literal_block(text, text)]
        content = nodes.container()
        self.state.nested_parse(body, self.content_offset + start, content)
        return [label, content]


def _foreign_role(
    name: str, raw: str, text: str, *_: Any, **__: Any
) -> tuple[list[Any], list[Any]]:
    text = nodes.unescape(text).lstrip("!")
    text = text.rpartition(".")[2] if text.startswith("~") else text
    shown = text.rpartition(" <")[0] if text.endswith(">") else ""
    kind = nodes.inline if name in _PROSE_ROLES else nodes.literal
    return [kind(raw, shown or text)], []


def read(source: Source, context: Context) -> Document:
    text = decode(source, context)
    for name in {name.lower() for name in _DIRECTIVE.findall(text)}:
        if name in ("include", "literalinclude"):
            context.warn("include_skipped", "Files that the document includes were not read")
        if name in _CODE_DIRECTIVES or name == "include" or name not in _STANDARD.directives:
            directives.register_directive(name, _ForeignDirective)
    for name in {name.lower() for name in _ROLE.findall(text)} - _STANDARD.roles.keys():
        roles.register_local_role(name, _foreign_role)
    # docutils reads nothing of a document that has one line above this limit.
    longest = max(map(len, text.expandtabs().split("\n")))
    settings = _SETTINGS | {"line_length_limit": max(longest, 10_000)}
    if _substitutions_multiply(text):
        raise too_deep(source.name, context.options.limits)
    try:
        blocks = _blocks(publish_doctree(text, settings_overrides=settings).children, 0)
    except RecursionError:
        raise too_deep(source.name, context.options.limits) from None
    headings = (block for block in blocks if isinstance(block, Heading))
    return Document(blocks, next((plain_text(heading.inlines) for heading in headings), ""))


def _substitutions_multiply(text: str) -> bool:
    """Definitions that each use the one before many times keep docutils busy for minutes."""
    uses = {
        name.lower(): re.findall(r"\|([^|\s][^|]*)\|", body.lower())
        for name, body in _SUBSTITUTION.findall(text)
    }
    sizes = dict.fromkeys(uses, 1)
    for _ in range(12):
        sizes = {name: 1 + sum(sizes.get(used, 0) for used in uses[name]) for name in uses}
    return max(sizes.values(), default=0) > _MOST_SUBSTITUTIONS


def _blocks(children: Iterable[nodes.Node], level: int) -> list[Block]:
    elements = (child for child in children if isinstance(child, nodes.Element))
    return [
        block for node in elements if node.tagname not in _UNSEEN for block in _block(node, level)
    ]


def _block(node: nodes.Element, level: int) -> list[Block]:
    match node.tagname:
        case "section":
            return _blocks(node.children, level + 1)
        case "title" if isinstance(node.parent, nodes.section):
            return [Heading(min(level, 6), _inlines(node), next(iter(node.parent["ids"]), ""))]
        case "system_message":  # holds the text that docutils could not read
            return _blocks(node.findall(nodes.literal_block), level)
        case "literal_block" | "doctest_block" | "raw":
            language = "pycon" if node.tagname == "doctest_block" else node.get("language", "")
            return [Code(node.astext(), language or node.get("format", ""))]
        case "math_block":
            return [Paragraph([Math(node.astext(), display=True)])]
        case "definition_list" | "field_list" | "option_list":
            return [
                ListBlock([_definition(_blocks(item.children, level)) for item in node.children])
            ]
        case "bullet_list":
            return [ListBlock([Item(_blocks(item.children, level)) for item in node.children])]
        case "enumerated_list":
            items = [Item(_blocks(item.children, level)) for item in node.children]
            start = node.get("start", 1)
            if not node["enumtype"].endswith("alpha") or start + len(items) > 27:
                return [ListBlock(items, start)]
            for code, item in enumerate(items, ord("a" if "lower" in node["enumtype"] else "A")):
                item.label = f"{node['prefix']}{chr(code + start - 1)}{node['suffix']}"
            return [ListBlock(items)]
        case "line_block":
            lines = node.findall(nodes.line)
            return [Paragraph([inline for line in lines for inline in ("\n", *_inlines(line))][1:])]
        case "block_quote":
            return [Quote(_blocks(node.children, level))]
        case "footnote" | "citation":
            return [Note(node["ids"][0], _blocks(node.children, level))]
        case "tgroup":
            return [_table(node, level)]
        case "transition":
            return [Rule()]
        case "image" | "reference":
            return [Paragraph(_inline(node, 0, None))]
    if isinstance(node, nodes.Admonition):
        kind = "note" if node.tagname == "admonition" else node.tagname
        return [Aside(kind, _blocks(node.children, level))]
    if node.tagname == "option_group":
        return [Paragraph([Span(node.astext(), CODE)])]
    if isinstance(node, nodes.TextElement):
        return [Paragraph(_inlines(node, BOLD if node.tagname in _LABELS else 0))]
    return _blocks(node.children, level)


def _definition(blocks: list[Block]) -> Item:
    match blocks:
        case [Paragraph(term), Paragraph(meaning), *rest]:
            return Item([Paragraph([*term, ": ", *meaning]), *rest])
    return Item(blocks)


def _table(group: nodes.Element, level: int) -> Table:
    parts = [part for part in group.children if isinstance(part, nodes.thead | nodes.tbody)]
    rows: list[Row] = []
    covered: set[tuple[int, int]] = set()
    for top, row in enumerate(row for part in parts for row in part.children):
        cells: list[str | Cell] = []
        for entry in (entry for entry in row.children if isinstance(entry, nodes.entry)):
            while (top, len(cells)) in covered:
                cells.append("")
            down, across = entry.get("morerows", 0) + 1, entry.get("morecols", 0) + 1
            covered.update((top + y, len(cells) + x) for y in range(down) for x in range(across))
            cells.append(Cell(_blocks(entry.children, level), down, across))
        rows.append(cells + [""] * (group["cols"] - len(cells)))
    return Table(rows, sum(len(part) for part in parts if isinstance(part, nodes.thead)))


def _inlines(node: nodes.Node, style: int = 0, link: str | None = None) -> list[Inline]:
    return [inline for child in node.children for inline in _inline(child, style, link)]


def _inline(node: nodes.Node, style: int, link: str | None) -> list[Inline]:
    if not isinstance(node, nodes.Element):
        text = node.astext().replace("\n", " ")
        return [Span(text, style, link) if style or link else text]
    match node.tagname:
        case "math":
            return [Math(node.astext())]
        case "image":
            return [Picture(url=node["uri"], alt=node.get("alt", ""), link=link)]
        case "footnote_reference" | "citation_reference" if "refid" in node:
            return [NoteRef(node["refid"])]
        case "reference":
            link = node.get("refuri") or (f"#{node['refid']}" if "refid" in node else None)
    return _inlines(node, style | _STYLES.get(node.tagname, 0), link)
