"""What a tool is, and how its arguments are checked.

Schemas are written out, not derived from signatures: clients reject nullable types, and every
character of them is spent from the agent's context.
"""

import json
from collections.abc import Awaitable, Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from markitai.errors import MarkitaiError, nearest

if TYPE_CHECKING:
    from markitai.runtime.pool import Progress
    from markitai.server.service import Service

Schema = dict[str, Any]

_PYTHON_TYPES = {
    "string": (str,),
    "boolean": (bool,),
    "integer": (int,),
    "number": (int, float),
    "array": (list,),
    "object": (dict,),
}
_ERROR_FIELDS = {"code": "string", "error": "string", "hint": "string", "diagnostics": "object"}


class Call(NamedTuple):
    service: Service
    arguments: dict[str, Any]  # checked, and without nulls
    progress: Progress
    images: list[bytes]  # JPEGs that the handler adds to its reply


class Tool(NamedTuple):
    name: str
    title: str
    description: str
    handler: Callable[[Call], Awaitable[dict[str, Any]]]
    arguments: Mapping[str, Schema]
    required: tuple[str, ...]
    output: Mapping[str, str]  # field -> JSON type, with "?" after it if it may be null
    read_only: bool = False
    open_world: bool = False
    stdio_only: bool = False

    def input_schema(self) -> Schema:
        schema: Schema = {"type": "object", "properties": dict(self.arguments)}
        return schema | {"required": list(self.required)} if self.required else schema

    def output_schema(self) -> Schema:
        """Nothing is required, as some clients hold errors against this schema too."""
        fields = {
            name: {"type": [kind[:-1], "null"] if kind.endswith("?") else kind}
            for name, kind in {**_ERROR_FIELDS, **self.output}.items()
        }
        return {"type": "object", "properties": fields}

    def check(self, given: Mapping[str, Any]) -> dict[str, Any]:
        arguments = {}
        for name, value in given.items():
            if name not in self.arguments:
                known = f"Its arguments are {', '.join(self.arguments)}."
                hint = f"{nearest(name, self.arguments)} {known}".strip()
                raise MarkitaiError(
                    "INVALID_ARGUMENT", f"{self.name} has no argument {name}.", hint
                )
            if value is not None:
                arguments[name] = _checked(name, value, self.arguments[name])
        for name in self.required:
            if name not in arguments:
                raise MarkitaiError(
                    "INVALID_ARGUMENT", f"{self.name} needs {name}.", f"Pass {name}."
                )
        return arguments


def argument(kind: str, description: str = "", **constraints: Any) -> Schema:
    """`kind` is a JSON type, or "strings" for a list of them."""
    schema = {"type": "array", "items": {"type": "string"}} if kind == "strings" else {"type": kind}
    return schema | constraints | ({"description": description} if description else {})


def _checked(name: str, value: Any, schema: Schema) -> Any:
    kind = schema["type"]
    if kind == "integer" and type(value) is float and value.is_integer():
        value = int(value)
    elif kind == "string" and type(value) is int and name in ("pages", "lines"):
        value = str(value)
    elif kind == "array" and isinstance(value, str) and name != "sources":
        value = [value]
    if type(value) not in _PYTHON_TYPES[kind]:
        raise _invalid(name, f"of type {kind}, not {_json_type(value)}")
    if "enum" in schema and value not in schema["enum"]:
        raise _invalid(name, f"one of {', '.join(schema['enum'])}, not {json.dumps(value)[:60]}")
    if "minimum" in schema and value < schema["minimum"]:
        raise _invalid(name, f"at least {schema['minimum']}")
    if kind == "array" and not all(isinstance(member, str) for member in value):
        raise _invalid(name, "a list of strings")
    return value


def _json_type(value: Any) -> str:
    return next(kind for kind, types in _PYTHON_TYPES.items() if type(value) in types)


def _invalid(name: str, wanted: str) -> MarkitaiError:
    return MarkitaiError("INVALID_ARGUMENT", f"{name} must be {wanted}.", f"Correct {name}.")
