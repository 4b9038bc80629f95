"""Run a peer library over a folder, in the peers' environment: peers.py NAME INPUT OUTPUT."""

import sys
from pathlib import Path


def liteparse():
    from liteparse import LiteParse

    parser = LiteParse(ocr_enabled=False, output_format="markdown", quiet=True)
    return lambda path: parser.parse(str(path)).text


def anydoc():
    import anydoc

    return lambda path: anydoc.to_markdown(str(path))


def trafilatura():
    from trafilatura import extract

    return lambda path: extract(path.read_bytes(), output_format="markdown")


def rapidocr():
    from rapidocr import RapidOCR

    engine = RapidOCR()
    return lambda path: "\n".join(engine(str(path)).txts or ())


if __name__ == "__main__":
    name, inputs, output = sys.argv[1], *map(Path, sys.argv[2:])
    convert = globals()[name]()
    output.mkdir(exist_ok=True)
    for path in sorted(inputs.iterdir()) if inputs.is_dir() else [inputs]:
        try:
            (output / f"{path.name}.md").write_text(convert(path) or "", "utf-8")
        except Exception as error:  # noqa: BLE001 - a file that a peer refuses scores nothing
            print(path.name, error, file=sys.stderr)
    sys.exit(not any(output.iterdir()))
