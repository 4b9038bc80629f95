import hashlib
import io
import zlib
from base64 import b64encode

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from msoffcrypto.format.ooxml import OOXMLFile

from tests.containers import samples
from tests.containers.builders import zipped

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
