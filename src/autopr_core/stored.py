"""Reads stored JSON into frozen values, and writes it. pydantic is loaded only when that is needed."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from returns.result import Failure, Result, Success

T = TypeVar("T")


def _build_adapter(kind: type) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(kind)


_adapter: Callable[[type], Any] = cache(_build_adapter)


def from_json(kind: type[T], text: str) -> Result[T, str]:
    from pydantic import ValidationError

    try:
        return Success(_adapter(kind).validate_json(text))
    except ValidationError as error:
        first = error.errors()[0]
        return Failure(": ".join(map(str, [*first["loc"], first["msg"]])))


def to_compact_json(value: object) -> str:
    return str(_adapter(type(value)).dump_json(value, exclude_defaults=True).decode())
