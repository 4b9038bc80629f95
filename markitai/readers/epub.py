"""An EPUB book. Its chapters are joined into one page, so links and endnotes work across them."""

import posixpath
import re
from collections import defaultdict
from html import escape
from typing import NamedTuple
from urllib.parse import unquote

from markitai.context import Context
from markitai.document import Document
from markitai.errors import MarkitaiError, damaged, limit_exceeded
from markitai.readers.html import read_fragment, stylesheet
from markitai.readers.html.dom import (
    Node,
    Tree,
    attribute,
    detach,
    nests_beyond,
    parse,
    text_of,
    with_end_tags,
)
from markitai.readers.ooxml.package import Element, Package
from markitai.readers.text import decode
from markitai.source import Source

_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.S)
_MATH_PREFIX = re.compile(r"""xmlns:(\w+)=["']http://www.w3.org/1998/Math/MathML""")
_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*encoding=["']([\w.-]+)""")
_HAS_SCHEME = re.compile(r"[A-Za-z][\w+.-]*:|//")
# Books mostly mark emphasis with classes.
_DECLARATION = re.compile(
    r"(?<![\w-])(font-style|font-weight|font-size|text-decoration|vertical-align|display"
    r"|visibility|opacity|color|background(?:-color|-image)?)\s*:\s*([^;!]+)"
)
_STYLE_PIECE = re.compile(r"([^{}]*+)([{}]|\Z)")
_SIMPLE_SELECTOR = re.compile(r"(?=.)(?:[a-zA-Z]\w*+)?(?:[.#][a-zA-Z_][\w-]*+)*+", re.ASCII)
_ONE_CLASS = re.compile(r"(\w*)\.([\w-]+)")
_HEADINGS = "h1, h2, h3, h4, h5, h6"
_METADATA = {"author": "creator", "published": "date", "language": "language"}


class _Rule(NamedTuple):
    specificity: tuple[int, int]
    selector: str
    declarations: dict[str, str]


def read(source: Source, context: Context) -> Document:
    with Package(source, context) as package:
        book = _Book(package, context)
        page = "".join(map(book.chapter, book.spine()))
        blocks = read_fragment(page, context, resolve_picture=package.optional)
    facts = {key: ", ".join(book.facts(name)) for key, name in _METADATA.items()}
    metadata = {key: value for key, value in facts.items() if value}
    return Document(blocks, title=next(iter(book.facts("title")), ""), metadata=metadata)


