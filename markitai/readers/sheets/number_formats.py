"""Numbers as a spreadsheet displays them (ECMA-376 18.8.31), with US English separators."""

import math
import operator
import re
from collections.abc import Callable
from functools import lru_cache

type Formatter = Callable[[float], str]

# Short dates follow the reader's locale, so they are given in the one spelling that all can read.
_DATE, _TIME = "yyyy-mm-dd", "h:mm:ss"
BUILT_IN = {
    0: "General",
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    5: "$#,##0;($#,##0)",
    6: "$#,##0;($#,##0)",
    7: "$#,##0.00;($#,##0.00)",
    8: "$#,##0.00;($#,##0.00)",
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    12: "# ?/?",
    13: "# ??/??",
    14: _DATE,
    15: "d-mmm-yy",
    16: "d-mmm",
    17: "mmm-yy",
    18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM",
    20: "h:mm",
    21: _TIME,
    22: f"{_DATE} hh:mm",
    37: "#,##0;(#,##0)",
    38: "#,##0;(#,##0)",
    39: "#,##0.00;(#,##0.00)",
    40: "#,##0.00;(#,##0.00)",
    41: '#,##0;(#,##0);"-"',
    42: '$#,##0;$(#,##0);$"-"',
    43: '#,##0.00;(#,##0.00);"-"',
    44: '$#,##0.00;$(#,##0.00);$"-"',
    45: "mm:ss",
    46: "[h]:mm:ss",
    47: "mm:ss.0",
    48: "##0.0E+0",
    49: "@",
    **dict.fromkeys((27, 28, 29, 30, 31, 34, 35, 36, *range(50, 59)), _DATE),  # East Asian
    **dict.fromkeys((32, 33), _TIME),
}

_TOKEN = re.compile(
    r'(?is)"[^"]*"?|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|e+|g+|a{3,4}|.'
)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)\s*(-?\d*\.?\d+)\]")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_DATE_PART = re.compile(r"(?i)[ymdhs]+|\[(h+|m+|s+)\]")
_DIGITS = ("0", "#", "?")
_FIXED_POINT = re.compile(r'([$€£]|"[$€£]")?(#,##)?0(?:\.(0{1,9}))?(%?)')
# Spreadsheets round halves away from zero, and 1.005 is stored a shade below its half.
_NUDGE = 1 + 4e-16
_LONGEST_CODE = 255  # Excel's limit


def general(number: float) -> str:
    """All 15 digits that a spreadsheet keeps: how many it shows depends on the column's width."""
    if 1e15 <= abs(number) < 1e16:  # card and account numbers have 16
        return f"{number:.0f}"
    text = f"{number:.15g}"
    if "e" in text and 1e-9 <= abs(number) < 1:
        return f"{number:.{14 - math.floor(math.log10(abs(number)))}f}".rstrip("0")
    return text.upper()


@lru_cache(maxsize=512)
def formatter(code: str, date1904: bool = False) -> Formatter:
    if code.lower() in ("general", "standard", "", "@"):
        return general
    sections = [tokens for tokens in _sections(code) if "@" not in tokens][:3]
    if not sections:
        return general
    shows = [_section_formatter(tokens, date1904) for tokens in sections]
    conditions = [
        next(filter(None, map(_CONDITION.fullmatch, tokens)), None) for tokens in sections
    ]
    is_date = any(map(_DATE_PART.fullmatch, sections[0]))
    first = shows[0]

    def signed(show: Formatter, number: float) -> str:
        text = show(abs(number))
        return f"-{text}" if number < 0 and re.search("[1-9]", text) else text

    def by_sign(number: float) -> str:
        if 0 < number < math.inf:
            return first(number)
        if not math.isfinite(number):
            return general(number)
        if number == 0:
            return shows[2 if len(shows) > 2 else 0](0)
        if len(shows) > 1:
            return shows[1](-number)
        return first(number) if is_date else signed(first, number)

    def by_condition(number: float) -> str:
        for position, (show, test) in enumerate(zip(shows, conditions, strict=True)):
            if test:
                if not _COMPARISONS[test[1]](number, float(test[2])):
                    continue
                only_negative = test[1].startswith("<") and test[1] != "<>" and float(test[2]) <= 0
            elif (only_negative := position == 1 and len(shows) == 3) and number >= 0:
                continue
            if math.isfinite(number):
                return show(abs(number)) if only_negative else signed(show, number)
        return general(number)

    return by_condition if any(conditions) else by_sign


def fixed_point(code: str) -> Callable[[list[float]], list[str] | None] | None:
    """For the commonest formats, a quicker `formatter` of many numbers. It may decline them."""
    found = _FIXED_POINT.fullmatch(code)
    if not found:
        return None
    currency, grouping, decimals, percent = found.groups("")
    template = f"{currency.strip(chr(34))}{{:{grouping and ','}.{len(decimals)}f}}{percent}".format
    scale, display = 100.0 if percent else 1.0, formatter(code)
    largest = 10.0 ** (14 - len(decimals))

    def show(numbers: list[float]) -> list[str] | None:
        if not sum(map(abs, numbers)) * scale < largest:
            return None
        return [template(n * scale * _NUDGE) if n > 0 else display(n) for n in numbers]

    return show


@lru_cache(maxsize=512)
def text_pattern(code: str) -> list[str] | None:
    """What a format puts around text, for `text.join`. None if it shows text as it is."""
    sections = _sections(code)
    if len(sections) < 4 and "@" not in sections[-1]:
        return None
    pieces = [""]
    for token in sections[min(3, len(sections) - 1)]:
        if token == "@" or token.lower() == "general":
            pieces.append("")
        else:
            pieces[-1] += literal(token)
    return None if [piece.strip() for piece in pieces] == ["", ""] else pieces


