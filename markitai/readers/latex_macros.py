"""Expand the macros that a LaTeX document defines, so that its maths stands on its own."""

import re
from collections.abc import Container
from typing import NamedTuple

_TOKEN = re.compile(r"\\verb\*?([^A-Za-z\s]).*?\1|%.*|\\(?:[A-Za-z@]+|.)")
_BRACE = re.compile(r"\\.|%.*|[{}]")
_DEFINERS = {
    "newcommand", "renewcommand", "providecommand", "DeclareRobustCommand", "DeclareMathOperator",
    "def", "gdef",
}  # fmt: skip
_SIGNATURE = re.compile(
    r"\*?\s*\{?\s*\\(?P<name>[A-Za-z@]+)\s*\}?\s*"
    r"(?:\[(?P<count>\d)\]\s*(?:\[(?P<default>[^\[\]]*)\])?|(?P<parameters>(?:#\d)+))?\s*(?=\{)"
)
_OPTIONAL = re.compile(r"\[([^\[\]]*)\]")
_ARGUMENT_START = re.compile(r"\s*(\\[A-Za-z]+|\\.|[^}]|)")
_PARAMETER = re.compile(r"(\\[A-Za-z]+)?#([1-9])")
_PROGRAMMING = re.compile(r"@|\\(?:if(?!f\b)|expandafter|csname|let\b|futurelet)")
_GROWTH, _ALLOWANCE = 20, 200_000  # a factor and characters, far above real use


class _Macro(NamedTuple):
    body: str
    arity: int
    default: str | None  # of the first argument, which is then optional


class Expander:
    """Raises RecursionError if macros multiply the text. `reserved` names are never redefined."""

    def __init__(self, size: int, reserved: Container[str]) -> None:
        self._macros: dict[str, _Macro] = {}
        self._reserved = reserved
        self._characters_left = _ALLOWANCE + _GROWTH * size

    def expand(self, text: str, active: tuple[str, ...] = ()) -> str:
        self._characters_left -= len(text) + 1
        if self._characters_left < 0:
            raise RecursionError
        parts: list[str] = []
        position = 0
        while token := _TOKEN.search(text, position):
            parts.append(text[position : token.start()])
            position = token.end()
            name = token[0][1:] if token[0][0] == "\\" else ""
            if name in _DEFINERS and (signature := _SIGNATURE.match(text, position)):
                body, position = _argument(text, signature.end())
                self._define(name, signature, body)
            elif name in self._macros and name not in active:
                body, position = self._call(self._macros[name], text, position, active)
                parts.append(self.expand(body, (*active, name)))
            else:
                parts.append(token[0])
        return "".join(parts) + text[position:]

    def _define(self, definer: str, signature: re.Match[str], body: str) -> None:
        if signature["name"] in self._reserved or _PROGRAMMING.search(body):
            return  # like any unknown macro, it will print its arguments
        if definer == "DeclareMathOperator":
            body = rf"\operatorname{{{body}}}"
        arity = int(signature["count"] or (signature["parameters"] or "").count("#"))
        self._macros[signature["name"]] = _Macro(body, arity, signature["default"])

    def _call(
        self, macro: _Macro, text: str, position: int, active: tuple[str, ...]
    ) -> tuple[str, int]:
        arguments: list[str] = []
        if macro.default is not None:
            given = _OPTIONAL.match(text, position)
            arguments.append(given[1] if given else macro.default)
            position = given.end() if given else position
        while len(arguments) < macro.arity:
            argument, position = _argument(text, position)
            arguments.append(argument)
        values = {str(n): self.expand(value, active) for n, value in enumerate(arguments, 1)}
        # The space keeps a macro's name apart from letters that follow it.
        body = _PARAMETER.sub(
            lambda use: (f"{use[1]} " if use[1] else "") + values.get(use[2], ""), macro.body
        )
        return body, position


def _argument(text: str, position: int) -> tuple[str, int]:
    """A group's content or a single token, and where it ends."""
    first = _ARGUMENT_START.match(text, position)
    assert first  # the pattern also matches nothing
    if first[1] != "{":
        return first[1], first.end()
    depth = 1
    for brace in _BRACE.finditer(text, first.end()):
        depth += (brace[0] == "{") - (brace[0] == "}")
        if not depth:
            return text[first.end() : brace.start()], brace.end()
    return "", first.end()
