import pytest
from hypothesis import given
from hypothesis import strategies as st

from markitai.context import Context
from markitai.options import Options
from markitai.readers.office.rtf.syntax import parse

HEAD = (
    r"{\rtf1\ansi\ansicpg1252\deff0{\fonttbl{\f0 Arial;}{\f1\fcharset128 Mincho;}"
    r"{\f2\fcharset204 Arial;}{\f3\fcharset2 Symbol;}{\f4 Courier New;}}"
    r"{\colortbl;\red255\green255\blue255;\red0\green0\blue128;}"
)
ROW = r"\trowd\cellx1000\cellx2000\pard\intbl "
LINK = "[a](https://a.example)"
COUNTED = (
    r"{\*\listtable{\list{\listlevel\levelnfc0{\leveltext\'02\'00.;}}\listid5}}"
    r"{\*\listoverridetable{\listoverride\listid5\ls1}"
    r"{\listoverride\listid5{\lfolevel\listoverridestartat\levelstartat7}\ls2}}"
)
NUMBERED = r"\pard{\*\pn\pnlvlbody\pnstart3\pndec{\pntxta.}}"


@pytest.mark.parametrize(
    ("rtf", "markdown"),
    [
        (r"caf\'e9 {\f2 \'e4\'e0} {\f1 \'95\\\'8e\'a6} {\f3 a}", "café да 表示 α"),
        (r"\uc2\u28023\'8a\'43!\uc1\u-10188?\u-8930?", "海!𝄞"),
        (r"a{\deleted b\par}c{\v d}{\*\unknown e}{\xe f}", "ac"),
        (r"a{\cf1 b}{\cf1\highlight2 c}", "ac"),
        (r"{\upr{?}{\*\ud{\u321?}}}", "Ł"),
        (r"a{\*\blob\bin3 }}}}b", "ab"),
        (r"{\headerf off}{\header on}a", "on\n\na"),
        (r"\titlepg{\footerf on}a", "a\n\non"),
        (r"a}b\par c", "ab\n\nc"),
        (NUMBERED + r"a\par b\par\pard c", "3. a\n4. b\n\nc"),
        (r"one\par two\par{\f4 x = 1\par   y = 2\par}", "one\n\ntwo\n\n```\nx = 1\n  y = 2\n```"),
        (r"{\b\fs40 Tides\par}one\par two", "# Tides\n\none\n\ntwo"),
        (r'{\field{\*\fldinst SYMBOL 97 \\f "Symbol"}{\fldrslt}}', "α"),
        (
            r"{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\fftype1\ffres1}}}{\fldrslt}} yes",
            "☒ yes",
        ),
        (r"{\mmath{\*\moMath{\mf{\mnum{\mr a}}{\mden{\mr b}}}}}", r"$\frac{a}{b}$"),
        (r"a{\*\cs15\b b}\column c\pmartabqr d", "a**b**  \nc\td"),
        (r"\u233\b x", "é**x**"),
        (r"{\template x}{\header Page \chpgn}a", "a"),
        (r"{\ul\field{\*\fldinst HYPERLINK https://a.example}{\fldrslt a}}", LINK),
        (r"{ \field{\*\fldinst HYPERLINK https://a.example}a}", LINK),
        (r'{\field{\*\fldinst HYPERLINK \\t "_top" "https://a.example"}{\fldrslt a}}', LINK),
        (r"{\field{\*\fldinst EQ \\* jc2 \\o\\ad(\\s\\up 9(umi),\u28023?)}{\fldrslt}}", "海(umi)"),
        (r"{\field{\*\fldinst EQ \\f(a+1,\\r(,2))}{\fldrslt}}", "(a+1)/(√2)"),
        (r"\li360 \bullet\tab a\par\li720 \endash\tab b\par\pard - c", "- a\n  - b\n\n\\- c"),
        (r"{\stylesheet{\s1 heading 2;}{\s2\sbasedon1 Own;}}{\pard\s2 a}\par b", "## a\n\nb"),
        (
            COUNTED + r"\ls1{\listtext 1.}a\par{\listtext 1.}b\par\pard c\par\ls2 d\par e",
            "1. a\n2. b\n\nc\n\n7. d\n8. e",
        ),
        (
            ROW + r"a\cell b\cell\row\trowd\cellx2000\pard\intbl wide\cell\row\pard after",
            "| a | b |\n| --- | --- |\n| wide |  |\n\nafter",
        ),
    ],
)
def test_reads(body, rtf, markdown):
    assert body("a.rtf", f"{HEAD}{rtf}}}") == markdown


def test_deep_nesting_is_refused(failure):
    assert failure("a.rtf", "{\\rtf1" + "{" * 100_000).code == "LIMIT_EXCEEDED"


@given(st.text(st.characters(exclude_categories=["Cs"]), max_size=30))
def test_any_text_survives_escaping(text):
    units = memoryview(text.encode("utf-16-le")).cast("h")
    data = b"{\\rtf1 %b}" % b"".join(b"\\u%d?" % unit for unit in units)
    assert parse(data, (), "a.rtf", Context(Options(), None, None)).text() == text
