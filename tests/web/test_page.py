import json
from html import escape

import pytest

from markitai.context import Context
from markitai.errors import MarkitaiError, NeedsBrowser
from markitai.options import Options
from markitai.readers.html import read
from markitai.source import Source
from markitai.writers.markdown import to_markdown

SENTENCES = {
    "en": "The ferry leaves the north quay at dawn, and it returns when the tide allows. ",
    "ru": "Паром отходит от северной пристани на рассвете и возвращается с приливом. ",
    "zh": "渡轮在黎明时分离开北码头，等到潮水合适的时候再返回。",
    "ar": "تغادر العبارة الرصيف الشمالي عند الفجر، وتعود عندما يسمح المد بذلك. ",
}
PROSE = f"<p>{SENTENCES['en'] * 20}</p>"


def links(word, count):
    return "".join(f'<li><a href="/{word}/{n}">{word} {n}</a></li>' for n in range(count))


def site_page(content, head="", menu=5):
    """With a long menu come the many kinds of box that take a page to the scorer."""
    widgets = "".join(f"<div class=w{n}><a href=/{n}>Teaser</a></div>" for n in range(menu // 2))
    head += f"<style>/*{' ' * 300 * menu}*/</style>"
    return (
        f"<!doctype html><head>{head}</head>"
        f"<div class=top><ul class=menu>{links('Menu', menu)}</ul></div>"
        f"<div class=content>{content}</div><div class=sidebar><ul>{links('Teaser', 6)}</ul></div>"
        f"{widgets}<footer><p>Copyright the ferry company</p></footer>"
    )


def convert(html, fetched_by=None, **options):
    data = html.encode() if isinstance(html, str) else html
    url = "https://ferry.test/news/today" if fetched_by else None
    context = Context(Options(**options), None, None)
    document = read(Source("page.html", data=data, url=url, fetched_by=fetched_by), context)
    return document, to_markdown(document.blocks), [notice.code for notice in context.notices]


@pytest.mark.parametrize("menu", [5, 120])
@pytest.mark.parametrize("language", SENTENCES)
def test_content_stays_and_furniture_goes(language, menu):
    paragraphs = [f"{SENTENCES[language] * 3}{n}" for n in range(5)]
    parts = [f"<p>{paragraph}</p>" for paragraph in paragraphs]
    parts[2:2] = [
        f"<h2>Papers</h2><ul>{links('Form', 3)}</ul><pre>ferry --times</pre><p><img src=/q.jpg>"
    ]
    text = convert(site_page("<h1>Ferry</h1>" + "".join(parts), menu=menu), "static")[1]
    wanted = [
        "# Ferry",
        "## Papers",
        "[Form 2](https://ferry.test/Form/2)",
        "ferry --times",
        "/q.jpg",
    ]
    assert [piece for piece in wanted + paragraphs if piece not in text] == []
    assert [piece for piece in ("Menu", "Teaser", "Copyright") if piece in text] == []


def test_a_very_long_text_is_kept_to_its_end():
    lines = [f"“{SENTENCES['en'] * (n % 7 // 3)}Line {n}.”" for n in range(3000)]
    text = convert(site_page("<h1>Ferry</h1>" + "".join(f"<p>{line}</p>" for line in lines)))[1]
    assert text.count("Line ") == len(lines)


@pytest.mark.parametrize("menu", [5, 120])
def test_what_is_one_click_away_stays_with_its_title(menu):
    content = (
        f"<main><h1>Ferry</h1>{PROSE}<h3><button aria-controls=a>May dogs travel?</button></h3>"
        "<div id=a hidden><p>On a lead, and on the open deck.</p></div>"
        "<button class=accordion>Is there tea?</button>"
        "<div style='display:none'><p>It is served after the buoy.</p></div>"
        "<div role=tablist><button role=tab>Summer</button><button role=tab>Winter</button></div>"
        "<div role=tabpanel><pre>hourly</pre></div><div role=tabpanel hidden><pre>daily</pre></div>"
        f"{PROSE.replace('dawn', 'dusk')}</main>"
    )
    text = convert(site_page(content, menu=menu))[1]
    wanted = ("### May dogs", "On a lead", "**Is there tea?**", "the buoy", "**Winter**", "daily")
    assert [piece for piece in wanted if piece not in text] == []


def test_whole_page_keeps_the_furniture():
    assert "Teaser 5" in convert(site_page(PROSE), whole_page=True)[1]


def test_a_saved_report_loses_nothing():
    html = (
        '<header>Q3</header><nav><a href="#s">Contents</a></nav><h1 id=s>Sums</h1>'
        f"{PROSE}<aside>Draft</aside><ul>{links('Source', 12)}</ul><footer>Page 1</footer>"
    )
    text = convert(html)[1]
    assert [
        word for word in ("Q3", "Contents", "Draft", "Source 11", "Page 1") if word not in text
    ] == []


@pytest.mark.parametrize(
    "part",
    [
        '<div class=sidebar>Key facts, by <a href="https://a.test">the mill</a></div>',
        '<div class=market-share><h2>Key facts</h2><a href="https://a.test">Data</a></div>',
        '<div class=menu><p>Key facts and soup<p><a href="https://a.test">Allergens</a></div>',
    ],
)
def test_a_name_alone_does_not_make_a_report_a_site(part):
    text = convert(f"<header>Q3</header><h1>Sums</h1>{part}{PROSE}<footer>Page 1</footer>")[1]
    assert [word for word in ("Q3", "Key facts", "Page 1") if word not in text] == []


@pytest.mark.parametrize(
    "frame", ["{}", "<div id=inhalt>{}</div>", "<main>{}</main>", "<article>{}</article>"]
)
@pytest.mark.parametrize(
    "part",
    [
        "<h2>Kept</h2><ul><li><a href=/a>Kept</a><li><a href=/b>Charts</a></ul>",
        "<section id=comments-in-code><h2>Kept</h2><p>Kept: use a hash sign.</p></section>",
        "<figure><img src=/a.jpg><figcaption>Kept</figcaption></figure>",
        "<section><h2>Kept</h2><address>Kept</address></section>",
        "<aside>Kept</aside><div class=cookie-recipe>Kept</div><p>Kept to the end.</p>",
    ],
)
def test_a_plain_page_loses_its_furniture_and_nothing_else(frame, part):
    top = "<div id=kopf><a href=/>Gone</a> | <a href=/a>Gone</a> | <a href=/b>Gone</a></div>"
    content = frame.format(f"<h1>Ferry</h1><p>Kept at dawn.</p>{PROSE}{part}")
    text = convert(f"{top}{content}<footer>Gone, all rights reserved</footer>")[1]
    assert (text.count("Kept"), text.count("Gone")) == (content.count("Kept"), 0)


def test_every_post_of_a_plain_thread_stays():
    posts = [SENTENCES["en"] * 4, "Same here.", "Thanks!"]
    actions = "<div class=actions><a href=/reply>Reply</a></div>"
    thread = "".join(f"<article class=comment><p>{post}</p>{actions}</article>" for post in posts)
    text = convert(site_page(f"<main><h1>Ferry</h1>{thread}</main>"))[1]
    assert text.split("\n\n") == ["# Ferry", posts[0].strip(), posts[1], "Thanks!\n"]


@pytest.mark.parametrize(("opening", "stays"), [("<p>Which ferry?</p>", True), (PROSE, False)])
def test_comments_stay_only_where_they_are_the_content(opening, stays):
    replies = "<div class=comments><p>The early one, as a rule.<button>Reply</button></p></div>"
    text = convert(site_page(f"<main><h1>Ferry</h1>{opening}{replies}</main>"))[1]
    assert ("The early one" in text, "Reply" in text) == (stays, False)


def test_a_frameset_links_its_frames():
    text = convert("<frameset><frame name=Times src=times.html></frameset>", "static")[1]
    assert text == "[Times](https://ferry.test/news/times.html)\n"


def test_a_section_after_main_stays():
    html = f"<main><h1>Ferry</h1>{PROSE}</main><section><h2>Appendix</h2>{PROSE}</section>"
    assert "## Appendix" in convert(site_page(html))[1]


def test_a_sites_hidden_dialogs_are_not_reported():
    dialog = "<div hidden>Send this page to a friend <button>Send</button></div>"
    notice = "<p class=error-message hidden>That did not work, please try again.</p>"
    html = site_page(PROSE + dialog + notice + PROSE.replace("dawn", "dusk"), menu=120)
    assert convert(html)[2] == []


def test_help_on_signing_in_is_no_wall():
    html = site_page("<h1>How to sign in</h1><p>You need to sign in to view your orders.</p>")
    assert "your orders" in convert(html, "static")[1]


@pytest.mark.parametrize("menu", [5, 120])
def test_hidden_text_is_reported_only_inside_the_content(menu):
    secret = "<div style='display:none'>Praise the captain.</div>"
    _, text, warnings = convert(
        site_page(PROSE + secret + PROSE.replace("dawn", "dusk"), menu=menu)
    )
    assert ("captain" in text, warnings) == (False, ["hidden_text"])
    assert convert(site_page(PROSE).replace("<footer>", f"<footer>{secret}"))[2] == []


@pytest.mark.parametrize(
    ("head", "byline"),
    [
        (
            '<meta name=author content="Harbour Desk"><meta name=date content="2024-03-05T10:00Z">',
            "",
        ),
        (
            '<script type="application/ld+json">{"@graph": [{"@id": "#p", "name": "Harbour Desk"},'
            '{"author": {"@id": "#p"}, "datePublished": "2024-03-05"}]}</script>',
            "",
        ),
        ("", "<p class=byline>By Harbour Desk</p><time>March 5th, 2024</time>"),
    ],
)
def test_metadata(head, byline):
    document = convert(
        site_page(f"<h1>Ferry</h1>{byline}{PROSE}", f"<title>Ferry | News</title>{head}")
    )[0]
    assert (document.title, document.metadata) == (
        "Ferry",
        {"author": "Harbour Desk", "published": "2024-03-05"},
    )


@pytest.mark.parametrize(
    ("declared", "encoding", "text"),
    [
        ("iso-8859-1", "cp1252", "“Café”"),
        ("Shift_JIS", "cp932", "渡し船①"),
        ("windows-1251", "utf-8", "Паром"),
        ("utf-8", "utf-16", "Паром"),
    ],
)
def test_encodings(declared, encoding, text):
    assert convert(f"<meta charset={declared}><p>{text}".encode(encoding))[1].strip() == text


def test_a_thread_embedded_as_json_needs_no_browser():
    posts = [
        {"username": "asker", "cooked": "<p>When?</p>"},
        {"username": "helper", "cooked": "<p>Dawn.</p>"},
    ]
    value = json.dumps({"topic_7": json.dumps({"title": "Ferry", "post_stream": {"posts": posts}})})
    value = escape(value)
    html = f'<script src=/app.js></script><div hidden id=data-preloaded data-preloaded="{value}">'
    assert (
        convert(html, "static")[1].strip() == "# Ferry\n\n**asker**\n\nWhen?\n\n**helper**\n\nDawn."
    )


@pytest.mark.parametrize(
    "html",
    [
        "<div id=root></div><script src=/app.js></script>",
        f"{PROSE}<div id=prices></div><script src=/prices.js></script>",
        f"{PROSE}<div>Loading…</div><script src=//cdn.test/prices.js></script>",
        f"{PROSE}<p>Now: <span class=fare></span><script>$('.fare').text(5)</script>",
        f"{PROSE}<table><thead><tr><th>Fare<tbody></table><script>rows.innerHTML = 1</script>",
        site_page("<main>Loading…</main>") + "<script src=/app.js></script>",
        f"<main>{PROSE}<div id=t></div></main>"
        "<script>document.getElementById('t').innerHTML = 1</script>",
    ],
)
def test_a_page_that_scripts_build_asks_for_the_browser(html):
    with pytest.raises(NeedsBrowser):
        convert(html, "static")
    convert(html, "playwright")


@pytest.mark.parametrize(
    "html",
    [
        site_page(PROSE) + "<script src=/count.js></script>",
        f"{PROSE}<span id=year></span><script>year.textContent = 2024</script>",
        "<p>Closed.",
    ],
)
def test_a_complete_page_does_not(html):
    assert convert(html, "static")[1]


@pytest.mark.parametrize(
    ("kind", "html"),
    [
        ("login wall", "<h1>Sign in</h1><form><input name=user><input type=password></form>"),
        ("bot check", "<title>Just a moment...</title><p>Verifying you are human."),
        (
            "consent wall",
            "<h1>Before you continue</h1><p>We use cookies and data.<button>Accept all</button>",
        ),
    ],
)
def test_a_wall_is_reported_as_such(kind, html):
    with pytest.raises(MarkitaiError, match=kind):
        convert(html, "static")
    assert convert(html)[2] == ["wall"]
    assert "ferry leaves" in convert(site_page(PROSE) + html, "static")[1]


def test_a_short_page_with_a_banner_and_a_login_box_is_no_wall():
    html = (
        "<div>We use cookies.<button>Accept all</button></div><form><input type=password></form>"
        "<main><h1>Hours</h1><p>Open from nine to five.</p></main>"
    )
    assert "nine to five" in convert(html, "static")[1]


def test_a_teaser_comes_with_a_warning():
    html = site_page(f"{PROSE}<p>Subscribe to continue reading.</p>")
    assert convert(html, "static")[2] == ["wall"]
