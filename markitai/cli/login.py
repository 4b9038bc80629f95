"""`markitai auth`."""

from argparse import ArgumentParser

from markitai.cli import auth
from markitai.cli.flags import load, new_parser


def build_parser() -> ArgumentParser:
    parser = new_parser(
        "auth", "Sign in to a ChatGPT or Copilot subscription, or see what is set up."
    )
    parser.add_argument("action", choices=("login", "status"))
    parser.add_argument("provider", nargs="?", help="chatgpt or copilot")
    return parser


def main(argv: list[str]) -> int:
    parser = build_parser()
    flags = parser.parse_args(argv)
    return auth.run(load(parser, flags).options, flags.action, flags.provider)
