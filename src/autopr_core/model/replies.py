"""Reads a model's reply: the look-ups that it asks for, or the JSON object that it answers with."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from returns.result import Failure, Result, Success

from autopr_core.errors import Problem
from autopr_core.errors.model import UnusableReply
from autopr_core.model.json_objects import decode_object
from autopr_core.model.markers import LOOKUP_SOURCE
from autopr_core.model.placeholders import is_json_schema, is_placeholder_title
from autopr_core.model.reasoning import strip_reasoning

MAX_REPLY = 200_000  # characters
_MAX_OBJECTS = 100
_LANDMARK = re.compile(rf'{LOOKUP_SOURCE} | \{{\s*"', re.VERBOSE | re.MULTILINE)


@dataclass(frozen=True)
class Lookup:
    name: str
    argument: str


def lookups_in(reply: str) -> list[Lookup]:
    return list(dict.fromkeys(found for found in _read(reply) if isinstance(found, Lookup)))


def object_in(reply: str, *keys: str) -> Result[dict[str, Any], Problem]:
    """The one object that has all of `keys`. A cut-off object is never completed: that would publish half."""
    fitting = [found for value in _read(reply) for found in _having(value, keys, depth=2)]
    fitting = [found for found in fitting if not is_placeholder_title(found[keys[0]])] or fitting
    if not fitting and len(reply) > MAX_REPLY:
        return Failure(UnusableReply(f"it is longer than {MAX_REPLY:,} characters"))
    if not fitting:
        return Failure(UnusableReply(f"it holds no complete JSON object with {' and '.join(keys)}"))
    if any(other[key] != fitting[0][key] for other in fitting for key in keys):
        return Failure(UnusableReply("it offers more than one answer"))
    return Success(fitting[0])


def _read(reply: str) -> list[object]:
    """The look-ups and the JSON values in a reply, without those in the model's reasoning."""
    stripped = strip_reasoning(reply)
    if stripped.is_unterminated:
        return []
    text = stripped.certain_text[:MAX_REPLY]
    found: list[object] = []
    position = 0
    while len(found) < _MAX_OBJECTS and (landmark := _LANDMARK.search(text, position)):
        if landmark["name"]:
            argument = (landmark["script"] or landmark["argument"] or "").strip()
            found.append(Lookup(landmark["name"], argument.removesuffix(landmark["tick"] or "")))
            position = landmark.end()
        elif decoded := decode_object(text, landmark.start()):
            value, position = decoded
            found.append(value)
        else:  # cut off, so an object inside it or before it is only a draft
            return []
    return found


def _having(value: object, keys: tuple[str, ...], depth: int) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        lowered = {key.lower(): item for key, item in value.items()}
        if is_json_schema(lowered):  # some models put their answer where its properties belong
            value = [lowered.get("properties")]
        elif all(key in lowered for key in keys):
            if not isinstance(lowered[keys[0]], dict):  # else these are the properties of a schema
                yield lowered
            return
        else:
            value = list(value.values())
    if isinstance(value, list) and depth:
        for item in value:
            yield from _having(item, keys, depth - 1)
