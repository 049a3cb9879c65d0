"""Loads the file that `--env-file` names, rejecting any autopr line that would have no effect."""

import io
import os
import re
from collections.abc import Mapping
from pathlib import Path

from dotenv.parser import Binding, parse_stream

from autopr_core.errors.system import BadSetting, MisspeltVariable, UnknownVariable
from autopr_core.model.providers import PRESETS
from autopr_core.variable_names import PREFIX, find_intended_name, is_unknown_variable, mentions_prefix
from autopr_shell.failure import Failed
from autopr_shell.files import read_text
from autopr_shell.settings import VARIABLE_NAMES

_DRY_RUN_VARIABLE = "AUTOPR_DRY_RUN"
_UNPREFIXED_DRY_RUN = re.compile(r"dry[_-]?run", re.IGNORECASE)
_FALSE_VALUES = ("", "0", "false", "no", "off")
_VARIABLE_NAME = re.compile(r"[\w.-]+")
# dotenv reads `A=1 AUTOPR_DRAFT=1` as one unquoted value of A.
_SECOND_ASSIGNMENT = re.compile(rf"""[^=]*+=[^"'#\n]*[\s;]{PREFIX}\w++=""")


def load_env_file(path: Path) -> None:
    """Copy autopr's variables and the providers' keys into the environment, where they are not yet set."""
    values: dict[str, str] = {}
    for binding in parse_stream(io.StringIO(read_text(path))):
        _validate_binding(binding, path)
        if binding.key:
            values[binding.key] = binding.value or ""
    provider_keys = {preset.key_variable for preset in PRESETS.values()}
    for name, value in values.items():
        is_relevant = name.startswith(PREFIX) or name in provider_keys
        if is_relevant and value and not os.environ.get(name):
            os.environ[name] = value
    _reject_unprefixed_dry_run(values, path)


def _reject_unprefixed_dry_run(values: Mapping[str, str], path: Path) -> None:
    """`DRY_RUN` may be another program's, but if it is meant for autopr, ignoring it would publish."""
    if os.environ.get(_DRY_RUN_VARIABLE):
        return
    for name, value in values.items():
        if _UNPREFIXED_DRY_RUN.fullmatch(name) and value.lower() not in _FALSE_VALUES:
            raise Failed(MisspeltVariable(name, str(path), _DRY_RUN_VARIABLE))


def _validate_binding(binding: Binding, path: Path) -> None:
    """Raise if `binding` is meant for autopr but sets nothing. No error quotes a value, such as a key."""
    source = binding.original.string
    leading_whitespace = source.removesuffix(source.lstrip())
    line_number = binding.original.line + leading_whitespace.count("\n")
    location = f"{path}, line {line_number}"
    name = binding.key or ""
    if _SECOND_ASSIGNMENT.match(source.lstrip()) and name:
        raise Failed(BadSetting(location, "it has two assignments. Split the line, or quote the value."))
    if binding.value is None or not _VARIABLE_NAME.fullmatch(name):
        if mentions_prefix(re.sub(r"(?m)#.*", "", source)):
            raise Failed(BadSetting(location, "it is not of the form NAME=value."))
        return
    if intended_name := find_intended_name(name, VARIABLE_NAMES):
        raise Failed(MisspeltVariable(name, location, intended_name))
    if is_unknown_variable(name, VARIABLE_NAMES):
        raise Failed(UnknownVariable(name, location))
