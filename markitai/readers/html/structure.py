"""Elements as blocks and inlines. Whatever is in the tree is read: others decide what stays."""

import re
from collections.abc import Callable

from markitai.context import Context
from markitai.document import (
    BOLD,
    CODE,
    ITALIC,
    STRIKE,
    SUBSCRIPT,
    SUPERSCRIPT,
    Aside,
    Block,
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
    Rule,
    Span,
    plain_text,
)
from markitai.readers.html import dom, tables
from markitai.readers.html.addresses import Base, embedded_bytes, image_source
from markitai.readers.html.code import is_gutter, numbered_listing, read_code
from markitai.readers.html.dom import Node, attribute, integer, squeezed, text_of
from markitai.readers.html.formulas import split_delimited
from markitai.readers.html.markers import callout_kind, is_icon, item_label, styled
from markitai.readers.html.prepare import Prepared

type PictureResolver = Callable[[str], bytes | None]

_STYLES = {
    **dict.fromkeys(("b", "strong"), BOLD),
    **dict.fromkeys(("i", "em", "cite", "dfn", "var"), ITALIC),
    **dict.fromkeys(("s", "del", "strike"), STRIKE),
    **dict.fromkeys(("kbd", "samp", "tt"), CODE),
    "sup": SUPERSCRIPT,
    "sub": SUBSCRIPT,
}
_IGNORED = dom.words("-comment head title meta link script style template rp datalist source track")
_PERMALINK = re.compile(r"[#¶§🔗\u200b\ufe0f\s\ue000-\uf8ff]*|(?i:permalink|link|anchor)")
_COPY_BUTTON = re.compile(r"copy|clipboard", re.I)
_PLAYER = re.compile(r"youtube|youtu\.be|vimeo|dailymotion|wistia|loom\.com|spotify|soundcloud")
_SMALLEST_PICTURE = 33  # pixels a side; below it are icons and tracking pixels


