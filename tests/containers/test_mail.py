import re
import struct
from email.message import EmailMessage

import pytest
from hypothesis import given
from hypothesis import strategies as st

from markitai.context import Context
from markitai.options import Options
from markitai.readers.mail.eml import header_text
from markitai.readers.mail.rtf_body import decompress
from tests.containers.builders import compound, png

HEAD = "# Tides\n\n**From:** office@example.org\n\n"
TABLE = "| Port | High |\n| --- | --- |\n| North | 6 |"
CSV = b"Port,High\nNorth,6\n"


def mail(text="Plain"):
    message = EmailMessage()
    message["Subject"], message["From"] = "Tides", "office@example.org"
    message.set_content(text)
    return message


def attach(message, name, data):
    message.add_attachment(data, "application", "octet-stream", filename=name)
    return message


def unlinked(markdown):
    return re.sub(r"\.markitai/assets/\w+", "asset", markdown.strip())


def test_the_html_body_is_preferred_and_shows_its_pictures(convert):
    message = mail()
    html = '<p><b>Rich</b><span style="display:none">unseen</span></p><img src="cid:a%40b">'
    message.add_alternative(html, subtype="html")
    message.get_payload()[1].add_related(png(), "image", "png", cid="<a@b>", filename="logo.png")
    result = convert("a.eml", bytes(message))
    assert unlinked(result.markdown) == (
        f"{HEAD}**Rich**\n\n![](asset.png)\n\n## Attachments\n\n[logo.png](asset.png)"
    )
    assert [path.read_bytes() for path in result.assets] == [png()]


def test_an_empty_html_body_gives_way_to_the_plain_one(body):
    message = mail()
    message.add_alternative("<p> </p>", subtype="html")
    assert body("a.eml", bytes(message)) == f"{HEAD}Plain"


def test_attachments_are_stored_and_converted(convert):
    result = convert("a.eml", bytes(attach(mail(), "../tides.csv", CSV)))
    assert unlinked(result.markdown) == (
        f"{HEAD}Plain\n\n## Attachments\n\n### [tides.csv](asset.csv)\n\n{TABLE}"
    )
    assert [path.read_bytes() for path in result.assets] == [CSV]


def test_a_bad_attachment_is_kept_and_a_secret_one_is_not(convert):
    message = attach(attach(mail(), "cut.docx", b"PK\3\4cut"), ".env", b"KEY=hush")
    result = convert("a.eml", bytes(message))
    assert [notice.code for notice in result.notices] == ["member_failed", "secret_skipped"]
    assert [path.read_bytes() for path in result.assets] == [b"PK\3\4cut"]
    assert "hush" not in result.markdown


def test_forwarded_mail_is_read_down_to_the_limit(convert):
    message = mail("level 4")
    for level in (3, 2, 1, 0):
        message, inner = mail(f"level {level}"), message
        message.add_attachment(inner)
    result = convert("a.eml", bytes(message))
    assert re.findall(r"level (\d)", result.markdown) == ["0", "1", "2", "3"]
    assert "max_archive_depth" in result.warnings[0]


@pytest.mark.parametrize(
    ("headers", "content", "expected"),
    [
        (
            b"text/plain; format=flowed",
            b"one \ntwo\n\n> a \n> b\n>> c",
            "one two\n\n> a b\n>\n> > c",
        ),
        (b"text/plain; charset=koi8-r", "да".encode("koi8-r"), "да"),
        (b"text/plain; charset=us-ascii", "crêpe".encode(), "crêpe"),
        (b"text/plain; charset=nonsense", "crêpe".encode(), "crêpe"),
        (b"text/plain\nContent-Transfer-Encoding: BASE64 ", b"dGlkZQ==", "tide"),
        (b"text/plain", b"Bring:\n- rope\n- oars", "Bring:\n\n- rope\n- oars"),
        (b"multipart/mixed; boundary=absent", b"tide", "tide"),
    ],
)
def test_plain_bodies(body, headers, content, expected):
    assert body("a.eml", b"Content-Type: %b\n\n%b" % (headers, content)) == expected


