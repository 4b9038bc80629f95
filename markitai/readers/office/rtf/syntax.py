"""RTF bytes as a tree of groups, control words and decoded text."""

import re
from collections.abc import Container, Iterator
from functools import cache, cached_property

from markitai.context import Context
from markitai.errors import limit_exceeded
from markitai.readers.office.codepages import CHARSET_PAGES, codec

type Control = tuple[bytes, int | None]
type Node = str | bytes | Control | Group  # bytes are binary data


class Group(list[Node]):
    """`name` is the first control word, and `optional` says that `\\*` came before it."""

    __slots__ = ("name", "optional")

    def __init__(self) -> None:
        self.name, self.optional = b"", False

    def groups(self, name: bytes | None = None) -> Iterator[Group]:
        return (node for node in self if type(node) is Group and name in (None, node.name))

    def find(self, name: bytes) -> Group:
        """The first such group at any depth, or an empty one."""
        for group in self.groups():
            if found := group if group.name == name else group.find(name):
                return found
        return Group()

    def controls(self) -> dict[bytes, int | None]:
        return dict(node for node in self if type(node) is tuple)

    def own_text(self) -> str:
        return "".join(node for node in self if type(node) is str)

    def text(self) -> str:
        return "".join(
            node if type(node) is str else node.text() if type(node) is Group else ""
            for node in self
            if not (type(node) is Group and node.optional)
        )


# Runs of control words recur all through a file, so each is one token and is taken apart once.
_TOKEN = re.compile(
    rb"((?:\\(?!u-?\d|bin\d)[a-zA-Z]++(?:-?\d{1,10})?+ ?+[\r\n]*+)++)|([^\\{}\r\n]+)|([{}])"
    rb"|((?:\\'[0-9a-fA-F]{2})++)|\\(u|bin)(-?\d{1,10}) ?|\\(.)",
    re.S,
)
_WORD = re.compile(rb"\\([a-zA-Z]+)(-?\d+)?")
_BRACE = re.compile(rb"[{}]|\\[\\{}]|\\bin(\d{1,10}) ?")
_HEX_RUN = re.compile(rb"[0-9a-fA-F\s]{64,}")
_CHARACTERS = {
    b"emdash": "—", b"endash": "–", b"bullet": "•", b"lquote": "‘", b"rquote": "’",
    b"ldblquote": "“", b"rdblquote": "”", b"emspace": " ", b"enspace": " ", b"qmspace": " ",
    b"tab": "\t", b"line": "\n", b"zwj": "\u200d", b"zwnj": "\u200c", b"~": "\xa0", b"_": "-",
    b"column": "\n", b"ptabldot": "\t", b"pmartabqc": "\t", b"pmartabqr": "\t",
}  # fmt: skip
_DOCUMENT_PAGES = {b"mac": 10000, b"pc": 437, b"pca": 850}
# Most of a file from Word is these, and none holds text.
_UNREAD = frozenset(
    b"themedata colorschememapping latentstyles datastore rsidtbl xmlnstbl objdata panose "
    b"generator pgptbl datafield wgrffmtfilter fontemb mmathPr nonshppict".split()
)
# These name their group even after other words, as in {\ul\field ...}.
_LATE_NAMES = frozenset(b"field fldinst fldrslt footnote pict object listtext pntext".split())
_DECODING = frozenset(b"f uc plain fcharset cpg ansicpg deff mac pc pca".split())
_SYMBOL_CHARSET = 2


def parse(data: bytes, words: Container[bytes], name: str, context: Context) -> Group:
    """Control words other than `words` and the groups' names are dropped: most only set looks."""
    return _Parser(data, words, name, context).parse()


