import re

import pytest

from tests.containers.builders import epub, png


def page(content, head=""):
    return f'<?xml version="1.0"?><html><head><title/>{head}</head><body>{content}</body></html>'


def test_chapters_follow_the_spine_and_link_to_each_other(convert):
    first = '<h1>Out</h1><a id="x"/><p><a href="../text/mar%C3%A9e.xhtml">On</a><sup>'
    first += '<a href="notes.xhtml#n1">1</a></sup></p>'
    book = epub(
        {
            "part%20one.xhtml": ("pkg/part one.xhtml", page(first)),
            "../text/marée.xhtml": ("text/marée.xhtml", page('<h1>Back</h1><img src="../A.png"/>')),
            "notes.xhtml": ("pkg/notes.xhtml", page('<p id="n1">At dawn.</p>')),
        },
        {"A.png": png()},
    )
    result = convert("a.epub", book)
    assert set(re.sub(r"\.markitai\S+png", "", result.markdown).strip().split("\n\n")) == {
        *("# Out", "[On](#back)[^1]", "# Back", "![]()", "[^1]: At dawn."),
    }
    assert result.markdown.index("# Out") < result.markdown.index("# Back")
    assert (result.title, result.frontmatter["author"]) == ("Tides", "Harbour office")


def test_a_style_sheet_applies_to_its_own_chapter_only(body):
    text = '<p><span class="a">one</span><span class="b"> two</span></p>'
    chapters = {
        "1.xhtml": ("pkg/1.xhtml", page(text, '<link rel="stylesheet" href="s.css"/>')),
        "2.xhtml": ("pkg/2.xhtml", page(text)),
    }
    sheet = "p > .a {font-style: italic} .b {display: none} p::first-letter {font-weight: bold}"
    sheet = f'@charset "utf-8"; {sheet} @media print {{.a {{display: none}}}} /* p {{}} */'
    assert body("a.epub", epub(chapters, {"pkg/s.css": sheet})) == "*one*\n\none two"


def test_the_contents_show_which_paragraph_is_a_title(body):
    contents = (
        "<ncx><navMap><navPoint><navLabel><text>The marsh</text></navLabel>"
        '<content src="1.xhtml"/></navPoint></navMap></ncx>'
    )
    book = epub(
        {"1.xhtml": ("pkg/1.xhtml", page("<p>THE MARSH</p><p>Reeds.</p>"))},
        {"pkg/toc.ncx": contents},
        '<item id="toc" href="toc.ncx" media-type="application/x-dtbncx+xml"/>',
    )
    assert body("a.epub", book) == "# THE MARSH\n\nReeds."


def test_drm_is_named_but_obfuscated_fonts_are_no_obstacle(body, failure):
    def locking(part):
        rights = f'<encryption><CipherReference URI="{part}"/></encryption>'
        chapters = {"1.xhtml": ("pkg/1.xhtml", page("Reeds."))}
        return epub(chapters, {"META-INF/encryption.xml": rights})

    assert body("a.epub", locking("pkg/font.otf")) == "Reeds."
    assert "DRM" in failure("a.epub", locking("pkg/1.xhtml")).message


@pytest.mark.parametrize("depth", [513, 20_000])
def test_deep_nesting_is_refused(failure, depth):
    book = epub({"1.xhtml": ("pkg/1.xhtml", page("<div>" * depth))})
    assert failure("a.epub", book).code == "LIMIT_EXCEEDED"
    assert failure("a.epub", book).message.startswith("pkg/1.xhtml is nested too deeply")
