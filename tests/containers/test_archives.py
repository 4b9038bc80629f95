import struct

import pytest

from tests.containers.builders import png, zipped

KEY = "-----BEGIN OPENSSH PRIVATE KEY-----\nhushhushhush\n"


def test_members_are_sections_in_natural_order(body):
    members = {"b10.md": "# Late", "b2.txt": "Early", "__MACOSX/._b2.txt": "x", "empty/": ""}
    assert body("a.zip", zipped(members)) == "## b2.txt\n\nEarly\n\n## b10.md\n\n### Late"


def test_notes_of_different_members_stay_apart(body):
    members = {f"{word}.rtf": rf"{{\rtf1 a{{\footnote {word}}}}}" for word in ("one", "two")}
    assert body("a.zip", zipped(members)) == (
        "## one.rtf\n\na[^1-1]\n\n[^1-1]: one\n\n## two.rtf\n\na[^2-1]\n\n[^2-1]: two"
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [
        *((name, "hush") for name in (".env", "app/.ENV.local", "prod.env", "a.pem", "id_rsa")),
        ("notes.txt", KEY),
        ("account.json", '{"private_key": "-----BEGIN PRIVATE KEY-----\\nhushhushhush"}'),
    ],
)
def test_secrets_are_never_converted(convert, name, content):
    result = convert("a.zip", zipped({name: content, "inner.zip": zipped({name: content})}))
    assert "hush" not in result.markdown
    assert {notice.code for notice in result.notices} == {"secret_skipped"}


def test_a_bad_member_costs_only_itself(convert):
    members = {"a.docx": b"PK\3\4", "b.bin": bytes(range(32)) * 9, "c.png": png(), "d.txt": "Kept"}
    result = convert("a.zip", zipped(members))
    assert result.markdown.rstrip().endswith("Kept")
    assert len(result.assets) == 1
    assert [notice.code for notice in result.notices] == ["member_failed", "member_skipped"]


def test_pages_of_members_are_neither_picked_nor_counted(convert, saved_as):
    result = convert("a.zip", zipped(dict([saved_as("odp")])), pages="1")
    assert "### Slide 2" in result.markdown
    assert result.pages == []
    assert result.notices[0].places == ("sample.odp: slide 1",)


def test_deep_nesting_is_refused(failure):
    data = zipped({"a.txt": "deep"})
    for _ in range(10):
        data = zipped({"a.zip": data})
    assert "max_archive_depth" in failure("a.zip", data).message


@pytest.mark.parametrize("declared", [0xFFFF_FFF0, 200 << 20])
def test_a_bomb_is_refused_by_its_declared_size(failure, declared):
    data = bytearray(zipped({"a.txt": "x"}))
    struct.pack_into("<I", data, data.index(b"PK\1\2") + 24, declared)
    assert failure("a.zip", bytes(data)).code == "LIMIT_EXCEEDED"


def test_the_unpack_limit_counts_all_levels(failure):
    inner = zipped({"a.txt": "x" * 3000})
    archive = zipped({"good.txt": "fine", "one.zip": inner, "two.zip": inner})
    error = failure("a.zip", archive, {"limits": {"max_unpacked_bytes": 5000}})
    assert "max_unpacked_bytes" in error.message


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Übersicht", "cp437"),
        ("café", "utf-8"),
        ("会議の議事録と資料", "cp932"),
        ("Отчет за квартал", "cp866"),
    ],
)
def test_names_in_the_packing_computers_encoding(body, name, encoding):
    stored = name.encode(encoding)
    data = zipped({"X" * len(stored) + ".txt": "a"}).replace(b"X" * len(stored), stored)
    assert body("a.zip", data) == f"## {name}.txt\n\na"