class _Book:
    def __init__(self, package: Package, context: Context) -> None:
        self.package, self.context = package, context
        self.path = self._package_document()
        self.root = package.xml(self.path)
        self.items = {item.get("id"): item for item in self.root.iter("{*}item")}
        self.contents = self._contents()
        self._rules: dict[str, list[_Rule]] = {}

    def _package_document(self) -> str:
        container = self.package.optional_xml("META-INF/container.xml")
        listed = () if container is None else container.iter("{*}rootfile")
        for name in [*(entry.get("full-path", "") for entry in listed), *self.package.names()]:
            if name in self.package and name.lower().endswith((".opf", "package.xml")):
                return name
        raise damaged(self.package.source.name, "it has no package document")

    def facts(self, name: str) -> list[str]:
        found = self.root.iter(f"{{http://purl.org/dc/elements/1.1/}}{name}")
        return [" ".join(fact.text.split()) for fact in found if fact.text and fact.text.strip()]

    def _locate(self, base: str, reference: str) -> str:
        """The part that a reference leads to, and after "#" the place within it."""
        name, mark, place = reference.strip().partition("#")
        folder = posixpath.dirname(base)
        plain, literal = (
            posixpath.normpath(posixpath.join(folder, spelling)).lstrip("/")
            for spelling in (unquote(name), name)
        )
        path = base if not name else plain if plain in self.package else literal
        return path.lower() + mark + unquote(place)

    def spine(self) -> list[str]:
        items = (self.items.get(entry.get("idref")) for entry in self.root.iter("{*}itemref"))
        paths = [
            self._locate(self.path, item.get("href", "")) for item in items if item is not None
        ]
        rights = self.package.optional_xml("META-INF/encryption.xml")
        locked = () if rights is None else rights.iter("{*}CipherReference")
        if any(self._locate("", entry.get("URI", "")) in paths for entry in locked):
            raise MarkitaiError(
                "PASSWORD_REQUIRED",
                f"{self.package.source.name} is encrypted by DRM, which no password opens.",
                "Convert a copy without DRM.",
            )
        if not any(path in self.package for path in paths):
            raise damaged(self.package.source.name, "it has no chapters")
        return list(dict.fromkeys(paths))

    def _contents(self) -> dict[str, tuple[int, str]]:
        """The depth and label of the first entry for each chapter in the table of contents."""
        entries: dict[str, tuple[int, str]] = {}
        for item in self.items.values():
            if "nav" in item.get("properties", "").split() or "dtbncx" in item.get(
                "media-type", ""
            ):
                path = self._locate(self.path, item.get("href", ""))
                root = self.package.optional_xml(path)
                for target, depth, label in () if root is None else _entries(root):
                    entries.setdefault(self._locate(path, target).partition("#")[0], (depth, label))
        return entries

    def _text(self, path: str) -> str:
        data = self.package.optional(path) or b""
        declared = _DECLARED_ENCODING.match(data)
        charset = declared[1].decode() if declared else None
        return decode(Source(path, data=data, charset=charset), self.context) if data else ""

    def chapter(self, path: str) -> str:
        self.context.tick()
        if path not in self.package:
            self.context.warn("damaged_part", "A chapter is missing from the book", path)
            return ""
        if path.endswith((".jpg", ".jpeg", ".png", ".gif", ".webp")):
            return f'<p><img src="{escape(path)}"></p>'
        html, limit = _as_html(self._text(path)), self.context.options.limits.max_element_depth
        # Parsing takes time by the square of the depth, so this cannot wait for the tree.
        if nests_beyond(html, limit):
            raise limit_exceeded(f"{path} is nested too deeply", "max_element_depth", limit)
        tree = parse(html)
        if (body := tree.body) is None:
            return ""
        self._apply_styles(tree, path)
        self._rewrite_addresses(body, path)
        self._mark_title(body, path)
        return f'<div style="{escape(attribute(body, "style"))}">{body.inner_html}</div>'

    def _apply_styles(self, tree: Tree, path: str) -> None:
        """Move rules onto the elements, since one chapter's rules must not reach the next."""
        rules = []
        for node in tree.css('style, link[rel="stylesheet" i]'):
            name = self._locate(path, attribute(node, "href")) if node.tag == "link" else ""
            if name and name not in self._rules:
                self._rules[name] = _style_rules(self._text(name))
            if stylesheet.applies(attribute(node, "media")):
                rules += self._rules[name] if name else _style_rules(node.text())
            detach(node)
        styled: dict[int, tuple[Node, dict[str, str]]] = {}
        by_class: defaultdict[str, list[Node]] = defaultdict(list)
        for node in tree.css("[class]") if rules else ():
            for name in attribute(node, "class").split():
                by_class[name].append(node)
        for _, selector, declarations in sorted(rules, key=lambda rule: rule.specificity):
            for node in _matches(selector, tree, by_class):
                styled.setdefault(node.mem_id, (node, {}))[1].update(declarations)
        for node, merged in styled.values():
            if own := attribute(node, "style"):
                merged.update(_DECLARATION.findall(own))
            node.attrs["style"] = ";".join(f"{key}:{value}" for key, value in merged.items())

    def _rewrite_addresses(self, body: Node, path: str) -> None:
        for node in body.css("svg image"):  # how a cover is made to fill the screen
            drawing = node.parent
            if drawing is not None and drawing.tag == "svg":
                address = attribute(node, "xlink:href") or attribute(node, "href")
                drawing.insert_before(parse(f'<img src="{escape(address)}">').css("img")[0])
                detach(node)
        for node in body.css("[id], a[name]"):
            node.attrs["id"] = f"{path}#{node.id or attribute(node, 'name')}"
        for node in body.css("a[href], img[src]"):
            name = "href" if node.tag == "a" else "src"
            if not _HAS_SCHEME.match(address := attribute(node, name).strip()):
                target = self._locate(path, address).rstrip("#")
                node.attrs[name] = f"#{target}" if name == "href" else target

    def _mark_title(self, body: Node, path: str) -> None:
        """Where a chapter's title is only a styled paragraph, the contents show that it is one."""
        depth, label = self.contents.get(path, (0, ""))
        heading = body.css_first(_HEADINGS)
        if heading is None and label:
            for node in body.css("p, div")[:12]:
                if _letters(text_of(node)) == _letters(label) != "" and not node.css_first("img"):
                    tag = f"h{min(depth, 6)}"
                    node.inner_html = f"<{tag}>{escape(text_of(node))}</{tag}>"
                    heading = node.css_first(tag)
                    break
        if heading is not None and not heading.id:
            heading.attrs["id"] = path


def _matches(selector: str, tree: Tree, by_class: dict[str, list[Node]]) -> list[Node]:
    """Most rules name one class, and a search of the whole chapter for each would be slow."""
    if simple := _ONE_CLASS.fullmatch(selector):
        nodes, tag = by_class.get(simple[2], []), simple[1].lower()
        return [node for node in nodes if node.tag == tag] if tag else nodes
    is_used = all(name in by_class for name in re.findall(r"\.([\w-]+)", selector))
    return tree.css(selector) if is_used else []


def _entries(root: Element) -> list[tuple[str, int, str]]:
    """From an EPUB 2 NCX or an EPUB 3 navigation page."""
    entries = [
        (content.get("src", ""), point, point.findtext("{*}navLabel/{*}text", ""))
        for point in root.iter("{*}navPoint")
        for content in point.iterchildren("{*}content")
    ]
    for link in root.iterfind(".//{*}nav//{*}a"):
        entries.append((link.get("href", ""), link, "".join(map(str, link.itertext()))))
    return [
        (target, len(list(entry.iterancestors("{*}navMap", "{*}navPoint", "{*}li"))) or 1, label)
        for target, entry, label in entries
    ]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()


def _as_html(xhtml: str) -> bytes:
    if prefix := _MATH_PREFIX.search(xhtml):
        xhtml = re.sub(rf"<(/?){prefix[1]}:", r"<\1", xhtml)
    xhtml = _CDATA.sub(lambda match: escape(match[1], quote=False), xhtml)
    return with_end_tags(xhtml.encode(errors="replace"))


def _style_rules(sheet: str) -> list[_Rule]:
    """Only rules for every device, with selectors made of names."""
    rules: list[_Rule] = []
    depth = 0
    for head, brace in _STYLE_PIECE.findall(re.sub(r"(?s)/\*.*?(?:\*/|\Z)", "", sheet)):
        if brace == "{" and not depth:
            selectors = [one.strip() for one in head.rpartition(";")[2].split(",")]
        elif brace == "}" and depth == 1 and (declarations := dict(_DECLARATION.findall(head))):
            rules += (
                _Rule((one.count("#"), one.count(".")), one, declarations)
                for one in selectors
                if all(map(_SIMPLE_SELECTOR.fullmatch, re.split(r"\s*[\s>+]\s*", one)))
            )
        depth = depth + 1 if brace == "{" else max(depth - 1, 0)
    return rules
