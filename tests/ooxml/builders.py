"""The smallest Office files that show a behaviour."""

import io
import zipfile
from pathlib import Path

from PIL import Image

from tests.containers.builders import compound
from tests.support import convert

BASE = "http://schemas.openxmlformats.org"
PREFIXES = {
    "w": f"{BASE}/wordprocessingml/2006/main",
    "a": f"{BASE}/drawingml/2006/main",
    "p": f"{BASE}/presentationml/2006/main",
    "c": f"{BASE}/drawingml/2006/chart",
    "dgm": f"{BASE}/drawingml/2006/diagram",
    "wp": f"{BASE}/drawingml/2006/wordprocessingDrawing",
    "xdr": f"{BASE}/drawingml/2006/spreadsheetDrawing",
    "m": f"{BASE}/officeDocument/2006/math",
    "r": f"{BASE}/officeDocument/2006/relationships",
    "mc": f"{BASE}/markup-compatibility/2006",
    "wps": "http://schemas.microsoft.com/office/word/2010/wordprocessingShape",
    "v": "urn:schemas-microsoft-com:vml",
}
NS = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in PREFIXES.items())
SHEET_NS = f'xmlns="{BASE}/spreadsheetml/2006/main" xmlns:r="{PREFIXES["r"]}"'
MAIN_TYPES = {
    "docx": ("word/document.xml", "wordprocessingml.document"),
    "pptx": ("ppt/presentation.xml", "presentationml.presentation"),
    "xlsx": ("xl/workbook.xml", "spreadsheetml.sheet"),
}


def xml(tag, content="", attributes=""):
    namespaces = NS if ":" in tag else SHEET_NS
    return f"<{tag} {namespaces} {attributes}>{content}</{tag}>"


def save(kind, parts, links):
    """`links` gives each part's relationships as (id, kind, target)."""
    main, content_type = MAIN_TYPES[kind]
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{BASE}/package/2006/content-types">'
        '<Default Extension="xml" ContentType="application/xml"/><Default Extension="rels" '
        'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f'<Override PartName="/{main}" ContentType="application/vnd.openxmlformats-'
        f'officedocument.{content_type}.main+xml"/></Types>',
        **parts,
    }
    for part, entries in {"": [("main", "officeDocument", main)], **links}.items():
        folder, _, name = part.rpartition("/")
        listed = "".join(
            f'<Relationship Id="{key}" Type="{PREFIXES["r"]}/{relation}" '
            + (f'Target="{to}" TargetMode="External"/>' if ":" in to else f'Target="/{to}"/>')
            for key, relation, to in entries
        )
        parts[f"{folder}/_rels/{name}.rels".lstrip("/")] = (
            f'<Relationships xmlns="{BASE}/package/2006/relationships">{listed}</Relationships>'
        )
    return write_zip(Path(f"sample.{kind}").resolve(), parts)


def write_zip(path, parts):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=6) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


def rewrite(path, change):
    """Pass each part's name and bytes through `change`."""
    with zipfile.ZipFile(path) as archive:
        parts = {name: change(name, archive.read(name)) for name in archive.namelist()}
    return write_zip(path, parts)


def markdown(path, **arguments):
    return convert(path, **arguments).markdown.strip()


def codes(result):
    return [notice.code for notice in result.notices]


def png():
    output = io.BytesIO()
    Image.new("RGB", (120, 90), "navy").save(output, "png")
    return output.getvalue()


def equation_object():
    """x+1 as Equation Editor 3 stores it: two headers, then a line of characters."""
    letters = b"".join(b"\x02\x83%c\0" % letter for letter in b"x+1")
    stream = b"\x1c".ljust(28, b"\0") + b"\x03\x01\x01\x03\x0a\x01" + letters + b"\0\0"
    return compound({"Equation Native": stream})


def chart():
    def cache(kind, *values):
        points = "".join(f'<c:pt idx="{n}"><c:v>{v}</c:v></c:pt>' for n, v in enumerate(values))
        code = "<c:formatCode>0%</c:formatCode>" if kind == "num" else ""
        return f"<c:{kind}Ref><c:{kind}Cache>{code}{points}</c:{kind}Cache></c:{kind}Ref>"

    series = "".join(
        f"<c:ser><c:tx>{cache('str', name)}</c:tx><c:cat>{cache('str', 'May', 'June')}</c:cat>"
        f"<c:val>{cache('num', *values)}</c:val></c:ser>"
        for name, values in (("North", (0.25, 0.5)), ("South", (0.75,)))
    )
    title = "<c:title><c:tx><c:rich><a:p><a:r><a:t>Rain</a:t></a:r></a:p></c:rich></c:tx></c:title>"
    plot = f"<c:plotArea><c:barChart>{series}</c:barChart></c:plotArea>"
    return xml("c:chartSpace", f"<c:chart>{title}{plot}</c:chart>")


CHART_FRAME = '<a:graphic><a:graphicData><c:chart r:id="chart"/></a:graphicData></a:graphic>'
CHART_MARKDOWN = """**Rain**

| Category | North | South |
| --- | --- | --- |
| May | 25% | 75% |
| June | 50% |  |"""


