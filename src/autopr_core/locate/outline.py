"""Finds definitions in any language by their shape, with no parser, and cuts a file into chunks at them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

MAX_CHUNK_LINES = 80
_LONGEST_NAME = 300  # every definition inside another repeats its name

_MODIFIER = r"""(?: pub(?:\(\w+\))? | export | default | declare | async | public | private | protected
    | internal | static | final | abstract | sealed | open | override | suspend | data | inline | unsafe
    | const | local | typedef | partial )"""
_KEYWORD = r"""(?: c?p?def | defp | defmodule | class | fn | fun | func(?:\ \([^)\n]{0,80}\))? | function\*?
    | sub | struct | union | enum(?:\ class)? | trait | @?interface | protocol | record | object | module
    | type | macro_rules! )"""
_NO_MORE_WORDS = r"(?!\ (?!extends|implements|struct|interface|do)[a-z*])"  # else it is prose, or a variable
_NOT_A_CALL = r"(?!(?:if|else|for|foreach|while|switch|catch|return|new|throw|await|with|using|match)\b)"
_DEFINITION = re.compile(
    rf"""\n(?: [ \t]*+ (?=[a-zA-Z@]) (?:
        (?:{_MODIFIER}\ )*+ {_KEYWORD}\ (?:self\.)?([A-Za-z_$][\w$]*+){_NO_MORE_WORDS}
        # impl Display for Name
      | impl(?:<[^\n]{{0,120}}?>)?\ (?:[^\n]{{1,120}}?\ for\ )?(\w++)
        # public List<T> name(
      | (?:public|private|protected)\ [^=(\n]{{0,160}}?\b(\w++)\(
        # const name = (a) =>
      | (?:export\ )?(?:const\ |let\ |var\ )?(?:[\w$]++\.)*+([\w$]++)\ ?[=:]\ (?:async\ )?
            (?:function\b|\([^)\n]{{0,160}}\)(?::[^=\n]{{1,80}})?\ =>|\w++\ =>)
        # void name(int a) {{
      | {_NOT_A_CALL}(?:[\w:<>*&]++\ [*&]?){{0,4}}?(\w++)\([^()\n]{{0,200}}\)
            (?::?\ [\w<>\[\], |]{{1,80}}?)?\ ?\{{\r?$
    )   # static char *name(int a,   at the margin
      | {_NOT_A_CALL}(?:[\w:<>,]++[ *&]++){{1,6}}(?:\w++::)*+(\w++)\([^;\n]{{0,200}}(?<=[,({{)])\r?$
      | \#\ ?define\ (\w++)\(
    )""",
    re.VERBOSE | re.MULTILINE,
)
_PREAMBLE = ("@", "//", "/*", "*", "#", "--", "template")


class Definition(NamedTuple):
    name: str  # after the names of those that it is indented under: `Class.method`
    line: int  # from 1


class Chunk(NamedTuple):
    name: str  # empty before the first definition
    start: int
    end: int
    text: str


def defined_names(text: str) -> list[str]:
    return list(dict.fromkeys(map("".join, _DEFINITION.findall(f"\n{text}"))))


def definitions(text: str) -> Iterator[Definition]:
    text = f"\n{text}"
    around: list[tuple[int, str]] = []
    line = counted = 0
    for match in _DEFINITION.finditer(text):
        line += text.count("\n", counted, match.start() + 1)
        counted = match.start() + 1
        name, indent = "".join(match.groups("")), len(match[0]) - len(match[0].lstrip())
        while around and around[-1][0] >= indent:
            around.pop()
        around.append((indent, (f"{around[-1][1]}.{name}" if around else name)[:_LONGEST_NAME]))
        yield Definition(around[-1][1], line)


def chunks(text: str) -> Iterator[Chunk]:
    """Every line is in exactly one. A definition takes the comments and decorators above it."""
    lines = text.removesuffix("\n").split("\n")
    starts, floor = {0: ""}, 0
    for name, line in definitions(text):
        start = line - 1
        while start > floor and lines[start - 1].lstrip().startswith(_PREAMBLE):
            start -= 1
        starts[start], floor = name, line
    for (first, name), stop in zip(starts.items(), [*list(starts)[1:], len(lines)], strict=True):
        for start in range(first, stop, MAX_CHUNK_LINES):
            end = min(start + MAX_CHUNK_LINES, stop)
            yield Chunk(name, start + 1, end, "\n".join(lines[start:end]))