class StructureReader:
    def __init__(
        self,
        page: Prepared,
        context: Context,
        base_url: str | None,
        resolve_picture: PictureResolver | None = None,
    ) -> None:
        self._page = page
        self._context = context
        self._base = Base(base_url)
        self._resolve_picture = resolve_picture
        self._blocks: list[Block] = []
        self._inlines: list[Inline] = []
        self._style = 0
        self._link: str | None = None
        self._space = False  # white space was seen since the last inline
        self._keeps_lines = False
        self._depth = 0
        self._section = ""  # the latest heading
        self._last_picture = ""
        self._cited: dict[str, None] = {}
        self._anchors: set[str] = set()
        self._page_links: list[Span] = []

    def read(self) -> list[Block]:
        blocks = self._blocks_in(self._page.body)
        unread = dict(self._page.notes)
        while keys := [key for key in self._cited if key in unread]:  # notes can cite notes
            blocks += [Note(key, self._blocks_in(unread.pop(key))) for key in keys]
        for span in self._page_links:
            if span.link and span.link[1:] not in self._anchors:
                span.link = self._base.resolve(span.link)
        return blocks

    def _blocks_in(self, node: Node) -> list[Block]:
        self._end_paragraph()
        outer, self._blocks = self._blocks, []
        self._children(node)
        self._end_paragraph()
        inner, self._blocks = self._blocks, outer
        return inner

    def _children(self, parent: Node) -> None:
        self._depth += 1
        if self._depth > self._page.max_depth:
            raise dom.too_deep(self._page.max_depth)
        node = parent.first_child
        while node is not None:
            tag_id = node.tag_id
            if tag_id == _TEXT:
                text = node.text_content or ""
                if self._inlines or not text.isspace():  # most text nodes only indent the markup
                    self._text(text)
            elif handler := _STANDARD.get(tag_id) or _HANDLERS.get(node.tag or ""):
                handler(self, node)
            else:
                self._inline(node)
            node = node.next
        self._depth -= 1

    def _text(self, text: str) -> None:
        if ("\\" in text or "$$" in text) and not self._style & CODE and self._page.has_tex:
            for piece, display in split_delimited(text):
                if display is None:
                    self._words(piece)
                else:
                    self._math(piece, display=display)
        elif self._keeps_lines:
            for number, line in enumerate(text.split("\n")):
                if number:
                    self._line_break()
                self._words(line)
        else:
            self._words(text)

    def _words(self, text: str) -> None:
        words = squeezed(text)
        if not words:
            self._space = self._space or bool(text)
            return
        self._space = self._space or text[0].isspace()
        if self._style or self._link:
            span = Span(words, self._style, self._link)
            if self._link and self._link[0] == "#":
                self._page_links.append(span)
            self._add(span)
        else:
            self._add(words)
        self._space = text[-1].isspace()

    def _add(self, inline: Inline) -> None:
        inlines = self._inlines
        if self._space and inlines and (last := inlines[-1]) != "\n":
            if isinstance(last, Span) and isinstance(inline, Span):
                link = last.link if last.link == inline.link else None
                inlines.append(gap := Span(" ", last.style & inline.style, link))
                if link and link[0] == "#":
                    self._page_links.append(gap)
            elif isinstance(inline, str):
                inline = " " + inline
            else:
                inlines.append(" ")
        self._space = False
        inlines.append(inline)

    def _line_break(self, _: Node | None = None) -> None:
        if self._inlines and self._inlines[-1] == "\n":
            self._end_paragraph()
        elif self._inlines:
            self._inlines.append("\n")

    def _end_paragraph(self) -> None:
        if inlines := self._inlines:
            if inlines[-1] == "\n":
                inlines.pop()
            self._blocks.append(Paragraph(inlines))
            self._inlines = []

    def _append(self, block: Block | None) -> None:
        self._end_paragraph()
        if block is not None:
            self._blocks.append(block)

    def _styled_children(self, node: Node, style: int, declarations: str | None) -> None:
        outer = self._style, self._keeps_lines
        self._style |= style
        if declarations:
            self._style, self._keeps_lines = styled(declarations, self._style, self._keeps_lines)
        self._children(node)
        self._style, self._keeps_lines = outer

    def _inline(self, node: Node) -> None:
        attributes = node.attributes
        if (classes := attributes.get("class")) and is_icon(classes):
            return
        style = _STYLES.get(node.tag or "", 0)
        if style or "style" in attributes:
            self._styled_children(node, style, attributes.get("style"))
        else:
            self._children(node)

    def _container(self, node: Node) -> None:
        attributes = node.attributes
        classes = attributes.get("class")
        if self._inlines:
            self._end_paragraph()
        if classes and (kind := callout_kind(classes)):
            self._callout(node, kind)
        elif classes and "line" in classes and is_gutter(node, classes):
            return
        elif attributes.get("role") == "heading":
            self._heading(node)
        elif "style" in attributes:
            self._styled_children(node, 0, attributes["style"])
        else:
            self._children(node)
        if self._inlines:
            self._end_paragraph()

    def _callout(self, node: Node, kind: str) -> None:
        title = node.css_first(
            ".admonition-title, .markdown-alert-title, .callout-title, [class*=admonitionHeading]"
        )
        if title is not None:
            dom.detach(title)
        if blocks := self._blocks_in(node):
            self._append(Aside(kind, blocks, text_of(title) if title else ""))
        elif title is not None:
            self._term(title)

    def _term(self, node: Node) -> None:
        self._end_paragraph()
        self._styled_children(node, BOLD, None)
        self._end_paragraph()

    def _heading(self, node: Node) -> None:
        outer, self._style = self._style, 0
        blocks = self._blocks_in(node)
        self._style = outer
        inlines: list[Inline] = []
        while blocks and isinstance(first := blocks[0], Paragraph | Heading):
            inlines += [" "] * bool(inlines) + [" " if i == "\n" else i for i in first.inlines]
            del blocks[0]
        if text := plain_text(inlines).strip():
            named = node.css_first("[id], a[name]") or node.parent or node
            anchor = named.id or attribute(named, "name")
            for span in inlines:
                if isinstance(span, Span):
                    span.style &= ~BOLD
                    span.link = None if (span.link or "").startswith("#") else span.link
            level = integer((node.tag or "")[1:], integer(attribute(node, "aria-level"), 2))
            self._anchors.add(anchor)
            self._section = text
            self._append(Heading(min(max(level, 1), 6), inlines, anchor))
        elif inlines:
            self._append(Paragraph(inlines))
        self._blocks += blocks

    def _anchor(self, node: Node) -> None:
        target = attribute(node, "href").strip()
        if "#" in target and _PERMALINK.fullmatch(node.text()) and not node.css_first("img"):
            return
        outer = self._link
        if target and target != "#":
            self._link = target if target[0] == "#" else self._base.resolve(target) or None
        self._children(node)
        self._link = outer

    def _code(self, node: Node) -> None:
        """Some highlighters set lines of code in a `code` that has no `pre` around it."""
        holder = node.parent or node
        has_lines = not self._inlines and holder.tag != "p" and node.css_first("br, div, .line")
        if has_lines and len(holder.text(strip=True)) < len(node.text(strip=True)) + 40:
            self._listing(node)
        else:
            self._styled_children(node, CODE, None)

    def _listing(self, node: Node) -> None:
        for marker in node.css(dom.HIDDEN_TEXT):
            self._hidden_text(marker)
        self._append(read_code(node))

    def _quote(self, node: Node) -> None:
        if blocks := self._blocks_in(node):
            self._append(Quote(blocks))

    def _quoted(self, node: Node) -> None:
        self._words("“")
        self._children(node)
        self._words("”")

    def _ruby_text(self, node: Node) -> None:
        self._words(f"({text_of(node)})")

    def _list(self, node: Node) -> None:
        self._end_paragraph()
        attributes = node.attributes
        children = [n for n in node.iter(include_text=True, skip_empty=True) if n.tag != "-comment"]
        if not any(child.tag == "li" for child in children):
            self._container(node)
            return
        step = -1 if "reversed" in attributes else 1
        first = sum(child.tag == "li" for child in children) if step < 0 else 1
        number = integer(attributes.get("start"), first) - step
        items: list[Item] = []
        numbers: list[int] = []
        for child in children:
            if child.tag == "li":
                number = integer(attribute(child, "value"), number + step)
                if (item := self._item(child)).blocks:
                    items.append(item)
                    numbers.append(number)
            else:  # browsers show a stray child, often a sub-list, under the item before it
                holder = dom.element(node, "div")
                holder.insert_child(child)
                (items[-1].blocks if items else self._blocks).extend(self._blocks_in(holder))
        if not items:
            return
        kind = attributes.get("type") or "1"
        counts_up = numbers == list(range(numbers[0], numbers[0] + len(numbers)))
        if node.tag != "ol":
            self._append(ListBlock(items))
        elif kind not in "aAiI" and counts_up:
            self._append(ListBlock(items, numbers[0]))
        else:
            for item, number in zip(items, numbers, strict=True):
                item.label = item_label(number, kind)
            self._append(ListBlock(items))

    def _item(self, node: Node) -> Item:
        box = node.css_first("input, li li, ul, ol") if self._page.has_checkboxes else None
        if box is None or attribute(box, "type") != "checkbox":
            return Item(self._blocks_in(node))
        dom.detach(box)
        return Item(self._blocks_in(node), checked="checked" in box.attributes)

    def _table(self, node: Node) -> None:
        self._end_paragraph()
        for caption in node.iter():
            if caption.tag == "caption":
                self._container(caption)
        if not (rows := tables.rows_of(node)):
            return
        self._context.tick()
        if code := numbered_listing(node, rows):
            self._append(code)
        elif not tables.is_layout(node, rows):
            self._append(tables.read_table(rows, self._blocks_in))
        else:
            for cell in (cell for row in rows for cell in row):
                self._container(cell)

    def _image(self, node: Node) -> None:
        attributes = node.attributes
        alt = " ".join((attributes.get("alt") or "").split())
        classes = attributes.get("class") or ""
        if alt and ("emoji" in classes or "smiley" in classes):
            self._words(alt)
            return
        if alt and ("latex" in classes or classes == "math"):
            self._math(alt.strip("$"), display=False)
            return
        sides = [integer(attributes.get(side), -1) for side in ("width", "height")]
        source = image_source(node, attributes)
        was_lazy = source != attributes.get("src")
        is_small = 0 <= max(sides) < _SMALLEST_PICTURE and (min(sides) >= 0 or max(sides) < 3)
        if is_small and not was_lazy:
            if alt and max(sides) > 2 and node.parent is not None and node.parent.tag == "td":
                self._words(alt)  # a tick or a flag that is the cell's value
        elif source and source != self._last_picture:  # a lazy image repeats in `noscript`
            self._last_picture = source if was_lazy else ""
            self._picture(source, alt)

    def _picture(self, source: str, alt: str) -> None:
        data = None
        if source.startswith("data:"):
            data = embedded_bytes(source)
        elif self._resolve_picture:
            data = self._resolve_picture(source)
        if data is not None:
            picture = self._context.picture(data, alt)
        elif source.startswith(("cid:", "blob:")) or self._context.options.output.text_only:
            picture = None
        else:
            picture = Picture(url=self._base.resolve(source), alt=alt)
        if picture:
            picture.link = self._link
            self._add(picture)

    def _drawing(self, node: Node) -> None:
        for part in node.css("image, text") if self._page.is_whole else ():
            if part.tag == "text":
                self._words(f" {part.text(separator=' ')} ")
            elif source := attribute(part, "href") or part.attributes.get("xlink:href"):
                self._picture(source, "")

    def _media(self, node: Node) -> None:
        holder = node.css_first("[src], [data-src]") or node
        source = attribute(holder, "data-src") or attribute(holder, "src")
        title = attribute(node, "title").strip()
        if not source or source.startswith(("data:", "blob:", "about:", "javascript:")):
            return
        if node.tag != "iframe" or _PLAYER.search(source) or self._page.is_whole:
            label = title or {"audio": "Audio", "video": "Video"}.get(node.tag or "", "Embed")
            self._append(Paragraph([Span(label, link=self._base.resolve(source))]))

    def _button(self, node: Node) -> None:
        if not _COPY_BUTTON.search(attribute(node, "class") + attribute(node, "aria-label")):
            self._space = True
            self._children(node)
            self._space = True

    def _field(self, node: Node) -> None:
        """What a form shows as filled in."""
        attributes = node.attributes
        kind = attributes.get("type") or "text"
        if not self._page.is_whole:
            return
        if node.tag == "select":
            chosen = node.css("option[selected]") or node.css("option")[:1]
            self._words(f" {', '.join(map(text_of, chosen))} ")
        elif node.tag == "textarea":
            self._styled_children(node, 0, "white-space:pre")
        elif kind in ("checkbox", "radio"):
            self._words(" ☒ " if "checked" in attributes else " ☐ ")
        elif kind not in ("hidden", "password", "submit", "button", "reset", "image", "file"):
            self._words(f" {attributes.get('value') or ''} ")

    def _formula(self, node: Node) -> None:
        self._math(node.text(), display=attribute(node, "display") == "block")

    def _math(self, latex: str, *, display: bool) -> None:
        if display:
            self._append(Paragraph([Math(latex, display=True)]))
        elif latex:
            self._add(Math(latex))

    def _note_ref(self, node: Node) -> None:
        key = attribute(node, "key")
        self._cited[key] = None
        self._inlines.append(NoteRef(key))

    def _hidden_text(self, _: Node) -> None:
        place = f'under "{self._section[:60]}"' if self._section else "before the first heading"
        message = "Text that is hidden from readers was left out, as it may be a prompt injection"
        self._context.warn("hidden_text", message, place)

    def _ignore(self, _: Node) -> None:
        pass

    def _rule(self, _: Node) -> None:
        self._append(Rule())


