"""Code listings, as the many highlighters mark them up."""

import re

from markitai.document import Code
from markitai.readers.html.dom import BLOCK_TAGS, Node, ancestors, attribute, words

_GUTTER_CLASSES = words(
    "lineno linenos linenodiv line-number line-numbers "
    "line-numbers-rows line-num linenumber line-no ln lnt "
    "gutter rouge-gutter blob-num hljs-ln-numbers crayon-nums code-line-number line_numbers "
    "react-syntax-highlighter-line-number cm-gutters CodeMirror-gutters CodeMirror-linenumber "
    "urvanov-syntax-highlighter-nums"
)
_NUMBERS_ONLY = re.compile(r"[\d\s.:|]*")
_LINE_CLASS = re.compile(r"(?:^|[\s_-])line(?:$|\s)|^c?line\d")
_LISTING_CLASS = re.compile(r"highlight|code|syntax|lntable|hljs|rouge|crayon")
_NAMED = re.compile(
    r"(?:^|\s)(?:language-|lang-|lang:|highlight-source-|highlight-text-|highlight-|brush:\s*|"
    r"sourceCode\s+|src-|gatsby-code-|code-lang-|syntax-)([\w+#.-]+)"
)
_LANGUAGE_ATTRIBUTES = (
    *("data-language", "data-lang", "data-code-language", "data-enlighter-language"),
    *("data-tagsearch-lang", "language", "syntax"),
)
_KNOWN = words(
    "bash c clojure cmake console cpp csharp css dart diff dockerfile elixir erlang go graphql "
    "groovy haskell hcl html http ini java javascript js json jsx julia kotlin latex lisp lua "
    "makefile markdown matlab nginx objectivec ocaml perl php powershell py python r ruby rust "
    "scala scss sh shell sql swift toml ts tsx typescript xml yaml yml zsh"
)
_NO_LANGUAGE = words(
    "default none undefined null nohighlight plain auto generic code wrapper container block "
    "highlight highlighter highlighted lines line override"
)
_ALIASES = {"python3": "python", "ipython3": "python", "ipython": "python", "html-basic": "html"}


def read_code(listing: Node) -> Code | None:
    """`listing` is a `pre`, or any element whose lines are code."""
    if is_gutter(listing, attribute(listing, "class")):
        return None
    language = _language(listing)
    text = _text(listing).replace("\xa0", " ").replace("\u200b", "").rstrip()
    text = text[text.rfind("\n", 0, len(text) - len(text.lstrip())) + 1 :]
    return Code(text, language) if text else None


def numbered_listing(table: Node, rows: list[list[Node]]) -> Code | None:
    """The code in a table that exists only to put line numbers beside it."""
    if any(len(row) != 2 or not _NUMBERS_ONLY.fullmatch(row[0].text()) for row in rows):
        return None
    numbers, code = rows[0]
    if not (
        _GUTTER_CLASSES.intersection(attribute(numbers, "class").split())
        or numbers.css_first("pre")
        or (_LISTING_CLASS.search(attribute(table, "class")) and numbers.tag == "td")
    ):
        return None
    if len(rows) == 1:
        return read_code(code.css_first("pre") or code)
    lines = (_text(line).replace("\xa0", " ").strip("\n") for _, line in rows)
    return Code("\n".join(lines).rstrip(), _language(code))


def _text(listing: Node) -> str:
    parts: list[str] = []
    _gather(listing, parts)
    return "".join(parts)


def _gather(parent: Node, parts: list[str]) -> None:
    """Append the text below `parent`. A line that has its own element ends in one newline."""
    after_line = False
    for node in parent.iter(include_text=True):
        tag = node.tag
        if tag == "-text" or tag == "br":
            text = node.text_content or "\n"
            parts.append(text.removeprefix("\n") if after_line else text)
            after_line = False
            continue
        if tag in ("button", "-comment", "svg"):
            continue
        attributes = node.attributes
        classes = attributes.get("class") or ""
        if classes and is_gutter(node, classes):
            continue
        if node.prev is None and _numbers_a_line(node):
            continue
        is_line = (
            (tag in BLOCK_TAGS and tag != "td")
            or "data-line" in attributes
            or ("line" in classes and _LINE_CLASS.search(classes) is not None)
        )
        start = len(parts)
        if is_line and tag != "span" and not _ends_line(parts, 0, empty=True):
            parts.append("\n")
            start += 1
        _gather(node, parts)
        after_line = is_line and not _ends_line(parts, start, empty=False)
        if after_line and tag != "span" and node.first_child is None and "line" not in classes:
            after_line = False  # an empty box takes no room
        elif after_line:
            parts.append("\n")
            after_line = "gatsby" not in classes  # there, a newline that follows is a blank line


def is_gutter(node: Node, classes: str) -> bool:
    named = not _GUTTER_CLASSES.isdisjoint(classes.split())
    return named and _NUMBERS_ONLY.fullmatch(node.text()) is not None


def _numbers_a_line(node: Node) -> bool:
    """A number with a box beside it, for highlighters whose class names say nothing."""
    beside = node.next
    return (
        node.tag == "span"
        and beside is not None
        and beside.tag == "div"
        and node.text().strip().isdecimal()
    )


def _ends_line(parts: list[str], start: int, *, empty: bool) -> bool:
    for index in range(len(parts) - 1, start - 1, -1):
        if parts[index]:
            return parts[index][-1] == "\n"
    return empty


def _language(listing: Node) -> str:
    near = [node for node in (listing.css_first("code"), listing) if node is not None]
    for distance, node in enumerate([*near, *ancestors(listing, 6)]):
        if node.tag in ("body", "main", "article", "section"):
            break
        attributes = node.attributes
        classes = attributes.get("class") or ""
        names = [attributes.get(name) or "" for name in _LANGUAGE_ATTRIBUTES]
        names += _NAMED.findall(classes)
        if distance <= len(near) + 1 or "highlight" in classes:
            names += [
                name
                for name in (attributes.get("lang"), *classes.split())
                if name in _KNOWN and name
            ]
        for name in names:
            name = name.strip().lower()
            if name in _NO_LANGUAGE or not re.fullmatch(r"[a-z][\w+#.-]{0,29}", name):
                continue
            if distance < len(near) or name in _KNOWN or _has_no_prose(node):
                return _ALIASES.get(name, name)
    return ""


def _has_no_prose(wrapper: Node) -> bool:
    """Far from the code, "lang-de" is more likely the language of the prose."""
    return wrapper.css_first("p, h1, h2, h3") is None