@given(st.lists(st.text(st.characters(categories=["L", "N"]), min_size=1), min_size=1, max_size=9))
def test_any_subject_survives_encoding(words):
    from email.header import Header

    encoded = Header(" ".join(words), "utf-8").encode()
    assert header_text(encoded, None, Context(Options(), None, None)) == " ".join(words)


def uncompressed(rtf):
    return struct.pack("<II4sI", len(rtf) + 12, len(rtf), b"MELA", 0) + rtf


def test_compressed_rtf_copies_from_the_preset_and_from_its_own_output():
    packed = b"\x05" + struct.pack(">H", 0 << 4 | 4) + b"a" + struct.pack(">H", 213 << 4 | 3)
    assert decompress(struct.pack("<II4sI", 0, 12, b"LZFu", 0) + packed) == rb"{\rtf1aaaaaa"


def item(texts, header=8, numbers=None, **streams):
    table = b"".join(struct.pack("<HH4xQ", 3, *entry) for entry in (numbers or {}).items())
    return {
        "__properties_version1.0": bytes(header) + table,
        **{f"__substg1.0_{tag:04X}001F": text.encode("utf-16-le") for tag, text in texts.items()},
        **{f"__substg1.0_{name[1:]}": value for name, value in streams.items()},
    }


def test_an_outlook_message(body):
    rtf = rb"{\rtf1\fromhtml1{\*\htmltag <b>}\htmlrtf x\htmlrtf0 caf\'e9{\*\htmltag </b>}}"
    sender = {0x37: "Tides", 0x0C1A: "Office", 0x0C1F: "/O=X/CN=Y", 0x1000: "Plain"}
    message = item(sender, 32, _10090102=uncompressed(rtf)) | {
        "__recip_version1.0_#0": item({0x39FE: "pilot@example.org"}, numbers={0x0C15: 2}),
        "__attach_version1.0_#0": item({0x3707: "tides.csv"}, _37010102=CSV),
        "__attach_version1.0_#1": item({0x3001: "Re"}, _3701000D=item({0x1000: "Inner"}, 24)),
    }
    assert re.sub(" +\n", "\n", unlinked(body("a.msg", compound(message)))) == (
        "# Tides\n\n**From:** Office\n**Cc:** pilot@example.org\n\n**café**\n\n## Attachments\n\n"
        f"### [tides.csv](asset.csv)\n\n{TABLE}\n\n### Re\n\nInner"
    )


def test_an_old_outlook_message_is_in_the_code_page_of_its_locale(body):
    message = item({}, 32, {0x3FF1: 0x0404}, _1000001E="格式測試".encode("big5"))
    assert body("a.msg", compound(message)) == "格式測試"


def test_winmail_dat_is_unwrapped(body):
    def attribute(kind, data):
        return struct.pack("<BHHI", 1, kind, 6, len(data)) + data + bytes(2)

    rtf = uncompressed(rb"{\rtf1\b Rich}").ljust(32, b"\0")
    properties = struct.pack("<IIiIII", 2, 0x0E070003, 1, 0x10090102, 1, len(rtf)) + rtf
    parts = {0x9003: properties, 0x9002: b"", 0x8010: b"tides.csv\0", 0x800F: CSV}
    wrapped = b"\x78\x9f\x3e\x22\0\0" + b"".join(attribute(*part) for part in parts.items())
    message = mail("Rich")
    message.add_attachment(wrapped, "application", "ms-tnef", filename="winmail.dat")
    assert unlinked(body("a.eml", bytes(message))) == (
        f"{HEAD}**Rich**\n\n## Attachments\n\n### [tides.csv](asset.csv)\n\n{TABLE}"
    )


def test_a_saved_web_page_is_only_its_content(body):
    page = EmailMessage()
    page["From"] = "<Saved by a browser>"
    page.set_content('<p>Tides</p><img src="files/a.png">', subtype="html")
    page.add_related("p {}", subtype="css")
    page.add_related(png(), "image", "png", headers=["Content-Location: file:///C:/files/a.png"])
    assert unlinked(body("a.mhtml", bytes(page))) == "Tides\n\n![](asset.png)"
