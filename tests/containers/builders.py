"""The smallest files of each container format."""

import io
import struct
import subprocess
import zipfile

from PIL import Image

END_OF_CHAIN, FREE = 0xFFFFFFFE, 0xFFFFFFFF


def png(colour="red"):
    output = io.BytesIO()
    Image.new("RGB", (100, 80), colour).save(output, "png")
    return output.getvalue()


def zipped(members):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return output.getvalue()


def save_as(libreoffice, path, extension):
    profile = f"-env:UserInstallation={(path.parent / 'profile').as_uri()}"
    command = [libreoffice, profile, "--headless", "--convert-to", extension, path.name]
    subprocess.run(command, cwd=path.parent, check=True, capture_output=True)
    return path.with_suffix(f".{extension}")


def compound(tree):
    """An OLE file of up to 64 KB from nested dictionaries of streams."""
    entries, small, small_table = [], bytearray(), []
    table, sectors = [0xFFFFFFFD], bytearray()

    def store(data):
        start = len(table)
        sectors.extend(data + bytes(-len(data) % 512))
        table.extend([*range(start + 1, len(sectors) // 512 + 1), END_OF_CHAIN])
        return start

    def add(name, value):
        entry = {"name": name, "next": FREE, "child": FREE, "start": END_OF_CHAIN, "size": 0}
        entries.append(entry)
        index = len(entries) - 1
        entry["kind"] = 1 if isinstance(value, dict) else 2
        if isinstance(value, dict):
            for key, inner in value.items():
                added = add(key, inner)
                entries[added]["next"], entry["child"] = entry["child"], added
        elif len(value) >= 4096:
            entry["start"], entry["size"] = store(value), len(value)
        elif value:
            entry["start"], entry["size"] = len(small_table), len(value)
            small.extend(value + bytes(-len(value) % 64))
            small_table.extend([*range(len(small_table) + 1, len(small) // 64), END_OF_CHAIN])
        return index

    add("Root Entry", tree)
    entries[0] |= {"kind": 5, "start": store(bytes(small)), "size": len(small)}
    small_start = store(struct.pack(f"<{len(small_table)}I", *small_table))
    layout = struct.Struct("<64sHBBIII36xIQ")
    directory = store(
        b"".join(
            layout.pack(
                *(e["name"].encode("utf-16-le"), 2 * len(e["name"]) + 2, e["kind"], 1),
                *(FREE, e["next"], e["child"], e["start"], e["size"]),
            )
            for e in entries
        )
    )
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H10x9I",
        *(62, 3, 0xFFFE, 9, 6, 1, directory, 0, 4096),
        *(small_start, directory - small_start, END_OF_CHAIN, 0, 0),
    )
    allocation = struct.pack(f"<{len(table)}I", *table)
    return header.ljust(512, b"\xff") + allocation.ljust(512, b"\xff") + sectors


def epub(chapters, others=None, manifest=""):
    """`chapters` maps each address in the spine to a part's name and its content."""
    items = "".join(f'<item id="c{n}" href="{href}"/>' for n, href in enumerate(chapters))
    spine = "".join(f'<itemref idref="c{n}"/>' for n in range(len(chapters)))
    package = (
        '<package xmlns:dc="http://purl.org/dc/elements/1.1/"><metadata>'
        "<dc:title>Tides</dc:title><dc:creator>Harbour office</dc:creator></metadata>"
        f"<manifest>{items}{manifest}</manifest><spine>{spine}</spine></package>"
    )
    parts = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfile full-path="pkg/book.opf"/></container>',
        "pkg/book.opf": package,
    }
    return zipped(parts | dict(reversed(chapters.values())) | (others or {}))
