"""A password-protected OpenDocument package, decrypted in memory."""

import hashlib
import io
import zipfile
import zlib
from base64 import b64decode

from markitai.context import Context
from markitai.errors import MarkitaiError
from markitai.readers.encrypted import password_required
from markitai.readers.office.odf.names import MANIFEST, count
from markitai.readers.ooxml.package import Element, Package
from markitai.source import Source

_MANIFEST = "META-INF/manifest.xml"
_WHOLE_PACKAGE = "encrypted-package"  # since LibreOffice 24.8
_MOST_ROUNDS, _MOST_PASSES, _MOST_KIB = 2_000_000, 16, 1 << 20


def is_encrypted(package: Package) -> bool:
    return b"encryption-data" in (package.optional(_MANIFEST) or b"")


def decrypt(package: Package, context: Context) -> Source:
    source, password = package.source, context.options.password
    if not password:
        raise password_required(source.name, context)
    locks = {
        entry.get(MANIFEST + "full-path"): entry
        for entry in package.xml(_MANIFEST)
        if entry.find(MANIFEST + "encryption-data") is not None
    }
    room = context.options.limits.max_unpacked_bytes // 16
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as plain:
        for name in package.names():
            context.tick()
            data = package.read(name)
            if name in locks:
                data = _unlock(data, locks[name], password, max(room - output.tell(), 1), source)
                if not data and count(locks[name].get(MANIFEST + "size")):
                    raise password_required(source.name, context)
            if name == _WHOLE_PACKAGE:
                return source._replace(path=None, data=data)
            plain.writestr(name, data)
    return source._replace(path=None, data=output.getvalue())


def _unlock(data: bytes, entry: Element, password: str, most: int, source: Source) -> bytes:
    """Empty if the password is wrong. ODF 1.3 part 2, section 3.4."""
    from cryptography.exceptions import InvalidTag
    from cryptography.hazmat.decrepit.ciphers.algorithms import Blowfish
    from cryptography.hazmat.decrepit.ciphers.modes import CFB
    from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    settings = {
        str(key).rpartition("}")[2]: str(value)
        for element in entry.iter()
        for key, value in element.items()
    }
    method = settings.get("algorithm-name", "").lower()
    if "salt" not in settings or not method.endswith(("-cbc", "-gcm", "cfb", "blowfish")):
        raise MarkitaiError(
            "UNSUPPORTED_FORMAT",
            f"Unsupported encryption: {source.name} is not locked with a password alone.",
            "Open it in the program that made it and save a copy without encryption.",
        )
    vector, key = b64decode(settings.get("initialisation-vector", "")), _key(password, settings)
    try:
        if method.endswith("-gcm"):
            packed = AESGCM(key).decrypt(vector, data.removeprefix(vector), None)
        elif method.endswith("-cbc"):
            packed = Cipher(algorithms.AES(key), modes.CBC(vector)).decryptor().update(data)
        else:
            packed = Cipher(Blowfish(key), CFB(vector)).decryptor().update(data)
        inflater = zlib.decompressobj(-zlib.MAX_WBITS)
        plain = inflater.decompress(packed, most)
    except InvalidTag, zlib.error:
        return b""
    return plain if len(plain) == count(settings.get("size"), len(plain)) else b""


def _key(password: str, settings: dict[str, str]) -> bytes:
    digest = "sha256" if "256" in settings.get("start-key-generation-name", "") else "sha1"
    start, salt = hashlib.new(digest, password.encode()).digest(), b64decode(settings["salt"])
    size = min(count(settings.get("key-size"), 16), 64)  # that of the derivation, which comes last
    if "argon2-memory" not in settings:
        rounds = min(count(settings.get("iteration-count")), _MOST_ROUNDS)
        return hashlib.pbkdf2_hmac("sha1", start, salt, rounds, size)
    from cryptography.hazmat.primitives.kdf.argon2 import Argon2id

    return Argon2id(
        salt=salt,
        length=size,
        iterations=min(count(settings.get("argon2-iterations")), _MOST_PASSES),
        lanes=min(count(settings.get("argon2-lanes")), _MOST_PASSES),
        memory_cost=min(count(settings["argon2-memory"]), _MOST_KIB),
    ).derive(start)
