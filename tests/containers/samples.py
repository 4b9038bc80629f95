"""One flat OpenDocument file of each kind, for LibreOffice to save in the other formats."""

from base64 import b64encode

from tests.containers.builders import png, zipped

_PREFIXES = {
    "office": "office", "text": "text", "table": "table", "style": "style", "draw": "drawing",
    "presentation": "presentation", "fo": "xsl-fo-compatible", "svg": "svg-compatible",
    "number": "datastyle",
}  # fmt: skip
NAMESPACES = (
    " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for prefix, name in _PREFIXES.items()
    )
    + ' xmlns:xlink="http://www.w3.org/1999/xlink" xmlns:dc="http://purl.org/dc/elements/1.1/"'
    + ' xmlns:ooo="http://openoffice.org/2009/office"'
)


def flat(kind, styles, content, masters=""):
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<office:document {NAMESPACES} office:version="1.3"
 office:mimetype="application/vnd.oasis.opendocument.{kind}"><office:styles/>
<office:automatic-styles>{styles}</office:automatic-styles>
<office:master-styles>{masters}</office:master-styles>
<office:body><office:{kind}>{content}</office:{kind}></office:body></office:document>"""


def package(kind, content, styles=""):
    mimetype = f"application/vnd.oasis.opendocument.{kind}"
    return zipped({"mimetype": mimetype, "content.xml": flat(kind, styles, content)})


def _style(name, family, properties, holder="text"):
    inner = f"<style:{holder}-properties {properties}/>"
    return f'<style:style style:name="{name}" style:family="{family}">{inner}</style:style>'


def _comment(text, tag="office:annotation"):
    return f"<{tag}><dc:creator>Editor</dc:creator><text:p>{text}</text:p></{tag}>"


def _cell(text, attributes=""):
    return f"<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>"


def _item(text, inner=""):
    return f"<text:list-item><text:p>{text}</text:p>{inner}</text:list-item>"


def _row(*cells, attributes=""):
    return f"<table:table-row {attributes}>{''.join(cells)}</table:table-row>"


_COVERED = "<table:covered-table-cell/>"
_PICTURE = (
    f"<draw:image><office:binary-data>{b64encode(png()).decode()}</office:binary-data></draw:image>"
)
_SPANS = (
    _style("b", "text", 'fo:font-weight="bold"')
    + _style("up", "text", 'style:text-position="super 58%"')
    + _style("gone", "text", 'text:display="none"')
    + _style("white", "text", 'fo:color="#ffffff"')
    + _style("tiny", "text", 'fo:font-size="2pt"')
    + """<text:list-style style:name="steps">
<text:list-level-style-number text:level="1" style:num-format="1" style:num-suffix="."/>
<text:list-level-style-bullet text:level="2" text:bullet-char="•"/></text:list-style>"""
)
_STEPS = f"""<text:list text:style-name="steps">
{_item("Cast off", f"<text:list>{_item('Bow line')}</text:list>")}{_item("Steer")}</text:list>"""
_FORMULA = """<draw:object><math xmlns="http://www.w3.org/1998/Math/MathML">
<mfrac><mi>a</mi><msqrt><msup><mi>b</mi><mn>2</mn></msup></msqrt></mfrac></math></draw:object>"""

TEXT = flat(
    "text",
    _SPANS
    + _style("dark", "paragraph", 'fo:background-color="#000080"', "paragraph")
    + '<style:page-layout style:name="page"/>',
    f"""<text:tracked-changes><text:changed-region text:id="c1"><text:deletion>
<office:change-info><dc:creator>Editor</dc:creator><dc:date>2020-01-01T00:00:00</dc:date>
</office:change-info><text:p>never </text:p></text:deletion></text:changed-region>
</text:tracked-changes>
<text:h text:outline-level="1"><text:bookmark text:name="top"/>Tides</text:h>
<text:p>Boats <text:change text:change-id="c1"/>sail
<text:span text:style-name="b">daily</text:span>
over 4 km<text:span text:style-name="up">2</text:span> of 海 and 𝄞.<text:note
 text:note-class="footnote"><text:note-citation>1</text:note-citation><text:note-body>
<text:p>Weather allowing.</text:p></text:note-body></text:note></text:p>
<text:p>Seen<text:span text:style-name="gone">vanished</text:span><text:span
 text:style-name="white">pale</text:span><text:span text:style-name="tiny">small</text:span
>.{_comment("Check this.")}</text:p>
<text:p text:style-name="dark"><text:span text:style-name="white">Banner</text:span></text:p>
<text:h text:outline-level="2">Steps</text:h>{_STEPS}
<text:p>See <text:a xlink:href="https://example.org/a?b=1">the chart</text:a> and
<text:a xlink:href="#top">the top</text:a>.<draw:frame text:anchor-type="paragraph"
 svg:width="4cm" svg:height="2cm"><draw:text-box><text:p>Boxed</text:p></draw:text-box>
