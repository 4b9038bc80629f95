import hashlib
import io
import struct
import zlib
from base64 import b64encode

import pytest
from cryptography.hazmat.decrepit.ciphers.algorithms import ARC4
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from msoffcrypto.format.ooxml import OOXMLFile

from markitai.readers.office import art
from markitai.readers.office.compound import Storage, u32
from markitai.source import Source
from tests.containers import samples
from tests.containers.builders import compound, zipped

TYPES = "http://schemas.openxmlformats.org/package/2006/content-types"
WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def locked_docx(password):
    text = f'<document xmlns="{WORD}"><body><p><r><t>Tides</t></r></p></body></document>'
    # The library writes a package of less than 4,096 bytes wrongly.
    parts = {"[Content_Types].xml": f'<Types xmlns="{TYPES}"/>', "word/document.xml": text}
    parts["padding"] = hashlib.shake_128().digest(5000)
    output = io.BytesIO()
    OOXMLFile(io.BytesIO(zipped(parts))).encrypt(password, output)
    return "a.docx", output.getvalue()


def locked_odt(password):
    content = samples.flat("text", "", "<text:p>Tides</text:p>").encode()
    salt, packed = bytes(16), zlib.compress(content, wbits=-15)
    key = hashlib.pbkdf2_hmac("sha1", hashlib.sha256(password.encode()).digest(), salt, 9, 32)
    cipher = Cipher(algorithms.AES(key), modes.CBC(salt)).encryptor()
    manifest = f"""<m:manifest xmlns:m="urn:oasis:names:tc:opendocument:xmlns:manifest:1.0">
<m:file-entry m:full-path="content.xml" m:size="{len(content)}"><m:encryption-data>
<m:algorithm m:algorithm-name="http://www.w3.org/2001/04/xmlenc#aes256-cbc"
 m:initialisation-vector="{b64encode(salt).decode()}"/>
<m:start-key-generation m:start-key-generation-name="http://www.w3.org/2000/09/xmldsig#sha256"/>
<m:key-derivation m:key-size="32" m:iteration-count="9" m:salt="{b64encode(salt).decode()}"/>
</m:encryption-data></m:file-entry></m:manifest>"""
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.text",
        "META-INF/manifest.xml": manifest,
        "content.xml": cipher.update(packed + bytes(-len(packed) % 16)),
    }
    return "a.odt", zipped(parts)


def locked_ppt(plain, password):
    """As [MS-PPT] 2.3.7 has it: each object under a key of its own, then the session's record."""
    salt, verifier = bytes(16), b"v" * 16
    seed = hashlib.sha1(salt + password.encode("utf-16-le")).digest()

    def encrypt(data, number):
        key = hashlib.sha1(seed + struct.pack("<I", number)).digest()[:16]
        return Cipher(ARC4(key), None).encryptor().update(data)

    def record(kind, data):
        return struct.pack("<HHI", 0xF * (kind == 0x2F14), kind, len(data)) + data

    root = Storage.open(Source("", data=plain))
    old, user = root.stream("PowerPoint Document"), root.stream("Current User")
    edit = art.record_at(old, u32(user, 16)).data
    listed = art.record_at(old, u32(edit, 12)).data[4:]
    stream, offsets = b"", []
    for number, (offset,) in enumerate(struct.iter_unpack("<I", listed), 1):
        offsets.append(len(stream))
        stream += encrypt(old[offset : art.record_at(old, offset).end], number)
    offsets.append(len(stream))
    header = struct.pack("<8I", 4, 0, 0x6801, 0x8004, 128, 1, 0, 0) + bytes(2)
    check = encrypt(verifier + hashlib.sha1(verifier).digest(), 0)
    session = struct.pack("<HHII", 2, 2, 4, len(header)) + header
    stream += record(0x2F14, session + struct.pack("<I16s16sI20s", 16, salt, check, 20, check[16:]))
    directory, count = len(stream), len(offsets)
    stream += record(0x1772, struct.pack(f"<{count + 1}I", count << 20 | 1, *offsets))
    user = user[:12] + struct.pack("<II", 0xF3D1C4DF, len(stream)) + user[20:]
    edit = edit[:12] + struct.pack("<I", directory) + edit[16:28] + struct.pack("<I", count)
    streams = {"PowerPoint Document": stream + record(0x0FF5, edit), "Current User": user}
    return "a.ppt", compound(streams | {"Pictures": encrypt(root.stream("Pictures"), 0)})


def test_a_locked_ppt_gives_its_text_and_warns_of_its_pictures(convert, failure, saved_as):
    file = locked_ppt(saved_as("ppt")[1], "sésame")
    assert failure(*file).code == failure(*file, password="barley").code == "PASSWORD_REQUIRED"
    result = convert(*file, password="sésame")
    assert result.markdown.strip() == convert(*saved_as("ppt")).markdown.partition("![")[0].strip()
    assert "picture_skipped" in {notice.code for notice in result.notices}


@pytest.mark.parametrize("locked", [locked_docx, locked_odt])
def test_only_the_password_opens_it(convert, failure, locked):
    file = locked("sésame")
    result = convert(*file, password="sésame")
    assert (result.markdown.strip(), result.confidential) == ("Tides", True)
    missing, wrong = failure(*file), failure(*file, password="barley")
    assert missing.code == wrong.code == "PASSWORD_REQUIRED"
    assert missing.message != wrong.message
    assert "barley" not in str(wrong)


def test_the_default_password_is_not_asked_for(body):
    assert body(*locked_docx("VelvetSweatshop")) == "Tides"


def test_an_archive_with_a_decrypted_member_is_confidential(convert):
    result = convert("a.zip", zipped(dict([locked_odt("sésame")])), password="sésame")
    assert (result.markdown.strip(), result.confidential) == ("## a.odt\n\nTides", True)
