from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from markitai.context import Context
from markitai.document import Code
from markitai.errors import MarkitaiError
from markitai.options import Options
from markitai.readers.html import read_fragment
from markitai.readers.html.dom import check_nesting
from markitai.writers.markdown import to_markdown


def blocks(html, **arguments):
    context = Context(Options(), None, None)
    return read_fragment(html, context, **arguments), [notice.code for notice in context.notices]


def markdown(html, **arguments):
    return to_markdown(blocks(html, **arguments)[0]).strip()


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<p>a <b> b </b>c<i>d</i>\n e</p>", "a **b** c*d* e"),
        ('<b style="font-weight:normal">a <span style="font-weight:700">b</span></b>', "a **b**"),
        ('<h2 id=a>Title<a href="#a">¶</a></h2><a href="#a">up</a>', "## Title\n\n[up](#title)"),
        ("<ol start=3><li>a<ul><li>b</ul><li>c</ol>", "3. a\n   - b\n4. c"),
        ("<ul><li>a</li><ul><li>b</li></ul></ul>", "- a\n  - b"),
        (
            "<ul><li><input type=checkbox checked> a<li><input type=checkbox> b</ul>",
            "- [x] a\n- [ ] b",
        ),
        ("<dl><dt>Weir<dd>A low dam</dl>", "**Weir**\n\nA low dam"),
        ("<table><tr><td><h1>Top</h1><td>Side<tr><td>Foot</table>", "# Top\n\nSide\n\nFoot"),
        ("<ruby>漢<rp>(</rp><rt>kan</rt><rp>)</rp></ruby>", "漢(kan)"),
        ("<img src=x.gif data-src=a.png><noscript><img src=a.png></noscript>", "![](a.png)"),
        ('<picture><source srcset="s.jpg 1x, l.jpg 2x"><img alt=A></picture>', "![A](l.jpg)"),
        ("<img src=t.gif width=1 height=1>a<img class=emoji alt=🙂 src=e.png>", "a🙂"),
        (
            "<math><mfrac><mi>α</mi><msup><mi>x</mi><mn>2</mn></msup></mfrac></math>",
            r"$\frac{\alpha}{x^{2}}$",
        ),
        (
            "<span class=katex><span class=katex-mathml><math><semantics><mi>x</mi><annotation "
            'encoding="application/x-tex">x_1</annotation></semantics></math></span>'
            "<span class=katex-html>x1</span></span>",
            "$x_1$",
        ),
        ('<span class=MathJax_Preview>x2</span><script type="math/tex">x^2</script>', "$x^2$"),
        (r'a <span class="math">\(b_c\)</span>', "a $b_c$"),
        (
            '<p>Wet<sup><a id=r href="#n">[1]</a></sup>.<ol><li id=n>Very. <a href="#r">↩</a></ol>',
            "Wet[^1].\n\n[^1]: Very.",
        ),
        (
            "<div role=tablist><button role=tab>Linux</button><button role=tab>Mac</button></div>"
            "<div role=tabpanel>apt</div><div role=tabpanel hidden>brew</div>",
            "**Linux**\n\napt\n\n**Mac**\n\nbrew",
        ),
    ],
)
def test_markup(html, expected):
    assert markdown(html) == expected


def test_spans_and_stacked_headers_keep_their_columns():
    lines = markdown(
        "<table><thead><tr><th rowspan=2>Site<th colspan=2>Level<tr><th>Low<th>High</thead>"
        "<tr><td rowspan=2>Weir<td>1<td>2<tr><td>3<td>4</table>"
    ).splitlines()
    assert lines[2:] == ["| Weir | 1 | 2 |", "| Weir | 3 | 4 |"]
    assert lines[0] == "| Site | Level<br>Low | Level<br>High |"


def test_references_resolve_against_the_base():
    html = '<a href="../a b">x</a> <a href="/c">y</a> <a href="#gone">z</a>'
    html += ' <img src="//cdn.test/i.png">'
    assert markdown(html, base_url="https://site.test/d/e") == (
        "[x](https://site.test/a%20b) [y](https://site.test/c) [z](https://site.test/d/e#gone) "
        "![](https://cdn.test/i.png)"
    )


LINE_STYLES = [
    lambda n, line: f"{line}\n",
    lambda n, line: f"{line}<br>",
    lambda n, line: f'<span class="gatsby-highlight-code-line">{line}</span>' if line else "\n",
    lambda n, line: f"<div><span>{n}</span><div>{line}\n</div></div>",
    lambda n, line: f'<span class="line">{line}</span>\n',
    lambda n, line: f'<span class="line">{line}</span>',
    lambda n, line: f'<span class="token-line">{line}<br></span>',
    lambda n, line: f'<span class="line"><span class="ln">{n}</span><span>{line}\n</span></span>',
    lambda n, line: f'<div class="ec-line"><div class="code">{line or chr(10)}</div></div>',
    lambda n, line: f'<span class="linenos">{n}</span>{line}\n',
]


@given(st.lists(st.text("ab <&1", max_size=6), max_size=4), st.sampled_from(LINE_STYLES))
def test_code_keeps_its_lines_however_they_are_marked_up(middle, style):
    lines = ["  first", *middle, "last"]
    inner = "".join(style(n, escape(line)) for n, line in enumerate(lines, 1))
    assert blocks(f"<pre><code>{inner}</code></pre>")[0] == [Code("\n".join(lines))]


