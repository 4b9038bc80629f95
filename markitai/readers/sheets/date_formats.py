"""Serial numbers as the dates, times and durations that a spreadsheet displays."""

from collections.abc import Callable
from datetime import date

_MONTHS = (
    "January", "February", "March", "April", "May", "June", "July", "August", "September",
    "October", "November", "December",
)  # fmt: skip
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_DAY_ZERO = {False: date(1899, 12, 30).toordinal(), True: date(1904, 1, 1).toordinal()}
_LAST_DAY = date.max.toordinal()

# Each part of a format as a field of the values that `show` passes to `str.format`.
_FIELDS = {
    "yy": "{1:02}",
    "yyyy": "{0}",
    "m": "{2}",
    "mm": "{2:02}",
    "mmm": "{3:.3}",
    "mmmm": "{3}",
    "mmmmm": "{3:.1}",
    "d": "{4}",
    "dd": "{4:02}",
    "ddd": "{5:.3}",
    "dddd": "{5}",
    "h": "{6}",
    "hh": "{6:02}",
    "n": "{7}",  # minutes, which the format spells like months
    "nn": "{7:02}",
    "s": "{8}",
    "ss": "{8:02}",
    "am/pm": "{10}",
    "a/p": "{10:.1}",
    "[h]": "{11}",
    "[hh]": "{11:02}",
    "[m]": "{12}",
    "[mm]": "{12:02}",
    "[s]": "{13}",
    "[ss]": "{13:02}",
}
_SYNONYMS = {"y": "yy", "yyy": "yyyy", "e": "yyyy", "ee": "yyyy", "aaa": "ddd", "aaaa": "dddd"}


def date_formatter(
    tokens: list[tuple[str, str]], date1904: bool, otherwise: Callable[[float], str]
) -> Callable[[float], str]:
    """`tokens` are a format's parts, each with the text that it shows if it is no field."""
    names = _field_names([token for token, _ in tokens])
    template, decimals = "", 0
    for name, (_, text) in zip(names, tokens, strict=True):
        if name == "0" and template.endswith((".", "{9}")):
            template += "" if decimals else "{9}"
            decimals = min(decimals + 1, 6)
        elif not name.startswith("g"):  # a Japanese era, whose year is given in full instead
            template += _FIELDS.get(name) or text.replace("{", "{{").replace("}", "}}")
    template = template.strip()
    twelve_hours = "am/pm" in names or "a/p" in names
    has_date = any(name in _FIELDS and name[0] in "ymd" for name in names)
    ticks_per_second: int = 10**decimals

    def show(serial: float) -> str:
        if abs(serial) > _LAST_DAY:
            return otherwise(serial)
        if serial < 0 and not has_date:
            return "-" + show(-serial)
        seconds, ticks = divmod(round(serial * 86400 * ticks_per_second), ticks_per_second)
        minutes, hours, days = seconds // 60, seconds // 3600, seconds // 86400
        # The 1900 system counts a 29 February 1900 that never was.
        ordinal = _DAY_ZERO[date1904] + days + (0 < days < 60 and not date1904)
        if not 1 <= ordinal <= _LAST_DAY:
            return otherwise(serial)
        day, hour = date.fromordinal(ordinal), hours % 24
        return template.format(
            day.year,
            day.year % 100,
            day.month,
            _MONTHS[day.month - 1],
            day.day,
            _WEEKDAYS[day.weekday()],
            (hour % 12 or 12) if twelve_hours else hour,
            minutes % 60,
            seconds % 60,
            decimals and f"{ticks:0{decimals}}",
            "AM" if hour < 12 else "PM",
            hours,
            minutes,
            seconds,
        )

    return show


def _field_names(tokens: list[str]) -> list[str]:
    names = [_SYNONYMS.get(token.lower(), token.lower()) for token in tokens]
    for position, name in enumerate(names):
        if name not in _FIELDS and name[0] in "ymdhs":
            names[position] = name[: 2 if name[0] in "hs" else 4]
    fields = [position for position, name in enumerate(names) if name in _FIELDS]
    for order, position in enumerate(fields):
        after_hours = order > 0 and "h" in names[fields[order - 1]]
        before_seconds = any("s" in names[later] for later in fields[order + 1 : order + 2])
        if names[position] in ("m", "mm") and (after_hours or before_seconds):
            names[position] = "n" * len(names[position])
    return names
