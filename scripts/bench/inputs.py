"""Seeded inputs of any size."""

import random
import zipfile

_WORDS = [
    "tide",
    "harbour",
    "survey",
    "gauge",
    "spring",
    "neap",
    "current",
    "depth",
    "chart",
    "buoy",
    "north",
    "shoal",
    "report",
    "level",
    "station",
    "annual",
    "mean",
    "record",
    "of",
    "the",
    "and",
    "in",
    "at",
    "for",
    "with",
    "was",
    "is",
    "from",
    "by",
    "to",
    "a",
]
_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument"


def sentence(chance, length=14):
    return " ".join(chance.choices(_WORDS, k=length)).capitalize() + "."


def _relations(*targets):
    links = "".join(
        f'<Relationship Id="r{n}" Type="{_OFFICE}/{kind}" Target="{target}"/>'
        for n, (kind, target) in enumerate(targets)
    )
    namespace = "http://schemas.openxmlformats.org/package/2006/relationships"
    return f'<Relationships xmlns="{namespace}">{links}</Relationships>'


def _package(path, parts):
    """`parts` maps a name to its content type and pieces. The first is the main one."""
    overrides = "".join(
        f'<Override PartName="/{name}" ContentType="{_TYPE}.{kind}+xml"/>'
        for name, (kind, _) in parts.items()
        if kind
    )
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(
            "[Content_Types].xml",
            '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">'
            '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.'
            f'relationships+xml"/>{overrides}</Types>',
        )
        archive.writestr("_rels/.rels", _relations(("officeDocument", next(iter(parts)))))
        for name, (_, pieces) in parts.items():
            with archive.open(name, "w") as member:
                member.writelines(piece.encode() for piece in pieces)
    return path


def docx(path, pages):
    chance = random.Random(1)
    namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'

    def run(text, look=""):
        return f'<w:r>{look}<w:t xml:space="preserve">{text} </w:t></w:r>'

    def body():
        yield f"<w:document {namespace}><w:body>"
        for page in range(pages):
            yield f'<w:p><w:pPr><w:pStyle w:val="H1"/></w:pPr>{run(f"Part {page}")}</w:p>'
            for _ in range(8):
                bold = run(sentence(chance, 3), "<w:rPr><w:b/></w:rPr>")
                yield f"<w:p>{run(sentence(chance, 25))}{bold}{run(sentence(chance, 20))}</w:p>"
            if page % 3 == 0:
                cells = [f"<w:tc><w:p>{run(chance.randrange(999))}</w:p></w:tc>" for _ in range(24)]
                rows = "".join(f"<w:tr>{''.join(cells[n::6])}</w:tr>" for n in range(6))
                yield f"<w:tbl>{rows}</w:tbl>"
        yield "</w:body></w:document>"

    heading = '<w:style w:type="paragraph" w:styleId="H1"><w:name w:val="heading 1"/></w:style>'
    parts = {
        "word/document.xml": ("wordprocessingml.document.main", body()),
        "word/styles.xml": (
            "wordprocessingml.styles",
            [f"<w:styles {namespace}>{heading}</w:styles>"],
        ),
        "word/_rels/document.xml.rels": (None, [_relations(("styles", "styles.xml"))]),
    }
    return _package(path, parts)


def xlsx(path, rows):
    """Five columns, as the reference refuses 100,000 rows of eight."""
    chance = random.Random(1)
    namespace = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'

    def sheet():
        yield f'<worksheet {namespace}><dimension ref="A1:E{rows}"/><sheetData><row r="1">'
        yield "".join(f'<c r="{c}1" t="s"><v>{n}</v></c>' for n, c in enumerate("ABCDE"))
        yield "</row>"
        for row in range(2, rows + 1):
            values = [
                ("", row),
                (' t="s"', chance.randrange(len(_WORDS))),
                (' s="1"', chance.randrange(10**7) / 100),
                (' s="2"', chance.randrange(1000) / 1000),
                (' s="3"', 44000 + chance.randrange(2000)),
            ]
            cells = zip("ABCDE", values, strict=True)
            markup = "".join(f'<c r="{c}{row}"{kind}><v>{v}</v></c>' for c, (kind, v) in cells)
            yield f'<row r="{row}">{markup}</row>'
        yield "</sheetData></worksheet>"

    book = f'<workbook {namespace} xmlns:r="{_OFFICE}"><sheets><sheet name="Data" sheetId="1" '
    formats = "".join(f'<xf numFmtId="{number}"/>' for number in (0, 4, 10, 14))
    strings = "".join(f"<si><t>{word}</t></si>" for word in _WORDS)
    links = _relations(
        ("worksheet", "worksheets/sheet1.xml"),
        ("styles", "styles.xml"),
        ("sharedStrings", "sharedStrings.xml"),
    )
    styles = f"<styleSheet {namespace}><cellXfs>{formats}</cellXfs></styleSheet>"
    parts = {
        "xl/workbook.xml": ("spreadsheetml.sheet.main", [book, 'r:id="r0"/></sheets></workbook>']),
        "xl/_rels/workbook.xml.rels": (None, [links]),
        "xl/styles.xml": ("spreadsheetml.styles", [styles]),
        "xl/sharedStrings.xml": (
            "spreadsheetml.sharedStrings",
            [f"<sst {namespace}>{strings}</sst>"],
        ),
        "xl/worksheets/sheet1.xml": ("spreadsheetml.worksheet", sheet()),
    }
    return _package(path, parts)


def csv(path, rows):
    chance = random.Random(path.name)
    with path.open("w") as file:
        file.write("id,station,note,depth,date\n")
        for row in range(rows):
            note, depth = sentence(chance, 5), chance.randrange(10**5) / 100
            file.write(
                f'{row},{chance.choice(_WORDS)},"{note}",{depth},2026-03-{row % 28 + 1:02}\n'
            )
    return path


def tiny_csvs(folder, count):
    for number in range(count):
        (folder / f"{number // 1000:03}").mkdir(parents=True, exist_ok=True)
        yield csv(folder / f"{number // 1000:03}" / f"{number}.csv", 3)


def repeated_pdf(path, source, times):
    import pymupdf

    with pymupdf.open() as document:
        for _ in range(times):
            with pymupdf.open(source) as part:
                document.insert_pdf(part)
        document.save(path)
    return path
