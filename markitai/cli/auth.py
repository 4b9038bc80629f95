"""`markitai auth login` and `markitai auth status`."""

import os
import sys
from argparse import ArgumentParser
from importlib import import_module

from markitai.cli.flags import load, new_parser
from markitai.errors import MarkitaiError
from markitai.options import Options
from markitai.passes.llm.gateway import load_litellm
from markitai.passes.llm.models import DEFAULT_MODELS, detected_providers, resolve_models
from markitai.passes.llm.subscriptions import SUBSCRIPTIONS, is_signed_in, login_file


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
    options = load(parser, flags).options
    name = flags.provider.lower() if flags.provider else None
    name = {alias: short for short, alias in SUBSCRIPTIONS.items()}.get(name or "", name)
    if name not in SUBSCRIPTIONS and (name or flags.action == "login"):
        print(f"Name a subscription: {' or '.join(SUBSCRIPTIONS)}.", file=sys.stderr)
        print("Other providers take an API key, such as ANTHROPIC_API_KEY.", file=sys.stderr)
        return 2
    if flags.action == "login":
        assert name
        return _login(name)
    return _status(options, name)


def _login(name: str) -> int:
    provider = SUBSCRIPTIONS[name]
    load_litellm()
    authenticator = import_module(f"litellm.llms.{provider}.authenticator").Authenticator
    mask = os.umask(0o077)  # litellm would leave the token readable by everyone
    try:
        authenticator().get_access_token()  # prints the address to visit and the code
    except Exception as error:  # noqa: BLE001 (each provider has errors of its own)
        print(f"Could not sign in to {name}: {error}", file=sys.stderr)
        return 1
    finally:
        os.umask(mask)
    if not is_signed_in(provider):
        print(f"Could not save the login in {login_file(provider)}.", file=sys.stderr)
        return 1
    print(f"Signed in to {name}. To sign out, delete {login_file(provider)}.")
    return 0


def _status(options: Options, only: str | None) -> int:
    """Looks at files and variables only: nothing is sent, and no secret is shown."""
    for name in [only] if only else SUBSCRIPTIONS:
        provider = SUBSCRIPTIONS[name]
        if is_signed_in(provider):
            print(f"{name}: signed in ({login_file(provider)})")
        else:
            print(f"{name}: not signed in; run `markitai auth login {name}`")
    if only:
        return 0 if is_signed_in(SUBSCRIPTIONS[only]) else 1
    ready = detected_providers(options)
    for provider in DEFAULT_MODELS:
        if provider not in SUBSCRIPTIONS.values():
            state = "is set" if provider in ready else "is not set"
            print(f"{provider}: {provider.upper()}_API_KEY {state}")
    try:
        print(f"\n--llm would use: {', '.join(each.model for each in resolve_models(options))}")
    except MarkitaiError as error:
        print(f"\n{error.message}")
    return 0
