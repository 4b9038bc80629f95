"""OpenAPI 2 (Swagger) and 3 as a manual: a section for each endpoint, then the named schemas."""

import json
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from markitai.context import Context
from markitai.document import (
    BOLD,
    CODE,
    Block,
    Cell,
    Code,
    Document,
    Heading,
    Item,
    ListBlock,
    Paragraph,
    Row,
    Span,
    Table,
    walk,
)
from markitai.readers.loose_data import Fields, as_fields, as_list, as_objects
from markitai.readers.markdown_tree import TreeReader
from markitai.source import Source

_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
_CONSTRAINTS = (
    "enum", "const", "default", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum",
    "multipleOf", "minLength", "maxLength", "pattern", "minItems", "maxItems", "uniqueItems",
    "nullable", "readOnly", "writeOnly", "deprecated", "example",
)  # fmt: skip
_SAMPLES = {
    "string": "string", "integer": 0, "number": 0, "boolean": True, "date": "2024-01-31",
    "date-time": "2024-01-31T12:00:00Z", "email": "user@example.com", "uri": "https://example.com",
    "uuid": "00000000-0000-4000-8000-000000000000",
}  # fmt: skip
# Schemas refer to each other in cycles and fans, so each expansion is bounded.
_MAX_DEPTH = 8
_EXAMPLE_VALUES = 200


def describe(data: Any, source: Source, context: Context) -> Document | None:
    """None if the data only happens to have a key named like the version field."""
    spec = as_fields(data)
    version = _text(spec.get("openapi", spec.get("swagger")))
    if not version.startswith(("2", "3")) or not {"paths", "webhooks", "components"} & spec.keys():
        return None
    info = as_fields(spec.get("info"))
    title = _text(info.get("title"))
    blocks = list(_Manual(spec, context).blocks(title or source.name))
    return Document(blocks, title)


