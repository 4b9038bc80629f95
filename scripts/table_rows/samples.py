"""Random tables in many styles, printed by Chromium.

Each cell's text is almost black: red marks a table, green is its column and blue its row. So the
PDF carries its own truth.
"""

import html
import random
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

WORDS = """account activity age agency amount analysis annual area assessment average balance
benefit board budget capital care case centre change child class community company condition
control cost country course credit data debt demand department design development district
education effect energy equipment estimate exchange expense factor family field food fund goods
government group growth health household income index industry information insurance interest
investment labour land law level loan loss management market material measure member method model
national net network number office operating other output payment period plan policy population
power price private process product programme project property public quality rate region report
research resource result revenue risk sample school sector service share size source staff
standard state student supply support system tax term test time total trade training transport
type unit use value water weight work year""".split()  # noqa: SIM905
LINKS = ["of", "and", "in", "for", "the", "to", "with", "by", "or", "per", "on", "a", "is", "from"]
HAN = [chr(code) for code in range(0x4E00, 0x4E80)]
FONTS = ["Liberation Sans", "Liberation Serif", "DejaVu Sans", "Liberation Sans Narrow"] * 3
FONTS.append("Liberation Mono")
FIGURES = ["integer", "integer", "decimal", "decimal", "percent", "money", "interval", "paired"]
TEXTS = [
    "word",
    "word",
    "flag",
    "code",
    "date",
    "phrase",
    "phrase",
    "sentence",
    "sentence",
    "items",
]
LINE = "0.75pt solid #444"
STYLES = {
    "grid": f"td,th{{border:{LINE}}}",
    "rows": f"td,th{{border-top:{LINE};border-bottom:{LINE}}}",
    "book": f"&{{border-top:{LINE};border-bottom:{LINE}}} thead{{border-bottom:{LINE}}}",
    "groups": f"&{{border-top:{LINE}}} thead,tbody{{border-bottom:{LINE}}}",
    "walled groups": f"thead,tbody{{border:{LINE}}} td,th{{border-left:{LINE}}}",
    "walls": f"&{{border:{LINE}}} th{{border:{LINE}}} td{{border-left:{LINE}}}",
    "head": f"thead{{border-bottom:{LINE}}}",
    "plain": "",
    "zebra": "thead{background:#bcd} tbody tr:nth-child(even){background:#eee}",
    "tiles": "&{border-collapse:separate;border-spacing:2px} td,th{background:#dde}",
}
WEIGHTS = [5, 2, 4, 1, 1, 2, 1, 3, 1, 1]


@dataclass
class Place:
    text: str
    column: int
    rowspan: int = 1
    colspan: int = 1
    css: str = ""


@dataclass
class Sample:
    style: str
    rows: list[list[Place]]
    html: str


