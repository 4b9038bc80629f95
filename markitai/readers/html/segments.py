"""A page cut into segments: the runs of text between block boundaries."""

from dataclasses import dataclass, field

from markitai.readers.html.dom import BLOCK_TAGS, Node, by_tag_id, squeezed, too_deep
from markitai.readers.html.prepare import Prepared

_BOXES = (BLOCK_TAGS - {"td", "th", "tbody", "thead", "tfoot"}) | {"button", "label"}
_TEXT, _BOX, _LINK, _BOLD, _GAP, _IMAGE, _SKIPPED = range(1, 8)
_KINDS = by_tag_id(
    {
        **dict.fromkeys(_BOXES, _BOX),
        **dict.fromkeys(("td", "th", "br"), _GAP),
        **dict.fromkeys(("b", "strong"), _BOLD),
        **dict.fromkeys(("-comment", "svg", "select", "textarea", "iframe", "title"), _SKIPPED),
        **dict.fromkeys(("video", "audio", "template", "canvas"), _SKIPPED),
        "-text": _TEXT,
        "a": _LINK,
        "img": _IMAGE,
    }
)
_BOX_TAGS = by_tag_id({tag: tag for tag in _BOXES})


@dataclass(slots=True)
class Segments:
    """Parallel lists. Boxes are block elements in document order; box 0 is the body."""

    boxes: list[Node] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)  # tag, class, id, role and itemprop
    parents: list[int] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)  # each box holds segments start to end
    ends: list[int] = field(default_factory=list)
    paths: list[int] = field(default_factory=list)  # equal for boxes with like ancestry

    texts: list[str] = field(default_factory=list)
    owners: list[int] = field(default_factory=list)
    # For each segment: linked characters, bold characters, inline elements, images before it
    # and the end of its nodes in `text_nodes`.
    counts: list[int] = field(default_factory=list)
    text_nodes: list[Node] = field(default_factory=list)

    @property
    def linked(self) -> list[int]:
        return self.counts[::COUNTS_PER_SEGMENT]


COUNTS_PER_SEGMENT = 5


def segment(page: Prepared) -> Segments:
    """One walk over the tree. It is the hottest loop for a page, hence the closures."""
    found = Segments([page.body], ["body"], ["body"], [0], [0], [0], [0])
    boxes, tags, names, parents = found.boxes, found.tags, found.names, found.parents
    starts, ends, paths = found.starts, found.ends, found.paths
    texts, owners, counts, text_nodes = found.texts, found.owners, found.counts, found.text_nodes
    path_numbers: dict[tuple[int, str, str | None], int] = {}
    pieces: list[str] = []
    linked = bold = inlines = images = 0
    kind_of, max_depth = _KINDS.get, page.max_depth

    def close(owner: int) -> None:
        nonlocal linked, bold, inlines, images
        texts.append(squeezed("".join(pieces)))
        owners.append(owner)
        counts.extend((linked, bold, inlines, images, len(text_nodes)))
        pieces.clear()
        linked = bold = inlines = images = 0

    def visit(node: Node | None, owner: int, within: int, depth: int) -> None:
        nonlocal linked, bold, inlines, images
        if depth > max_depth:
            raise too_deep(max_depth)
        while node is not None:
            tag_id = node.tag_id
            kind = kind_of(tag_id)
            if kind == _TEXT:
                text = node.text_content
                if text and not text.isspace():
                    pieces.append(text)
                    text_nodes.append(node)
                    if within == _LINK:
                        linked += len(text.strip())
                    elif within:
                        bold += len(text.strip())
                elif pieces:
                    pieces.append(" ")
            elif kind == _BOX:
                if pieces:
                    close(owner)
                if (child := node.first_child) is not None:
                    name = tag = _BOX_TAGS[tag_id]
                    classes = None
                    if attributes := node.attributes:
                        classes = attributes.get("class")
                        name = f"{tag} {classes or ''}"
                        if classes is None or len(attributes) > 1:
                            get = attributes.get
                            name += (
                                f" {get('id') or ''} {get('role') or ''} {get('itemprop') or ''}"
                            )
                            name += " ariahid" if get("aria-hidden") == "true" else ""
                    box = len(boxes)
                    boxes.append(node)
                    tags.append(tag)
                    names.append(name)
                    parents.append(owner)
                    starts.append(len(texts))
                    ends.append(0)
                    paths.append(path_numbers.setdefault((paths[owner], tag, classes), box))
                    inlines = 0
                    if tag != "pre":
                        visit(child, box, within, depth + 1)
                    elif (text := node.text()).strip():
                        pieces.append(text)
                    if pieces:
                        close(box)
                    ends[box] = len(texts)
            elif kind == _IMAGE:
                images += 1
            elif kind != _SKIPPED:
                inlines += 1
                if kind == _GAP and pieces:
                    pieces.append(" ")
                if (child := node.first_child) is not None:
                    inner = kind if kind == _LINK or (kind == _BOLD and not within) else within
                    visit(child, owner, inner, depth + 1)
            node = node.next

    visit(page.body.first_child, 0, 0, 1)
    if pieces:
        close(0)
    ends[0] = len(texts)
    visit = None  # type: ignore[assignment]  # or its cycle keeps the tree until a collection
    return found
