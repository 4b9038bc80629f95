"""`markitai doctor`."""

from argparse import ArgumentParser

from markitai.cli import doctor
from markitai.cli.flags import load, new_parser


def build_parser() -> ArgumentParser:
    parser = new_parser(
        "doctor", "Check the optional parts, and say how to install what is missing."
    )
    parser.add_argument("--json", action="store_true", help="print the findings as JSON")
    parser.add_argument("--fix", action="store_true", help="download the browser and OCR models")
    parser.add_argument("--ocr-lang", metavar="LANG", help="check or fetch this recogniser")
    return parser


def main(argv: list[str]) -> int:
    parser = build_parser()
    flags = parser.parse_args(argv)
    return doctor.run(load(parser, flags).options, as_json=flags.json, fix=flags.fix)
