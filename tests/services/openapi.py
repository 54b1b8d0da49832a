"""Checks exchanges with the GitHub fake against GitHub's own OpenAPI description.

A request has to satisfy it in full. An answer may leave fields out, but each one that it has must
be declared, with that type.
"""

import json
import re
from functools import cache

from jsonschema import Draft4Validator, ValidationError, validators

from tests.services.installed import OPENAPI

_STANDARD = Draft4Validator.VALIDATORS


def _nullable(keyword):
    def check(validator, value, instance, schema):
        if instance is not None or not schema.get("nullable"):
            yield from _STANDARD[keyword](validator, value, instance, schema)

    return check


def _declared_only(validator, properties, instance, schema):
    yield from _STANDARD["properties"](validator, properties, instance, schema)
    if isinstance(instance, dict) and (unknown := instance.keys() - properties.keys()):
        yield ValidationError(f"undeclared: {sorted(unknown)}")


def _merged(validator, parts, instance, schema):
    """A field may be declared in any part."""
    parts = [_resolved(part) for part in parts]
    properties = {
        name: field for part in parts for name, field in part.get("properties", {}).items()
    }
    for part in parts:
        yield from validator.descend(
            instance, part | ({"properties": properties} if properties else {})
        )


_KEYWORDS = {keyword: _nullable(keyword) for keyword in ("type", "enum", "oneOf", "anyOf")}
_Request = validators.extend(
    Draft4Validator, {**_KEYWORDS, "properties": _declared_only, "allOf": _merged}
)
_Answer = validators.extend(_Request, {"required": lambda *_: None})


@cache
def _description():
    return json.loads(OPENAPI.read_text())


@cache
def _operation(method, path):
    paths = _description()["paths"]
    # The most literal template wins, as /issues/comments does over /issues/{number}.
    for template in sorted(paths, key=lambda template: template.count("{")):
        if method in paths[template] and template.count("/") == path.count("/"):
            pattern = re.sub(r"\{[^}]+\}", "[^/]+", template)
            if re.fullmatch(pattern, path):
                return paths[template][method]
    return None


def _resolved(node):
    if "$ref" not in node:
        return node
    kind, name = node["$ref"].split("/")[2:]
    return _description()["components"][kind][name]


def _errors(kind, schema, data):
    validator = kind({"allOf": [schema], "components": _description()["components"]})
    return [f"{error.json_path}: {error.message[:200]}" for error in validator.iter_errors(data)]


def problems(call, reply):
    operation = _operation(call.method.lower(), call.path)
    if not operation:
        return ["no such operation"]
    found = []
    declared = {p["name"]: p["schema"] for p in map(_resolved, operation.get("parameters", []))}
    for name, value in call.query.items():
        if name not in declared:
            found.append(f"undeclared parameter {name}")
        else:
            is_number = declared[name].get("type") == "integer"
            found += _errors(_Request, declared[name], int(value) if is_number else value)
    if call.body is not None:
        schema = operation["requestBody"]["content"]["application/json"]["schema"]
        found += _errors(_Request, schema, call.body)
    response = operation["responses"].get(str(reply.status))
    if response and (content := _resolved(response).get("content")):
        found += _errors(_Answer, content["application/json"]["schema"], reply.data)
    # Any operation can refuse the token or hide a repository, and few say so.
    elif not response and reply.status not in (401, 404):
        found.append(f"undeclared status {reply.status}")
    return found


def assert_conforms(fake):
    for call, reply in fake.exchanges:
        if not call.path.startswith("/storage/"):
            assert not (found := problems(call, reply)), (call.method, call.target, found)