class _Parser:
    def __init__(self, data: bytes, words: Container[bytes], name: str, context: Context) -> None:
        self.data, self.words, self.name, self.context = data, words, name, context
        self.take_apart = cache(self._take_apart)
        self.deepest = min(context.options.limits.max_element_depth, 200)
        self.group = Group()
        self.outer: list[tuple[Group, int, int]] = []
        self.font, self.default_font, self.page = -1, -1, 1252
        self.font_pages: dict[int, int] = {}
        self.fallback_length = 1  # of what follows a \u for readers that do not know it
        self.to_skip = 0
        self.raw = bytearray()  # not yet decoded: a double-byte character may span two tokens

    def parse(self) -> Group:
        root, position = self.group, 0
        while position >= 0:
            position = self._scan(position)
        self._flush()
        return next(root.groups(), root)

    def _scan(self, position: int) -> int:
        """Read tokens until some bytes must be jumped over; where to go on, or -1 at the end."""
        raw = self.raw
        for match in _TOKEN.finditer(self.data, position):
            run, text, brace, escapes, word, number, symbol = match.groups()
            if run:
                if raw:
                    self._flush()
                first, nodes, decoding = self.take_apart(run)
                group, self.to_skip = self.group, 0
                if not group or (first[0] in _LATE_NAMES and group == [" "]):
                    group.name = first[0]
                    if first[0] not in self.words:
                        group.append(first)
                    if first[0] in _UNREAD:
                        end = self._end_of_group(match.end())
                        group.append(
                            self.data[match.end() : end] if first[0] == b"objdata" else b""
                        )
                        return end
                group += nodes
                for control in decoding:
                    self._obey(*control)
            elif brace:
                if not self._brace(brace):
                    break
            elif word:
                self._flush()
                if word == b"u":
                    self._unicode(
                        int(number) & 0xFFFF if int(number) < 0 else min(int(number), 0x10FFFF)
                    )
                else:
                    self.group.append(self.data[match.end() : (end := match.end() + int(number))])
                    return end
            elif symbol and symbol not in b"\\{}":
                self._symbol(symbol)
            elif self.group.name == b"pict" and (run := _HEX_RUN.match(self.data, match.start())):
                self._flush()
                self.group.append(run[0].decode("ascii"))
                return run.end()
            else:
                chunk = text or symbol or bytes.fromhex(escapes.replace(b"\\'", b"").decode())
                raw += chunk[self.to_skip :]
                if self.to_skip:
                    self.to_skip = max(self.to_skip - len(chunk), 0)
        return -1

    def _take_apart(self, run: bytes) -> tuple[Control, list[Node], list[tuple[bytes, int]]]:
        """Its first word, what goes into the tree, and the words that bear on decoding."""
        controls = [(word, int(number) if number else None) for word, number in _WORD.findall(run)]
        kept = (one for one in controls if one[0] in self.words or one[0] in _CHARACTERS)
        nodes: list[Node] = [_CHARACTERS.get(control[0], control) for control in kept]
        name = next((control for control in controls if control[0] in _LATE_NAMES), controls[0])
        decoding = [(word, number or 0) for word, number in controls if word in _DECODING]
        return name, nodes, decoding

    def _flush(self) -> None:
        if self.raw:
            page = self.font_pages.get(self.font, self.page)
            # Most code pages are decoded by way of Python code, and ASCII is not.
            self.group.append(
                self.raw.decode("ascii" if self.raw.isascii() else codec(page), "replace")
            )
            self.raw.clear()

    def _brace(self, brace: bytes) -> bool:
        if self.raw:
            self._flush()
        self.to_skip = 0
        if brace == b"}":
            # Some producers close the document's group early, and Word reads on.
            if len(self.outer) > 1:
                self.group, self.font, self.fallback_length = self.outer.pop()
                return True
            return bool(self.outer) and self._has_stray_braces
        if len(self.outer) >= self.deepest:
            limit = self.context.options.limits.max_element_depth
            raise limit_exceeded(f"{self.name} is nested too deeply", "max_element_depth", limit)
        self.outer.append((self.group, self.font, self.fallback_length))
        self.group.append(inner := Group())
        self.group = inner
        return True

    @cached_property
    def _has_stray_braces(self) -> bool:
        return self.data.count(b"}") > self.data.count(b"{")

    def _symbol(self, symbol: bytes) -> None:
        self._flush()
        if symbol == b"*":
            self.group.optional |= not self.group
        elif symbol in b"\r\n":
            self.group.append((b"par", None))
        elif symbol in _CHARACTERS:
            self.group.append(_CHARACTERS[symbol])

    def _obey(self, word: bytes, number: int) -> None:
        if word == b"f":
            self.font = number
        elif word == b"plain":
            self.font = self.default_font
        elif word == b"uc":
            self.fallback_length = max(number, 0)
        elif word == b"fcharset" and number in CHARSET_PAGES:
            self.font_pages[self.font] = CHARSET_PAGES[number]
        elif word == b"fcharset" and number == _SYMBOL_CHARSET:
            self.font_pages[self.font] = 819  # Latin-1, which keeps each byte's value
        elif word == b"cpg":
            self.font_pages[self.font] = number
        elif word == b"deff":
            self.font = self.default_font = number
        elif word == b"ansicpg" or word in _DOCUMENT_PAGES:
            self.page = _DOCUMENT_PAGES.get(word, number)

    def _unicode(self, code: int) -> None:
        self.to_skip = self.fallback_length
        group = self.group
        if 0xDC00 <= code < 0xE000:
            high = next((n for n in group[:-4:-1] if type(n) is tuple and n[0] == b"high"), None)
            if high:
                group.append(chr(0x10000 + ((high[1] or 0) << 10) + code - 0xDC00))
        elif 0xD800 <= code < 0xDC00:
            group.append((b"high", code - 0xD800))
        else:
            group.append(chr(code))

    def _end_of_group(self, position: int) -> int:
        depth = 1
        while match := _BRACE.search(self.data, position):
            depth += (match[0] == b"{") - (match[0] == b"}")
            if not depth:
                return match.start()
            position = match.end() + int(match[1] or 0)
        return -1