class _Manual:
    def __init__(self, spec: Fields, context: Context) -> None:
        self._spec = spec
        self._context = context
        self._markdown = TreeReader(context, None)
        self._values_left = 0

    def blocks(self, title: str) -> Iterator[Block]:
        spec = self._spec
        components = as_fields(spec.get("components"))
        yield Heading(1, [title])
        yield from self._overview(as_fields(spec.get("info")))
        schemes = as_fields(components.get("securitySchemes") or spec.get("securityDefinitions"))
        if schemes:
            yield Heading(2, ["Authentication"])
            yield _outline({name: self._follow(scheme) for name, scheme in schemes.items()})
        for section in ("paths", "webhooks"):
            for path, item in as_fields(spec.get(section)).items():
                yield from self._endpoints(path, self._follow(item), 2)
        if schemas := as_fields(components.get("schemas") or spec.get("definitions")):
            yield Heading(2, ["Schemas"])
        for name, schema in schemas.items():
            yield Heading(3, [name])
            yield from self._schema(self._follow(schema))

    def _overview(self, info: Fields) -> Iterator[Block]:
        spec = self._spec
        yield from self._prose(info.get("summary"), 1)
        base = _text(spec.get("host")) + _text(spec.get("basePath"))
        schemes = as_list(spec.get("schemes")) if "host" in spec else []
        yield from _facts(
            {
                "Version": info.get("version"),
                "Servers": spec.get("servers")
                or [f"{scheme}://{base}" for scheme in schemes]
                or base,
                "Terms of service": info.get("termsOfService"),
                "Contact": info.get("contact"),
                "License": info.get("license"),
                "More": spec.get("externalDocs"),
            }
        )
        yield from self._prose(info.get("description"), 1)
        tags = as_objects(spec.get("tags"))
        rows: list[Row] = [
            [_text(tag.get("name")), self._cell(tag.get("description"))] for tag in tags
        ]
        if rows:
            yield Table([["Tag", "Description"], *rows])

    def _endpoints(self, path: str, item: Fields, level: int) -> Iterator[Block]:
        for method, operation in item.items():
            if method not in _METHODS or not isinstance(operation, dict):
                continue
            self._context.tick()
            yield Heading(level, [f"{method.upper()} {path}"])
            for key in ("summary", "description"):
                yield from self._prose(operation.get(key) or item.get(key), level)
            yield from _facts(
                {
                    "Deprecated": operation.get("deprecated") is True and "yes",
                    "Tags": operation.get("tags"),
                    "Operation": operation.get("operationId"),
                    "Security": _security(operation.get("security", self._spec.get("security"))),
                    "Servers": operation.get("servers") or item.get("servers"),
                    "More": operation.get("externalDocs"),
                }
            )
            yield from self._request(item, operation, level + 1)
            for status, response in as_fields(operation.get("responses")).items():
                if not status.startswith("x-"):
                    yield Heading(level + 1, [f"Response {status}"])
                    yield from self._message(
                        self._follow(response), self._media(operation, "produces")
                    )
            for callback in as_fields(operation.get("callbacks")).values() if level == 2 else ():
                for address, target in self._follow(callback).items():
                    yield from self._endpoints(f"{address} (callback)", self._follow(target), 3)

    def _request(self, item: Fields, operation: Fields, level: int) -> Iterator[Block]:
        declared = as_list(item.get("parameters")) + as_list(operation.get("parameters"))
        # An operation's parameter replaces the path's of the same name and place.
        parameters = {
            (
                _text(parameter.get("name") or parameter.get("$ref")),
                _text(parameter.get("in")),
            ): parameter
            for parameter in map(self._follow, declared)
        }
        body = self._follow(operation.get("requestBody"))
        rows: list[Row] = []
        for (name, place), parameter in parameters.items():
            if place == "body":
                body = parameter
            else:
                rows.append([name, place, *self._columns(parameter, parameter.get("required"))])
        if rows:
            yield Heading(level, ["Parameters"])
            yield Table([["Name", "In", "Type", "Required", "Description"], *rows])
        if body:
            yield Heading(level, ["Request body" + " (required)" * (body.get("required") is True)])
            yield from self._message(body, self._media(operation, "consumes"))

    def _media(self, operation: Fields, key: str) -> list[str]:
        listed = as_list(operation.get(key) or self._spec.get(key))
        return list(map(_text, listed)) or ["application/json"]

    def _message(self, message: Fields, media_types: list[str]) -> Iterator[Block]:
        """A request body or a response. Version 2 gives its media types outside it."""
        yield from self._prose(message.get("description") or message.get("$ref"), 3)
        headers = {
            name: self._follow(header) for name, header in as_fields(message.get("headers")).items()
        }
        rows: list[Row] = [
            [name, *self._columns(header, header.get("required"))]
            for name, header in headers.items()
        ]
        if rows:
            yield Table([["Header", "Type", "Required", "Description"], *rows])
        content = dict(as_fields(message.get("content")))
        if "schema" in message:
            content = {kind: {"schema": message["schema"]} for kind in media_types}
        for kind, example in as_fields(message.get("examples")).items():
            content[kind] = {"schema": message.get("schema"), "example": example}
        alike: dict[str, list[str]] = {}
        for kind, media in content.items():
            alike.setdefault(repr(media), []).append(kind)
        for kinds in alike.values():
            yield from self._content(kinds, as_fields(content[kinds[0]]))

    def _content(self, kinds: list[str], media: Fields) -> Iterator[Block]:
        schema = as_fields(media.get("schema"))
        yield Paragraph([Span(", ".join(kinds), CODE), f": {self._type(schema)}" if schema else ""])
        if "$ref" not in schema:
            yield from self._schema(schema, typed=False)
        examples = {"Example": media["example"]} if "example" in media else {}
        for name, entry in as_fields(media.get("examples")).items():
            example = self._follow(entry)
            label = f"Example: {_text(example.get('summary')) or name}"
            examples[label] = example.get("value", example.get("externalValue"))
        if schema and not examples and any("json" in kind or kind == "*/*" for kind in kinds):
            self._values_left = _EXAMPLE_VALUES
            examples["Example, built from the schema"] = self._example(schema, ())
        for label, value in examples.items():
            if value is not None:
                yield Paragraph([Span(label, BOLD)])
                yield _example_code(value)

    def _schema(self, schema: Fields, *, typed: bool = True) -> Iterator[Block]:
        yield from self._prose(schema.get("description"), 3)
        rows = list(self._fields(schema, ""))
        kind = self._type(schema)
        if typed and (kind != "object" or not rows):
            yield Paragraph([f"Type: {kind}"])
        if constraints := _constraints(schema):
            yield Paragraph([constraints])
        if rows:
            yield Table([["Field", "Type", "Required", "Description"], *rows])

    def _fields(self, schema: Fields, prefix: str) -> Iterator[Row]:
        """The fields that a schema spells out itself; a named schema has its own section."""
        required = as_list(schema.get("required"))
        for name, value in as_fields(schema.get("properties")).items():
            field = as_fields(value)
            yield [prefix + name, *self._columns(field, name in required)]
            yield from self._fields(field, f"{prefix}{name}.")
        for part in _parts(schema, "allOf", "oneOf", "anyOf"):
            yield from self._fields(part, prefix)
        for key, step in (("items", "[]."), ("additionalProperties", ".*.")):
            if inner := as_fields(schema.get(key)):
                yield from self._fields(inner, (prefix[:-1] + step).lstrip("."))

    def _columns(self, field: Fields, required: Any) -> Row:
        media = next(iter(as_fields(field.get("content")).values()), None)
        schema = as_fields(field.get("schema") or as_fields(media).get("schema")) or field
        details = as_fields(schema.get("items")) | self._follow(schema) | field
        description = self._cell(details.get("description"), _constraints(details))
        return [self._type(schema), "yes" if required is True else "no", description]

    def _type(self, schema: Fields) -> str:
        if "$ref" in schema:
            reference = _text(schema["$ref"])
            self._follow(schema)  # reports one that leads nowhere
            return unquote(reference.rpartition("/")[2]) if reference.startswith("#") else reference
        for key, joint in (("allOf", " and "), ("oneOf", " or "), ("anyOf", " or ")):
            if parts := _parts(schema, key):
                return joint.join(dict.fromkeys(map(self._type, parts)))
        if "items" in schema:
            return f"array of {self._type(as_fields(schema['items']))}"
        if values := as_fields(schema.get("additionalProperties")):
            return f"map of {self._type(values)}"
        kind = " or ".join(map(str, as_list(schema.get("type")))) or _text(schema.get("type"))
        kind = kind or ("object" if "properties" in schema else "any")
        return f"{kind} ({_text(schema['format'])})" if "format" in schema else kind

    def _example(self, schema: Fields, path: tuple[Any, ...]) -> Any:
        reference = schema.get("$ref")
        self._values_left -= 1
        if (reference and reference in path) or len(path) > _MAX_DEPTH or self._values_left < 0:
            return {}
        schema, path = self._follow(schema), (*path, reference)
        given = [schema[key] for key in ("example", "const", "default") if key in schema]
        if given := given + as_list(schema.get("examples")) + as_list(schema.get("enum")):
            return given[0]
        parts = _parts(schema, "allOf") + _parts(schema, "oneOf", "anyOf")[:1]
        values = [self._example(part, path) for part in parts]
        if "items" in schema:
            return [self._example(as_fields(schema["items"]), path)]
        if values and not isinstance(values[0], dict):
            return values[0]
        kind = _text(next(iter(as_list(schema.get("type"))), schema.get("type")))
        if kind in _SAMPLES:
            return _SAMPLES.get(_text(schema.get("format")), _SAMPLES[kind])
        merged = {name: value for part in values for name, value in as_fields(part).items()}
        for name, field in as_fields(schema.get("properties")).items():
            if self._values_left > 0:
                merged[name] = self._example(as_fields(field), path)
        return merged

    def _follow(self, value: Any) -> Fields:
        """What a reference inside this file names, under any fields set beside the reference."""
        fields = as_fields(value)
        for _ in range(_MAX_DEPTH):
            if "$ref" not in fields:
                break
            reference = _text(fields["$ref"])
            target: Any = self._spec if reference.startswith("#/") else None
            for step in reference.split("/")[1:]:
                steps = {str(n): item for n, item in enumerate(as_list(target))} or as_fields(
                    target
                )
                target = steps.get(unquote(step).replace("~1", "/").replace("~0", "~"))
            if not isinstance(target, dict):
                message = "References to other files or to missing parts were not followed"
                self._context.warn("reference_skipped", message, reference)
                break
            fields = target | {key: item for key, item in fields.items() if key != "$ref"}
        return fields

    def _prose(self, value: Any, level: int) -> list[Block]:
        """Descriptions are CommonMark; their headings go below the section's own."""
        blocks = self._markdown.read(text) if (text := _text(value)) else []
        for block in walk(blocks):
            if isinstance(block, Heading):
                block.level = min(6, max(block.level, level + 1))
        return blocks

    def _cell(self, description: Any, note: str = "") -> str | Cell:
        blocks = self._prose(description, 3)
        if note:
            blocks.append(Paragraph([note]))
        return Cell(blocks) if blocks else ""


