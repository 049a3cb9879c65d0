"""Holds our requests, and the fake's replies, to GitHub's own OpenAPI description."""

import json
from functools import cache

from openapi_schema_validator import OAS30Validator

from tests.rig.repo import PROJECT

DESCRIPTION = PROJECT / ".tools" / "api.github.com.json"


def disagreements(exchanges):
    return [
        f"{request.method} {request.path}: {fault}"
        for request, response in exchanges
        for fault in _faults(request, response)
    ]


@cache
def _description():
    return json.loads(DESCRIPTION.read_text())


def _faults(request, response):
    paths = _description()["paths"]
    fitting = [p for p in paths if _fits(p.split("/"), request.path.split("/"))]
    if not (operation := next(filter(None, (paths[p].get(request.method.lower()) for p in fitting)), None)):
        yield "no such operation"
        return
    parameters = {each["name"]: each for each in map(_resolve, operation["parameters"])}
    for name, value in request.query.items():
        if name not in parameters or value not in _resolve(parameters[name]["schema"]).get("enum", [value]):
            yield f"no such parameter: {name}={value}"
    if request.body:
        schema = operation["requestBody"]["content"]["application/json"]["schema"]
        yield from (error.message for error in _errors(schema, request.json))
        known = {key for option in [schema, *schema.get("oneOf", [])] for key in option.get("properties", {})}
        yield from (f"no such field: {key}" for key in request.json.keys() - known)
    if 200 <= response.status < 300 and not isinstance(response.body, bytes):
        schema = operation["responses"][str(response.status)]["content"]["application/json"]["schema"]
        # The fake sends only the fields that matter, so only those are judged.
        yield from (
            f"reply: {e.message}" for e in _errors(schema, response.body) if e.validator != "required"
        )


def _fits(pattern, parts):
    if pattern[-2:] == ["contents", "{path}"]:  # the one parameter that may hold slashes
        parts = parts[: len(pattern)]
    return len(pattern) == len(parts) and all(
        p == part or "{" in p for p, part in zip(pattern, parts, strict=True)
    )


def _errors(schema, value):
    return OAS30Validator({**schema, "components": _description()["components"]}).iter_errors(value)


def _resolve(node):
    if "$ref" not in node:
        return node
    _, _, section, name = node["$ref"].split("/")
    return _description()["components"][section][name]