_HANDLERS: dict[str, Callable[[StructureReader, Node], None]] = {
    tag: handler
    for tags, handler in {
        "h1 h2 h3 h4 h5 h6": StructureReader._heading,
        "a": StructureReader._anchor,
        "br": StructureReader._line_break,
        "hr": StructureReader._rule,
        "code": StructureReader._code,
        "pre xmp listing plaintext": StructureReader._listing,
        "blockquote": StructureReader._quote,
        "q": StructureReader._quoted,
        "rt": StructureReader._ruby_text,
        "ul ol menu dir": StructureReader._list,
        "dt summary legend": StructureReader._term,
        "table": StructureReader._table,
        "img amp-img": StructureReader._image,
        "svg": StructureReader._drawing,
        "iframe video audio": StructureReader._media,
        "button label": StructureReader._button,
        "input select textarea": StructureReader._field,
        dom.FORMULA: StructureReader._formula,
        dom.NOTE_REF: StructureReader._note_ref,
        dom.HIDDEN_TEXT: StructureReader._hidden_text,
    }.items()
    for tag in tags.split()
}
_STANDARD = dom.by_tag_id(
    dict.fromkeys(dom.BLOCK_TAGS, StructureReader._container)
    | dict.fromkeys(("span", *_STYLES), StructureReader._inline)
    | dict.fromkeys(_IGNORED, StructureReader._ignore)
    | {tag: handler for tag, handler in _HANDLERS.items() if "-" not in tag}
)
[_TEXT] = dom.by_tag_id({"-text": None})