</draw:frame></text:p>
<table:table><table:table-column table:number-columns-repeated="3"/>
{_row(_cell("Port"), _cell("High"), _cell("Low"))}
{_row(_cell("North", 'table:number-rows-spanned="2"'), _cell("6"), _cell("1"))}
{_row(_COVERED, _cell("closed", 'table:number-columns-spanned="2"'), _COVERED)}</table:table>
<text:p>So <draw:frame text:anchor-type="as-char" svg:width="1cm" svg:height="1cm">{_FORMULA}
</draw:frame> holds.</text:p>
<text:p><draw:frame text:anchor-type="as-char" svg:width="2cm" svg:height="2cm">{_PICTURE}
</draw:frame></text:p>""",
    """<style:master-page style:name="Standard" style:page-layout-name="page">
<style:header><text:p>Harbour office</text:p></style:header><style:footer>
<text:p>Page <text:page-number>1</text:page-number></text:p></style:footer></style:master-page>""",
)


def _number(value, style):
    return (
        f'<table:table-cell table:style-name="{style}" office:value-type="float"'
        f' office:value="{value}"/>'
    )


LONG_TEXT = "tide " * 1700 + "海 " * 300 + "end"  # longer than one record of an xls
_CATCH = [
    _row(_cell("Fish"), _cell("Share"), _cell("Note")),
    _row(_cell("Cod"), _number(0.125, "share"), _cell("pale", 'table:style-name="white"')),
    _row(
        f"<table:table-cell>{_comment('Recount.')}<text:p>Łosoś</text:p></table:table-cell>",
        _number(-2, "share"),
        _cell('<text:a xlink:href="https://example.org/">source</text:a>'),
    ),
    _row(_cell("Eel"), _number(1, "share"), attributes='table:visibility="collapse"'),
]
SHEETS = flat(
    "spreadsheet",
    """<number:percentage-style style:name="n1"><number:number number:decimal-places="1"
 number:min-decimal-places="1" number:min-integer-digits="1"/><number:text>%</number:text>
</number:percentage-style>
<style:style style:name="share" style:family="table-cell" style:data-style-name="n1"/>"""
    + _style("white", "table-cell", 'fo:color="#ffffff"')
    + _style("away", "table", 'table:display="false"', "table"),
    f"""<table:table table:name="Catch"><table:table-column table:number-columns-repeated="3"/>
{"".join(_CATCH)}</table:table>
<table:table table:name="Draft" table:style-name="away"><table:table-column/>
{_row(_cell(LONG_TEXT))}</table:table>""",
)


def _frame(content, x, y, attributes=""):
    place = f'svg:x="{x}cm" svg:y="{y}cm" svg:width="8cm" svg:height="3cm"'
    return f"<draw:frame {attributes} {place}>{content}</draw:frame>"


def _box(content, *place, kind=""):
    role = f'presentation:class="{kind}" presentation:style-name="p"' if kind else ""
    return _frame(f"<draw:text-box>{content}</draw:text-box>", *place, role)


_TIMES = (
    '<table:table><table:table-column table:number-columns-repeated="2"/>'
    f"{_row(_cell('Port'), _cell('High'))}{_row(_cell('North'), _cell('6'))}</table:table>"
)
_LINK = '<text:p><text:a xlink:href="https://example.org/">Second</text:a></text:p>'
SLIDES = flat(
    "presentation",
    _SPANS
    + _style("skip", "drawing-page", 'presentation:visibility="hidden"', "drawing-page")
    + _style("p", "presentation", 'draw:fill="none"', "graphic"),
    f"""<draw:page>{_box(_LINK, 2, 11)}{_box(_STEPS, 2, 5)}
{_box("<text:p>Tides</text:p>", 2, 1, kind="title")}{_box("<text:p>offstage</text:p>", 60, 1)}
{_comment("Check this.", "ooo:annotation")}
<presentation:notes>{_box("<text:p>Speak up.</text:p>", 2, 14, kind="notes")}</presentation:notes>
</draw:page>
<draw:page draw:style-name="skip">{_frame(_TIMES, 2, 2)}{_frame(_PICTURE, 2, 9)}</draw:page>""",
)

FOR_FORMAT = {
    **dict.fromkeys(("doc", "rtf", "odt"), ("sample.fodt", TEXT)),
    **dict.fromkeys(("xls", "ods"), ("sample.fods", SHEETS)),
    **dict.fromkeys(("ppt", "odp"), ("sample.fodp", SLIDES)),
}