@pytest.mark.parametrize(
    "html",
    [
        '<div class="highlight-python notranslate"><div class=highlight><pre>x</pre></div></div>',
        '<pre class="brush: python; gutter: false">x</pre>',
        '<pre><code class="hljs python">x</code><button>Copy</button></pre>',
        '<div class="highlight highlight-source-python"><pre>x</pre></div>',
        "<table class=language-python><tr><td class=gutter><pre>1</pre><td><pre>x</pre></table>",
    ],
)
def test_code_keeps_its_language(html):
    assert blocks(html)[0] == [Code("x", "python")]


@pytest.mark.parametrize(
    "html",
    [
        "<p hidden>Secret",
        "<p class='more panel' style='display:none'>Secret",
        "<style>div { background: #eee } .a { color: #EEEEEF }</style><div><p class=a>Secret",
        "<div style='background:navy'><p style='color:rgb(0, 0, 128)'><b>Secret",
        "<table bgcolor=black><tr><td><font color=#000000>Secret",
        "<style>.a { background: red }</style><p style='color:white'>Secret",
        "<div class=panel><div hidden>Secret",
        "<p style='color:#fefefe'>Secret",
        "<p style='width:1px;height:1px;overflow:hidden'>Secret",
        *(
            f'<p style="{style}">Secret'
            for style in (
                *("display: none", "VISIBILITY:hidden", "opacity:0", "font-size:0px", "color:#FFF"),
                *(
                    "position:absolute;left:-9999px",
                    "height:0;overflow:hidden",
                    "color:red;background:red",
                ),
            )
        ),
        "<style>/* } */ .a, .b > p { display: none }</style><div class=b><p>Secret",
        "<style>@media screen { #a { color: white } }</style><p id=a>Secret",
        "<style>p.a { display: none } .a { display: block }</style><p class=a>Secret",
        "<style>.a { font-size: 0 }</style><div class=a><p>Secret",
    ],
)
def test_hidden_text_is_left_out_with_a_warning(html):
    found, warnings = blocks(f"<p>Shown</p>{html}")
    assert (to_markdown(found).strip(), warnings) == ("Shown", ["hidden_text"])


@pytest.mark.parametrize(
    "html",
    [
        "<style>@media print { p { display: none } }</style><p>Shown",
        "<style>@media (max-width: 600px) { p { display: none } }</style><p>Shown",
        "<style>.a { display: none } @media (min-width: 40em) { .a { display: block } }"
        "</style><p class=a>Shown",
        "<style>.a { display: none } :checked + .a { display: block }"
        "</style><i></i><p class=a>Shown",
        "<style>p::before { display: none } p:unknown { display: none }</style><p>Shown",
        "<style>p { display: none }</style><p style='display:block'>Shown",
        "<style>#a:not(:has(*)), i:is(b, p, u) { display: none }</style><p><span>Shown",
        "<button aria-controls=a></button><p id=a hidden>Shown",
        "<div style='color:white'><p style='background:#333'>Shown",
        "<div style='color:white'><p style='color:black'>Shown",
        "<div style='position:fixed;z-index:-1;background:red'></div><p style='color:#fff'>Shown",
        "<div style='position:relative'><p style='color:white'>Shown",
        "<style>html { background: url(sea.jpg) } p { color: white }</style><p>Shown",
        "<style>#a { color: red } p { color: white }</style><p id=a>Shown",
        "<div class=tab-pane style='display:none'>Shown",
        "<div style='background:navy'><p style='color:white'>Shown",
        "<div style='font-size:0'><p style='font-size:14px'>Shown",
        "<p style='opacity:0.9; line-height:0; overflow:hidden'>Shown",
    ],
)
def test_text_that_can_be_seen_or_opened_stays(html):
    found, warnings = blocks(html)
    assert (to_markdown(found).strip(), warnings) == ("Shown", [])


def test_nesting_has_a_limit():
    assert markdown("<div>" * 500 + "deep") == "deep"
    for depth in (600, 500_000):
        with pytest.raises(MarkitaiError, match="max_element_depth"):
            markdown("<div>" * depth + "deep")


TAGS = [
    "p",
    "ul",
    "li",
    "table",
    "tr",
    "td",
    "th",
    "b",
    "h2",
    "blockquote",
    "pre",
    "code",
    "ol",
    "dt",
]


@given(st.lists(st.tuples(st.sampled_from(TAGS), st.booleans()), max_size=12))
def test_no_text_is_lost_in_tag_soup(tags):
    html = "".join(f"<{'/' * closes}{tag}> w{n}x " for n, (tag, closes) in enumerate(tags))
    text = markdown(html)
    assert [n for n in range(len(tags)) if f"w{n}x" not in text] == []


@pytest.mark.parametrize("tag", ["div", "article", "center", "figure"])
def test_absurd_nesting_is_refused_before_it_is_parsed(tag):
    with pytest.raises(MarkitaiError, match="nest too deeply"):
        check_nesting(f"<{tag}>".encode() * 20_000, 512)
