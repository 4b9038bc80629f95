"""Office files that need a password to open."""

import io

from markitai import readers
from markitai.context import Context
from markitai.document import Document
from markitai.errors import MarkitaiError
from markitai.source import Source

# Excel encrypts with this when a workbook is only protected against changes, and PowerPoint with
# the other: [MS-OFFCRYPTO] 2.4.2.2 and 2.4.2.3.
_DEFAULT_PASSWORDS = ("VelvetSweatshop", "/01Hannes Ruescher/01")


def read(source: Source, context: Context) -> Document:
    document = readers.read(decrypt(source, context)._replace(format=""), context)
    document.confidential = True
    return document


def password_required(name: str, context: Context) -> MarkitaiError:
    given = context.options.password
    cause = "the password does not open it" if given else "it needs a password"
    hint = "Check it, and pass `password: ...` again." if given else "Pass `password: ...`."
    return MarkitaiError("PASSWORD_REQUIRED", f"{name} is encrypted, and {cause}.", hint)


def decrypt(source: Source, context: Context) -> Source:
    """The plain file, in memory only."""
    from msoffcrypto import OfficeFile
    from msoffcrypto.exceptions import InvalidKeyError

    data = source.read()
    for password in filter(None, (context.options.password, *_DEFAULT_PASSWORDS)):
        plain = io.BytesIO()
        try:
            office = OfficeFile(io.BytesIO(data))
            verify = {"verify_password": True} if office.format == "ooxml" else {}
            office.load_key(password=password, **verify)
            office.decrypt(plain)
        except InvalidKeyError:
            continue
        except Exception as error:  # the library has no common error for what it cannot parse
            raise MarkitaiError(
                "DAMAGED",
                f"{source.name} is encrypted, and is damaged or uses an unsupported scheme.",
                "Open it in the program that made it and save a copy without a password.",
            ) from error
        return source._replace(path=None, data=plain.getvalue())
    raise password_required(source.name, context)