def literal(token: str) -> str:
    if token[0] == '"':
        return token.strip('"')
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    if len(token) > 1 and token[0] in "[_*":  # colours, conditions and padding
        return ""
    return token.removeprefix("\\")


def _sections(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code[:_LONGEST_CODE]):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _section_formatter(tokens: list[str], date1904: bool) -> Formatter:
    if any(token.lower() == "general" for token in tokens):
        return lambda number: "".join(
            general(number) if token.lower() == "general" else literal(token) for token in tokens
        ).strip()
    if any(map(_DATE_PART.fullmatch, tokens)):
        from markitai.readers.sheets.date_formats import date_formatter

        return date_formatter([(token, literal(token)) for token in tokens], date1904, general)
    places = [position for position, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        text = "".join(map(literal, tokens)).strip()
        is_bare_condition = not text and any(map(_CONDITION.fullmatch, tokens))
        return general if is_bare_condition else lambda _: text
    start, stop = places[0], places[-1] + 1
    start -= tokens[start - 1 : start] == ["."]
    if "/" in tokens[start : stop + 1]:
        while stop < len(tokens) and (tokens[stop].isdecimal() or tokens[stop] == "/"):
            stop += 1
    thousands = 0
    while tokens[stop + thousands : stop + thousands + 1] == [","]:
        thousands += 1
    before = "".join(map(literal, tokens[:start])).lstrip()
    after = "".join(map(literal, tokens[stop + thousands :])).rstrip()
    scale = 100.0 ** min(tokens.count("%"), 4) / 1000.0 ** min(thousands, 8)
    digits = _digits_formatter(tokens[start:stop])

    def show(number: float) -> str:
        number *= scale
        return f"{before}{digits(number)}{after}" if number < 1e21 else huge(number)

    def huge(number: float) -> str:
        is_scientific = math.isfinite(number) and any(token[1:] in ("+", "-") for token in tokens)
        return f"{before}{digits(number) if is_scientific else general(number)}{after}"

    return show


def _digits_formatter(tokens: list[str]) -> Formatter:
    for position, token in enumerate(tokens):
        if token.upper() in ("E+", "E-"):
            return _scientific(tokens[:position], token, len(tokens) - position - 1)
    if fraction := re.fullmatch(r"(?:([0#?,]+)[^0#?/]+)?[0#?]+ ?/ ?([\d#?]+)", "".join(tokens)):
        return _fraction(bool(fraction[1]), fraction[2])
    return _decimal(tokens)


def _decimal(tokens: list[str]) -> Formatter:
    point = tokens.index(".") if "." in tokens else len(tokens)
    whole, decimals = tokens[:point], [token for token in tokens[point + 1 :] if token in _DIGITS]
    # Commas with no digit after them divide by a thousand.
    divisor = 1.0
    while whole[-1:] == [","]:
        whole, divisor = whole[:-1], divisor * 1000
    grouped = "," in whole
    whole = [token for token in whole if token != ","]
    least_digits = (
        sum(token in _DIGITS for token in whole[whole.index("0") :]) if "0" in whole else 0
    )
    least_decimals = len("".join(decimals).rstrip("#?"))
    has_literals = any(token not in _DIGITS for token in whole)
    spec = f"{',' if grouped and not has_literals else ''}.{len(decimals)}f"
    nudged_below = 10.0 ** (14 - len(decimals))

    def rounded(number: float) -> str:
        return format(number * _NUDGE if number < nudged_below else number, spec)

    def padded(number: float) -> str:
        left, _, right = rounded(number / divisor).partition(".")
        left = left.lstrip("0").rjust(least_digits, "0")
        right = right.rstrip("0").ljust(least_decimals, "0")
        return (_into_mask(left, whole) if has_literals else left) + (f".{right}" if right else "")

    is_plain = least_digits == 1 == divisor and least_decimals == len(decimals) and not has_literals
    return rounded if is_plain else padded


def _into_mask(digits: str, mask: list[str]) -> str:
    """Fill a pattern such as 000-0000 from the right; its first place takes what is left."""
    pieces = []
    for token in reversed(mask):
        if token in _DIGITS:
            pieces.append(digits[-1:])
            digits = digits[:-1]
        else:
            pieces.append(literal(token))
    return digits + "".join(reversed(pieces))


def _scientific(mantissa: list[str], marker: str, exponent_digits: int) -> Formatter:
    whole, _, decimals = "".join(mantissa).partition(".")
    step = max(1, len(whole))
    digits = _decimal(mantissa)

    def show(number: float) -> str:
        significand, _, power = f"{number:.14e}".partition("e")
        exponent = int(power) // step * step
        scaled = float(significand) * 10 ** min(int(power) - exponent, 15)
        if round(scaled, len(decimals)) >= 10**step:
            scaled, exponent = scaled / 10**step, exponent + step
        sign = "-" if exponent < 0 else marker[1].strip("-")
        return f"{digits(scaled)}{marker[0]}{sign}{abs(exponent):0{exponent_digits}}"

    return show


def _fraction(mixed: bool, denominator: str) -> Formatter:
    from fractions import Fraction

    fixed = int(denominator) if denominator.isdecimal() else 0

    def show(number: float) -> str:
        if fixed:
            above, below = math.floor(number * fixed + 0.5), fixed
        else:
            nearest = Fraction(number).limit_denominator(10 ** len(denominator) - 1)
            above, below = nearest.as_integer_ratio()
        if not mixed:
            return f"{above}/{below}"
        whole, above = divmod(above, below)
        return f"{whole or ''} {above}/{below}".lstrip() if above else str(whole)

    return show
