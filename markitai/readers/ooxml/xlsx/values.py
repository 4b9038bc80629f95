"""From a cell's attributes to the function that displays its stored value."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import lru_cache

from lxml import etree

from markitai.readers.ooxml.names import integer
from markitai.readers.ooxml.xlsx.scanning import Irregular
from markitai.readers.ooxml.xlsx.strings import StringLookup, decoded
from markitai.readers.ooxml.xlsx.styles import Styles
from markitai.readers.sheets.number_formats import fixed_point, formatter, general, text_pattern

type Show = Callable[[str], str]

_ATTRIBUTE = re.compile(r' ([\w:]+)="([^"]*)"')
_TRUTH = {"0": "FALSE", "1": "TRUE", "false": "FALSE", "true": "TRUE"}
_SHORT_DECIMAL = re.compile(r"-?[0-9]+\.[0-9]*[1-9]").fullmatch
_SHORT_NUMBERS = re.compile(r"(?:(?=[^,]{1,15},)-?[0-9]++(?:\.[0-9]++(?<!0))?,)*+").fullmatch
_REMEMBERED = 4096  # values for each date format; a column of dates repeats itself


def plain_attributes(markup: str) -> dict[str, str]:
    if _ATTRIBUTE.sub("", markup).strip(" /"):
        raise Irregular
    return dict(_ATTRIBUTE.findall(markup))


class Shows(dict[str, Show]):
    """By the attributes that follow a cell's address, as they are spelled."""

    def __init__(self, styles: Styles, strings: StringLookup, date1904: bool) -> None:
        self.bold: set[str] = set()
        self.doubtful: set[str] = set()  # some of their text may not show
        self.blanked = False  # a number format such as ";;;" showed nothing of some value
        self.lost_strings = False
        self._styles, self._strings, self._date1904 = styles, strings, date1904
        self._at_once: dict[Show, Callable[[Sequence[str]], Sequence[str] | None]] = {
            decoded: _plain_texts
        }
        self._made: dict[tuple[str, str], Show] = {}

    def __missing__(self, markup: str) -> Show:
        attributes = plain_attributes(markup)
        if "r" in attributes:
            raise Irregular
        style = self._styles.style(integer(attributes.get("s")))
        if style.bold:
            self.bold.add(markup)
        if style.invisible or (attributes.get("t") == "s" and self._strings.strings.has_faint_runs):
            self.doubtful.add(markup)
        key = attributes.get("t", "n"), style.code
        if key not in self._made:
            self._made[key] = self._blank if style.code in (";;;", ";;;;") else self._make(*key)
        show = self[markup] = self._made[key]
        return show

    def is_visible(self, markup: str) -> bool:
        self.__getitem__(markup)  # which classifies it
        return markup not in self.doubtful

    def visible_part(self, text: str, markup: str, value: str, inside: str) -> str:
        attributes = plain_attributes(markup)
        index = integer(attributes.get("s"))
        hidden = self._styles.style(index).invisible
        if attributes.get("t") == "s":
            inside = self._strings.strings.coloured.get(integer(value), "")
        if "<rPr>" not in inside:
            return "" if hidden else text
        try:
            runs = list(etree.fromstring(f"<runs>{inside}</runs>").iter("r"))
        except etree.XMLSyntaxError:
            return text
        shown = [
            run.findtext("t", "")
            for run in runs
            if not (
                hidden if (own := run.find("rPr")) is None else self._styles.hides_run(own, index)
            )
        ]
        return text if len(shown) == len(runs) else decoded("".join(shown).replace("&", "&amp;"))

    def column(self, markup: str, values: Sequence[str]) -> Iterable[str]:
        """Like showing each value, but with no Python call for each where that is possible.

        The values of empty cells are None.
        """
        show = self[markup]
        if all(values) and (at_once := self._at_once.get(show)):
            with suppress(ValueError, IndexError):
                if (shown := at_once(values)) is not None:
                    return shown
        distinct = {value: show(value) if value else "" for value in dict.fromkeys(values)}
        return map(distinct.__getitem__, values)

    def _blank(self, _: str) -> str:
        self.blanked = True
        return ""

    def _make(self, kind: str, code: str) -> Show:
        if kind == "b":
            return lambda value: _TRUTH.get(value, value)
        if kind == "e":
            return decoded
        if kind in ("n", "d"):
            return self._number(code) if kind == "n" else self._iso_date(code)
        text = self._shared_string() if kind == "s" else decoded
        pattern = text_pattern(code)
        return text if pattern is None else lambda value: text(value).join(pattern).strip()

    def _shared_string(self) -> Show:
        first, beyond_first = self._strings.strings.first, self._strings.beyond_first

        def show(value: str) -> str:
            try:
                return first[int(value)]
            except IndexError:
                text = beyond_first(int(value))
            except ValueError:
                text = None
            self.lost_strings |= text is None
            return text or ""

        self._at_once[show] = lambda values: list(map(first.__getitem__, map(int, values)))
        return show

    def _number(self, code: str) -> Show:
        display = formatter(code, self._date1904)

        def show(value: str) -> str:
            try:
                return display(float(value))
            except ValueError:
                return decoded(value)

        def as_stored(value: str) -> str:
            """Whole numbers and short decimals are stored just as they are displayed."""
            if value.isdigit() or (len(value) < 16 and _SHORT_DECIMAL(value)):
                return value
            return show(value)

        if display is general:
            self._at_once[as_stored] = _short_numbers
            return as_stored
        if fixed := fixed_point(code):
            self._at_once[show] = lambda values: fixed(list(map(float, values)))
        return lru_cache(_REMEMBERED)(show) if re.search("[ydhs]", code) else show

    def _iso_date(self, code: str) -> Show:
        """Strict files store dates as ISO 8601 text."""
        from datetime import datetime, timedelta

        display = formatter(code, False)

        def show(value: str) -> str:
            dated = value if "-" in value[:5] else f"1899-12-30T{value.lstrip('T')}"
            try:
                moment = datetime.fromisoformat(dated).replace(tzinfo=None)
            except ValueError:
                return decoded(value)
            serial = (moment - datetime(1899, 12, 30)) / timedelta(days=1)
            return value if display is general else display(serial - (2 <= serial < 61))

        return show


def _plain_texts(values: Sequence[str]) -> list[str] | None:
    joined = "".join(values)
    return (
        None if "&" in joined or "_x" in joined or "\r" in joined else list(map(str.strip, values))
    )


def _short_numbers(values: Sequence[str]) -> Sequence[str] | None:
    return values if _SHORT_NUMBERS(",".join(values) + ",") else None