# Word


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(content, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{content if '<' in content else run(content)}</w:p>"


def docx(body, *, links=(), parts=None, **related):
    """`related` gives the content of parts such as styles, numbering and footnotes."""
    roots = {"header": "hdr", "footer": "ftr"}
    files = {f"word/{k}.xml": xml(f"w:{roots.get(k, k)}", v) for k, v in related.items()}
    files["word/document.xml"] = xml("w:document", f"<w:body>{body}</w:body>")
    links = [*links, *((kind, kind, f"word/{kind}.xml") for kind in related)]
    return save("docx", files | (parts or {}), {"word/document.xml": links})


# Excel


def cell(address, value, style=0):
    if isinstance(value, str):
        return f'<c r="{address}" s="{style}" t="inlineStr"><is><t>{value}</t></is></c>'
    return f'<c r="{address}" s="{style}"><v>{value}</v></c>'


def rows(*grid):
    """Lists of values, with None for an empty cell."""
    return "".join(
        f'<row r="{y}">'
        + "".join(cell(f"{chr(65 + x)}{y}", v) for x, v in enumerate(values) if v is not None)
        + "</row>"
        for y, values in enumerate(grid, 1)
    )


def worksheet(data, before="", after=""):
    return xml("worksheet", f"{before}<sheetData>{data}</sheetData>{after}")


def cell_styles(*formats, fonts=("",), fills=("",)):
    """Each format is a number format's code, or (font, fill) by position."""
    declared = "".join(
        f'<numFmt numFmtId="{200 + n}" formatCode="{code.replace(chr(34), "&quot;")}"/>'
        for n, code in enumerate(formats)
        if isinstance(code, str)
    )
    used = "".join(
        f'<xf numFmtId="{200 + n}" applyNumberFormat="1"/>'
        if isinstance(entry, str)
        else f'<xf fontId="{entry[0]}" fillId="{entry[1]}"/>'
        for n, entry in enumerate(formats)
    )
    return xml(
        "styleSheet",
        f"<numFmts>{declared}</numFmts><fonts>{''.join(f'<font>{f}</font>' for f in fonts)}</fonts>"
        f"<fills>{''.join(f'<fill>{f}</fill>' for f in fills)}</fills>"
        f"<cellStyleXfs><xf/></cellStyleXfs><cellXfs><xf/>{used}</cellXfs>",
    )


def xlsx(sheets, *, styles=None, strings=None, links=None, parts=None, settings="", hidden=()):
    sheets = sheets if isinstance(sheets, dict) else {"S": sheets}
    files = {f"xl/sheet{n}.xml": content for n, content in enumerate(sheets.values(), 1)}
    related = [(f"s{n}", "worksheet", name) for n, name in enumerate(files, 1)]
    shared = strings and xml("sst", "".join(f"<si>{item}</si>" for item in strings))
    for kind, content in (("styles", styles), ("sharedStrings", shared)):
        if content:
            files[f"xl/{kind}.xml"] = content
            related.append((kind, kind, f"xl/{kind}.xml"))
    listed = "".join(
        f'<sheet name="{name}" sheetId="{n}" r:id="s{n}" '
        f'state="{"hidden" if name in hidden else "visible"}"/>'
        for n, name in enumerate(sheets, 1)
    )
    files["xl/workbook.xml"] = xml("workbook", f"{settings}<sheets>{listed}</sheets>")
    return save("xlsx", files | (parts or {}), {"xl/workbook.xml": related, **(links or {})})


# PowerPoint


def line(text, properties="", run_properties="<a:rPr/>"):
    return f"<a:p>{properties}<a:r>{run_properties}<a:t>{text}</a:t></a:r></a:p>"


def shape(text, box=None, *, holder="", fill="", identity=""):
    place = (
        '<a:xfrm><a:off x="{}" y="{}"/><a:ext cx="{}" cy="{}"/></a:xfrm>'.format(*box)
        if box
        else ""
    )
    return (
        f'<p:sp><p:nvSpPr><p:cNvPr id="1" name="" {identity}/><p:cNvSpPr/>'
        f"<p:nvPr>{holder and f'<p:ph {holder}/>'}</p:nvPr></p:nvSpPr>"
        f"<p:spPr>{place}{fill}</p:spPr>"
        f"<p:txBody><a:bodyPr/>{text if '<' in text or not text else line(text)}</p:txBody></p:sp>"
    )


def slide(shapes, attributes="", *, tag="p:sld", after=""):
    return xml(tag, f"<p:cSld><p:spTree>{shapes}</p:spTree></p:cSld>{after}", attributes)


def pptx(*slides, links=(), parts=None, deck_links=(), on_master=""):
    """Slides are 1000 by 1000, and body placeholders inherit bullets. Each has all `links`."""
    bullets = "".join(f'<a:lvl{n}pPr><a:buChar char="•"/></a:lvl{n}pPr>' for n in (1, 2))
    styles = f"<p:txStyles><p:bodyStyle>{bullets}</p:bodyStyle></p:txStyles>"
    names = [f"ppt/slide{n}.xml" for n in range(len(slides))]
    listed = "".join(f'<p:sldId r:id="s{n}"/>' for n in range(len(slides)))
    files = {
        "ppt/presentation.xml": xml(
            "p:presentation", f'<p:sldIdLst>{listed}</p:sldIdLst><p:sldSz cx="1000" cy="1000"/>'
        ),
        "ppt/master.xml": slide(on_master, tag="p:sldMaster", after=styles),
        "ppt/layout.xml": slide(
            shape("", (0, 200, 1000, 500), holder='idx="1"'), tag="p:sldLayout"
        ),
        **dict(zip(names, slides, strict=True)),
    }
    related = {name: [("layout", "slideLayout", "ppt/layout.xml"), *links] for name in names}
    related["ppt/layout.xml"] = [("master", "slideMaster", "ppt/master.xml")]
    related["ppt/presentation.xml"] = [
        *((f"s{n}", "slide", name) for n, name in enumerate(names)),
        *deck_links,
    ]
    return save("pptx", files | (parts or {}), related)
