"""Recognizes the format that a model was shown, when it comes back in place of an answer."""

import re
from collections.abc import Mapping

from autopr_core.text import one_line

_LONGEST_PLACEHOLDER = 300
_FLAGS = re.IGNORECASE | re.VERBOSE
_QUALIFIER = r"""(?: your | the | an? | insert | example | sample | short | brief | concise | detailed | clear
                   | descriptive | imperative | markdown | one[ _-]line | pr | pull[ _-]request | commit )"""
_FIELD = r"(?: title | summary | description | subject | message | body | string | text | placeholder )"
_FIELD_NAME = rf"""(?:{_QUALIFIER},?[ _-])* {_FIELD}
    (?:[ ]of[ ](?:the[ ]|your[ ])?(?:changes?|pr|pull[ ]request|fix))? (?:[ _](?:goes[ _])?here)?"""
_PLACEHOLDER = re.compile(
    rf"""{_FIELD_NAME} | todo | tbd | n/a | none | null | undefined | str | lorem[ ]ipsum.*
       | path/to/file(?:\.py)? | one[ ]line[ ]of[ ]at[ ]most[ ].* | markdown[ ]without[ ]headings.*
       | the[ ]cause[ ]and[ ]the[ ]change,[ ]in[ ]a[ ]sentence.*""",
    _FLAGS,
)
_BRACKETED = r"(?:<[^<>]++>|\[[^\[\]]++\]|\$?\{\{?+[^{}]++\}\}?+)"
_ONLY_BRACKETS = re.compile(rf"(?:{_BRACKETED}[ .:]*+)++")
_CONVENTIONAL_TITLE = re.compile(
    rf"(?P<type>\w++|{_BRACKETED})(?:\((?P<scope>[^()]*+)\)|{_BRACKETED})?!?:(?P<summary>.*)"
)
_SCHEMA_TYPES = ("object", "string")


def is_placeholder(value: object) -> bool:
    """Return whether `value` is empty, a field's name, or a slot such as `<summary>`."""
    text = one_line(str(value))
    if not re.search(r"\w", text):
        return True
    if len(text) > _LONGEST_PLACEHOLDER:
        return False
    text = text.strip("`'\"*.… ")
    return bool(_PLACEHOLDER.fullmatch(text) or _ONLY_BRACKETS.fullmatch(text))


def is_placeholder_title(value: object) -> bool:
    """Also check each part of `type(scope): summary`."""
    if is_placeholder(value):
        return True
    title = _CONVENTIONAL_TITLE.fullmatch(one_line(str(value)).strip("`'\"* "))
    if not title:
        return False
    if title["type"].strip("<>[]{}$").lower() == "type" or _ONLY_BRACKETS.fullmatch(title["scope"] or ""):
        return True
    return is_placeholder(title["summary"])


def is_json_schema(value: Mapping[str, object]) -> bool:
    """A schema has a `title` and a `description` of its own, which describe the format."""
    has_schema_keyword = "$schema" in value or isinstance(value.get("properties"), dict)
    has_required_list = isinstance(value.get("required"), list)
    return has_schema_keyword or has_required_list or value.get("type") in _SCHEMA_TYPES