class Author:
    """Writes the texts of one table, in one manner."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.case = rng.choices(["sentence", "title", "lower", "upper", "han"], [10, 6, 1, 1, 1])[0]

    def phrase(self, least: int, most: int, case: str = "") -> str:
        rng, count = self.rng, self.rng.randint(least, most)
        if self.case == "han":
            return "".join(rng.choices(HAN, k=2 * count))
        case = case or self.case
        words = []
        for index in range(count):
            word = rng.choice(WORDS)
            if 0 < index < count - 1 and rng.random() < 0.3:
                word = rng.choice(LINKS)
            elif case == "title" or (case != "lower" and (not index or rng.random() < 0.1)):
                word = word.capitalize()
            elif index and rng.random() < 0.04:
                word = rng.choice([f"({word})", str(rng.randint(2, 2030))])
            words.append(word + "," * (index < count - 1 and rng.random() < 0.06))
        return " ".join(words).upper() if case == "upper" else " ".join(words)

    def heading(self) -> str:
        unit = self.rng.choice(
            [" (%)", " (n)", "\n(kg)", "\n$000", " 2019", "\n(years)", *[""] * 16]
        )
        return self.phrase(1, self.rng.choice([1, 2, 3, 6])) + unit

    def value(self, kind: str, scale: int, row: int) -> str:
        rng = self.rng
        amount = rng.random() * 10**scale
        if kind in FIGURES and rng.random() < 0.04:
            return rng.choice(["–", "n/a", "..", "0"])
        makers = {
            "integer": lambda: f"{amount:,.0f}",
            "decimal": lambda: f"{amount / 100:.2f}",
            "percent": lambda: f"{rng.random() * 100:.1f}%",
            "money": lambda: f"${amount:,.0f}",
            "interval": lambda: f"({amount % 90:.1f}–{amount % 90 + 4:.1f})",
            "paired": lambda: (
                f"{amount % 900:.0f}{' ' if scale > 2 else chr(10)}({amount % 9:.1f})"
            ),
            "index": lambda: str(row + 1),
            "year": lambda: str(1990 + row),
            "flag": lambda: rng.choice(["Yes", "No", "Yes", "No", "High", "Low", "X"]),
            "code": lambda: f"{rng.choice('ABKT')}{rng.choice('-_X')}{rng.randint(10, 999)}",
            "name": lambda: "_".join(rng.choices(WORDS, k=rng.randint(1, 2))),
            "date": lambda: f"{rng.randint(1, 28)} {rng.choice(['May', 'June', 'October'])} 2021",
            "word": lambda: self.phrase(1, 2),
            "phrase": lambda: self.phrase(1, 5),
            "label": lambda: self.phrase(1, rng.choice([3, 4, 11])),
            "sentence": lambda: "\n".join(
                self.phrase(3, 5 * scale, "sentence") + "." * (scale % 2)
                for _ in range(rng.choice([1, 1, 1, 1, 2]))
            ),
            "items": lambda: "\n".join(
                "• " * (scale % 2) + self.phrase(1, 5) for _ in range(rng.randint(1, 4))
            ),
        }
        return makers[kind]()


def _header(author: Author, width: int, rule_groups: bool) -> list[list[Place]]:
    rng = author.rng
    corner = "" if rng.random() < 0.25 else author.phrase(1, 2)
    years = rng.random() < 0.15
    names = [corner, *(str(2010 + n) if years else author.heading() for n in range(1, width))]
    if width < 4 or rng.random() < 0.65:
        return [[Place(name, column) for column, name in enumerate(names)]]
    upper, lower = [Place(corner, 0, rowspan=2)], []
    size, column = rng.choice([2, 2, 3, width - 1]), 1
    while column < width:
        if column + size > width or rng.random() < 0.12:
            upper.append(Place(names[column], column, rowspan=2))
            column += 1
            continue
        css = "text-align:center;" + f"border-bottom:{LINE}" * rule_groups
        upper.append(Place(author.phrase(1, 4), column, colspan=size, css=css))
        lower += [Place(names[n], n) for n in range(column, column + size)]
        column += size
    if not lower:
        return [[Place(place.text, place.column) for place in upper]]
    if rng.random() < 0.8:
        return [upper, lower]
    css = "text-align:center;" + f"border-bottom:{LINE}" * rule_groups
    top = [Place(corner, 0, rowspan=3), Place(author.phrase(1, 3), 1, colspan=width - 1, css=css)]
    return [top, upper[1:], lower]


def _body(author: Author, kinds: list[str], style: str) -> list[list[list[Place]]]:
    """Groups of rows."""
    rng, width = author.rng, len(kinds)
    scales = [rng.randint(1, 5) for _ in kinds]
    blank = [0, *(rng.choice([0, 0, 0, 0.1, 0.4]) for _ in kinds[1:])]
    count = rng.randint(2, 7) if {"sentence", "items"} & set(kinds) else rng.randint(2, 16)
    grouping = rng.choice(["", "", "", "", "label", "side"] if width > 2 else ["", "", "", "label"])
    grouped = grouping or "groups" in style
    label_css = rng.choice(["font-weight:bold", "font-weight:bold", "font-style:italic", ""])
    indent = "padding-left:1.8em" if grouping == "label" and rng.random() < 0.6 else ""
    groups: list[list[list[Place]]] = []
    done = 0
    while done < count:
        size = rng.randint(2, 5) if grouped else count
        rows = [
            [
                Place("" if rng.random() < blank[n] else author.value(kind, scales[n], done + r), n)
                for n, kind in enumerate(kinds)
            ]
            for r in range(size)
        ]
        if grouping == "side":
            rows[0][0].rowspan, rows[0][0].css = size, "vertical-align:top"
            rows[1:] = [row[1:] for row in rows[1:]]
        elif grouping == "label":
            for row in rows:
                row[0].css = indent
            text = author.phrase(1, 3) + rng.choice(["", "", ":"])
            rows.insert(0, [Place(text, 0, colspan=width, css=f"text-align:left;{label_css}")])
        groups.append(rows)
        done += size
    if kinds[-1] in FIGURES and rng.random() < 0.3:
        css = "font-weight:bold;" + f"border-top:{LINE}" * (style not in ("plain", "tiles"))
        sums = [
            author.value(k, s, 0) if k in FIGURES else ""
            for k, s in zip(kinds, scales, strict=True)
        ]
        groups.append([[Place(text if n else "Total", n, css=css) for n, text in enumerate(sums)]])
    return groups


def make_sample(seed: int) -> Sample:
    rng = random.Random(seed)
    author = Author(rng)
    style = rng.choices(list(STYLES), WEIGHTS)[0]
    pool = rng.choice([FIGURES, FIGURES, TEXTS, TEXTS, FIGURES + TEXTS])
    stub = rng.choice(
        ["word", "phrase", "label", "label", "label", "code", "index", "year", "name"]
    )
    kinds = [stub, *rng.choices(pool, k=rng.randint(1, 7 if pool is FIGURES else 4))]
    head = _header(author, len(kinds), style in ("book", "groups", "head") and rng.random() < 0.7)
    groups = _body(author, kinds, style)
    wordy = bool({"sentence", "items"} & set(kinds))
    figures, texts = (
        rng.choice(["right", "right", "center", "left"]),
        rng.choice(["left"] * 4 + ["center"]),
    )
    aligns = ["left", *(figures if kind in FIGURES else texts for kind in kinds[1:])]
    hanging = "text-indent:1em hanging each-line;" * (rng.random() < 0.25)
    rows: list[list[Place]] = []

    def section(tag: str, cell: str, group: list[list[Place]]) -> str:
        lines = []
        for row in group:
            lines.append("<tr>")
            for place in row:
                css = f"color:rgb(1,{place.column},{len(rows)});text-align:{aligns[place.column]};"
                css += hanging * (place.column == 0)
                css += "white-space:nowrap;" * (
                    cell == "td" and kinds[place.column] in [*FIGURES, "code"]
                )
                text = html.escape(place.text).replace("\n", "<br>")
                spans = f"rowspan={place.rowspan} colspan={place.colspan}"
                lines.append(f'<{cell} {spans} style="{css}{place.css}">{text}</{cell}>')
            rows.append(row)
        return f"<{tag}>{''.join(lines)}</{tag}>"

    table = section("thead", "th", head) + "".join(section("tbody", "td", g) for g in groups)
    css = f"""#t{seed} {{ border-collapse:collapse; margin:{rng.randint(6, 16)}pt 0;
        width:{rng.choice(["auto", "100%", "100%", "75%", "55%"])};
        font-size:{rng.choice([8, 9, 10])}pt;
        line-height:{rng.choice([1.05, 1.15, 1.15, 1.2, 1.2, 1.3, 1.45, 1.7])};
        td,th {{ padding:{rng.choice([0, 0, 1, 2, 3, 5])}px {rng.choice([3, 5, 7, 10, 14])}px }}
        td {{ vertical-align:{rng.choice(["top", "top", "middle", "top" if wordy else "bottom"])} }}
        th {{ vertical-align:{rng.choice(["top", "middle", "bottom", "bottom"])};
              font-weight:{rng.choice(["bold", "bold", "normal"])} }}
        {STYLES[style]} }}"""

    def prose() -> str:
        sentences = (author.phrase(6, 20, "sentence") + "." for _ in range(rng.randint(1, 4)))
        return f"<p>{' '.join(sentences)}</p>"

    caption = f"<p><b>Table {seed % 9 + 1}. {author.phrase(2, 9)}</b></p>" * (rng.random() < 0.6)
    note = f"<small>Source: {author.phrase(2, 20)}</small>" * (rng.random() < 0.3)
    page = f"""<section style="font:10pt {rng.choice(FONTS)}"><style>{css}</style>
        {prose()}{caption}<table id=t{seed}>{table}</table>{note}{prose()}</section>"""
    return Sample(style, rows, page)


def print_samples(samples: list[Sample], target: Path) -> None:
    """One page for each sample; what does not fit is cut off."""
    source = target.with_suffix(".html")
    source.write_text(
        "<!doctype html><meta charset=utf-8><style>@page{size:640pt 1100pt;margin:40pt}"
        "section{height:1000pt;contain:strict;break-after:page}*{print-color-adjust:exact}</style>"
        + "".join(sample.html for sample in samples),
        "utf-8",
    )
    program = shutil.which("chromium") or shutil.which("chromium-browser") or "google-chrome"
    flags = [
        "--headless",
        "--no-sandbox",
        "--no-pdf-header-footer",
        "--disable-background-networking",
    ]
    profile = f"--user-data-dir={target.parent / 'profile'}"
    command = [program, *flags, profile, f"--print-to-pdf={target}", source.resolve().as_uri()]
    subprocess.run(command, check=True, capture_output=True)
