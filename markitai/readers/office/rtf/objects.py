"""Pictures, embedded objects and form fields in RTF."""

from contextlib import suppress

from markitai.readers.office.art import bitmap_file
from markitai.readers.office.rtf.syntax import Group

WORDS = b"pngblip jpegblip emfblip wmetafile dibitmap fftype ffres ffdefres".split()
_UNSET = 25


def shape_properties(holder: Group) -> dict[str, Group]:
    return {pair.find(b"sn").text(): pair.find(b"sv") for pair in holder.groups(b"sp")}


def picture_file(picture: Group) -> bytes:
    data = b"".join(node for node in picture if type(node) is bytes)
    with suppress(ValueError):
        data = data or bytes.fromhex("".join(picture.own_text().split()))
    return bitmap_file(data) if b"dibitmap" in picture.controls() else data


def form_value(form: Group) -> str:
    """The state of a check box or the choice of a drop-down list."""
    settings = next(form.groups(), form) if len(form) == 2 else form
    controls = settings.controls()
    choice = controls.get(b"ffres")
    if choice is None or choice == _UNSET:
        choice = controls.get(b"ffdefres") or 0
    if controls.get(b"fftype") == 1:
        return "☒" if choice else "☐"
    return "".join([entry.own_text() for entry in settings.groups(b"ffl")][choice : choice + 1])


def object_data(holder: Group) -> bytes:
    digits = b"".join(node for node in holder.find(b"objdata") if type(node) is bytes)
    with suppress(ValueError):
        return bytes.fromhex(b"".join(digits.split()).decode())
    return b""