def _parts(schema: Fields, *keys: str) -> list[Fields]:
    return [part for key in keys for part in as_objects(schema.get(key))]


def _text(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_text, value))
    if isinstance(value, dict):
        return " ".join(_text(item) for key, item in value.items() if not key.startswith("x-"))
    if isinstance(value, str | float):
        return str(value)
    return "" if value is None else json.dumps(value)


def _constraints(schema: Fields) -> str:
    return "; ".join(
        f"{key}: {json.dumps(schema[key], ensure_ascii=False)}"
        for key in _CONSTRAINTS
        if key in schema
    )


def _security(requirements: Any) -> str:
    choices = [
        " and ".join(
            f"{name} ({_text(scopes)})" if scopes else name for name, scopes in choice.items()
        )
        for choice in as_objects(requirements)
    ]
    return "none" if requirements == [] else " or ".join(choice or "none" for choice in choices)


def _facts(facts: Fields) -> Iterator[Block]:
    if known := {label: _text(value) for label, value in facts.items() if value}:
        yield _outline(known)


def _outline(fields: Fields) -> ListBlock:
    items = []
    for name, value in fields.items():
        nested = isinstance(value, dict) and value
        label = Paragraph([Span(f"{name}:", BOLD), "" if nested else f" {_text(value)}"])
        items.append(Item([label, _outline(value)] if nested else [label]))
    return ListBlock(items)


def _example_code(value: Any) -> Code:
    if isinstance(value, str):
        return Code(value.strip("\n"), "json" if value.lstrip().startswith(("{", "[")) else "")
    return Code(json.dumps(value, indent=2, ensure_ascii=False), "json")
