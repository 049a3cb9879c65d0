"""Syntax checks for changed files. They find the errors that no test reaches."""

import json
import re
import shlex
import tomllib
from collections.abc import Callable
from dataclasses import replace
from xml.etree import ElementTree

import yaml

from autopr_core.markdown.safety import code_span
from autopr_core.secrets import redact
from autopr_core.testing.evidence import Check, Evidence
from autopr_core.testing.roles import Language, detect_language
from autopr_core.text import clip

_LONGEST_ERROR = 2_000
_COMPILE_PYTHON = "import sys; compile(open(sys.argv[1], 'rb').read(), sys.argv[1], 'exec')"
_COMMANDS_BY_SUFFIX = {".rb": "ruby -c FILE", ".php": "php -l FILE", ".go": "gofmt -e -l FILE"}
_TYPESCRIPT_OR_JSX_SUFFIXES = (".ts", ".tsx", ".mts", ".cts", ".jsx")
_JSX_OR_FLOW = re.compile(rb"</\w|/>|@flow")
_JSON_WITH_COMMENTS = re.compile(r"(^|/)(\.[^/]+/|[tj]sconfig|\.eslintrc|\.babelrc|deno\.|turbo\.)")


def build_syntax_command(path: str, content: bytes) -> str | None:
    """Return a shell command that checks `path` with the project's own toolchain, if there is one."""
    file = shlex.quote(f"./{path}")
    language = detect_language(path, content)
    if language is Language.PYTHON:
        return f"python3 -I -c {shlex.quote(_COMPILE_PYTHON)} {file}"
    if language is Language.SHELL:
        return f"bash -n {file}"
    if language is Language.JAVASCRIPT:
        if path.endswith(_TYPESCRIPT_OR_JSX_SUFFIXES) or _JSX_OR_FLOW.search(content):
            return None
        check = f"node --check <{file} --input-type"
        return f"{check}=module 2>/dev/null || {check}=commonjs"
    for suffix, command in _COMMANDS_BY_SUFFIX.items():
        if path.endswith(suffix):
            return command.replace("FILE", file)
    return None


def find_data_error(path: str, content: bytes) -> str | None:
    """Return the parser's message if `path` is an invalid JSON, TOML, YAML or XML file."""
    parse = _choose_parser(path, content)
    if not parse:
        return None
    try:
        parse(content)
    except (ValueError, ElementTree.ParseError, yaml.YAMLError) as error:
        return str(error)
    except (RecursionError, LookupError):  # too deep for the parser, or in an encoding that it lacks
        return None
    return None


def report_syntax_error(evidence: Evidence, path: str, error: str) -> Check:
    reason = f"{code_span(path)} has a syntax error"
    failed = replace(evidence, verdict="failed", reason=reason, next_step="Correct it before merging.")
    return Check(failed, f"{reason}:\n{clip(redact(error), _LONGEST_ERROR)}")


def _choose_parser(path: str, content: bytes) -> Callable[[bytes], object] | None:
    if path.endswith(".json") and not _JSON_WITH_COMMENTS.search(path):
        return json.loads
    if path.endswith(".toml"):
        return _parse_toml
    is_template = re.search(rb"(?<!\$)\{[{%]|<%", content)
    if path.endswith((".yaml", ".yml")) and not is_template:
        return _parse_yaml
    if path.endswith(".xml") and not is_template and b"<!ENTITY" not in content:
        return ElementTree.fromstring
    return None


def _parse_toml(content: bytes) -> object:
    return tomllib.loads(content.decode("utf-8-sig"))


def _parse_yaml(content: bytes) -> object:
    return list(yaml.parse(content, yaml.SafeLoader))  # events only, so no tag or alias is evaluated
