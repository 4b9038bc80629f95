"""Pages that stand in front of the content."""

import re

from markitai.errors import MarkitaiError
from markitai.readers.html.dom import Node

SHORT_PAGE = 1200  # characters of content; a longer page is more than a wall
ALMOST_EMPTY = 200
_BOT_CHECK = re.compile(
    r"just a moment\W*$|checking (?:your browser|if the site connection)|are you a (?:robot|human)"
    r"|(?:verify|confirm|prove)\w* (?:that )?you(?: a|.)re (?:a )?(?:human|not a (?:ro)?bot)"
    r"|unusual traffic|complete the (?:security check|captcha)|pardon our interruption"
    r"|enable javascript and cookies to continue|press (?:&|and) hold to|attention required!",
    re.I | re.M,
)
_LOGIN = re.compile(
    r"(?:log|sign) ?in (?:is required|required|to (?:continue|read|view|see|access))"
    r"|(?:must|need to) (?:be (?:logged|signed)|log|sign) ?in to (?!comment|post|reply|leave)"
    r"|subscribe to (?:continue|read)",
    re.I,
)
_HELP = re.compile(r"^\s*(?:how|why|what|when|can)\b|\bhelp\b|\bfaq\b", re.I | re.M)
_READ_ON = re.compile(
    r"(?:subscribe|(?:log|sign) ?(?:in|up)|register) to (?:(?:continue|keep) reading|read the)",
    re.I,
)
_CONSENT = re.compile(
    r"before you continue|we (?:value|care about|respect) your privacy|your privacy choices"
    r"|(?:accept|reject) (?:all|cookies)|we(?: and our \w* ?partners)? use cookies"
    r"|alle akzeptieren|tout accepter|aceptar todo",
    re.I,
)
_ABOUT_CONSENT = re.compile(r"cookie|consent|privacy|partners|personali[sz]|\bdata\b|\bads\b", re.I)
_BY_HAND = "save the page from your own browser and convert that file"


def find_wall(body: Node, title: str, texts: list[str]) -> str:
    """The kind of wall that a page is, if all of its text is one."""
    sentences = [text for text in texts if len(text) > 80]
    if sum(map(len, sentences)) > SHORT_PAGE or sum(map(len, texts)) > 4 * SHORT_PAGE:
        return ""
    if (content := body.css_first("main, article")) is not None and _is_plain_content(content):
        return ""
    text = "\n".join([title, *texts])
    if _BOT_CHECK.search(text) and len(sentences) <= 3:
        return "bot check"
    is_brief = sum(map(len, sentences)) < 300
    if is_brief and (body.css_first("input[type=password]") or _LOGIN.search(text)):
        heading = body.css_first("h1, h2")
        names_login = re.search(
            r"(?i)log.?[io]n|sign.?in|anmeld|connex|登录|password",
            f"{title} {heading.text() if heading else ''}",
        )
        has_form = body.css_first("form, input, button")
        explains = not has_form and _HELP.search(f"{title}\n{heading.text() if heading else ''}")
        is_bare = sum(map(len, texts)) < ALMOST_EMPTY
        if (names_login or _LOGIN.search(text) or is_bare) and not explains:
            return "login wall"
    others = sum(len(t) for t in texts if len(t) > 25 and not _ABOUT_CONSENT.search(t))
    is_consent = _CONSENT.search(text) and others < 100 and body.css_first("button, form")
    return "consent wall" if is_consent and not body.css_first("article, table, pre") else ""


def _is_plain_content(content: Node) -> bool:
    """Short pages have cookie banners and login boxes too, but beside their content."""
    text = content.text(separator=" ", strip=True)
    has_cue = any(cue.search(text) for cue in (_BOT_CHECK, _LOGIN, _CONSENT))
    return len(text) > 20 and not has_cue and not content.css_first("input[type=password]")


def is_teaser(texts: list[str], prose_length: int) -> bool:
    """Whether a page shows the start of its text and asks for a login to read on."""
    lines = (text for text in texts if len(text) < 160)
    return prose_length < 3 * SHORT_PAGE and any(map(_READ_ON.search, lines))


def wall_error(kind: str, url: str) -> MarkitaiError:
    hint = f"Configure your session in fetch.playwright.cookies, or {_BY_HAND}."
    if kind == "bot check":
        hint = f"{_BY_HAND.capitalize()}."
    return MarkitaiError("AUTH_FAILED", f"{url} shows a {kind} instead of its content.", hint)
