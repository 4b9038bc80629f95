"""Decide a source's format."""

from markitai.context import Context
from markitai.source import Source

EXTENSIONS = {
    extension: format
    for format, extensions in {
        "pdf": "pdf",
        "docx": "docx docm dotx dotm",
        "pptx": "pptx pptm ppsx ppsm potx potm",
        "xlsx": "xlsx xlsm xltx xltm",
        "doc": "doc dot",
        "ppt": "ppt pps pot",
        "xls": "xls xlt",
        "xlsb": "xlsb",
        "odt": "odt ott",
        "ods": "ods ots",
        "odp": "odp otp",
        "rtf": "rtf",
        "epub": "epub",
        "numbers": "numbers",
        "eml": "eml",
        "msg": "msg",
        "zip": "zip",
        "html": "html htm xhtml",
        "image": "png jpg jpeg gif bmp tif tiff webp avif heic heif",
        "svg": "svg",
        "csv": "csv tsv",
        "markdown": "md markdown",
        "text": "txt",
    }.items()
    for extension in extensions.split()
}


def detect(source: Source, context: Context) -> Source:
    return source._replace(format=EXTENSIONS[source.extension])
