"""Reads and checks the settings that come from the environment and from the repository's file."""

import tomllib
from collections.abc import Callable, Collection
from dataclasses import fields
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError, create_model

from autopr_core.errors.system import BadSetting
from autopr_core.gitignore import find_pattern_error
from autopr_shell.failure import Failed
from autopr_shell.files import read_text
from autopr_shell.settings import NAMES, SETTINGS_FILE, Names, RepositorySettings, Settings, in_environment


def _split(value: object) -> object:
    if not isinstance(value, str):
        return value
    return [item.strip() for item in value.replace("\n", ",").split(",") if item.strip()]


def _web_address(url: str) -> str:
    parts = urlsplit(url)
    try:
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return url
    except ValueError:  # reading the port checks it
        pass
    raise ValueError("it must be an address such as https://HOST/v1")


def _validate_pattern(pattern: str) -> str:
    if error := find_pattern_error(pattern):
        raise ValueError(f"{pattern!r} is not a valid .gitignore pattern: {error}")
    return pattern


_LIST = BeforeValidator(_split)
_PATTERNS = Annotated[tuple[Annotated[str, AfterValidator(_validate_pattern)], ...], _LIST]
# Where a setting's type says too little.
_CHECKED: dict[str, object] = {
    "language": Annotated[str, Field(max_length=100)],
    "instructions": Annotated[str, Field(max_length=4_000)],
    "diff_file_chars": Annotated[int, Field(ge=0, le=1_000_000)],
    "diff_total_chars": Annotated[int, Field(ge=0, le=2_000_000)],
    "protected_paths": _PATTERNS,
    "sandbox_copy": _PATTERNS,
    "base_url": Annotated[str, AfterValidator(_web_address)],
    "headers": Annotated[tuple[Annotated[str, Field(pattern=r"^[\w-]+: *[ -~]+$")], ...], _LIST],
    **dict.fromkeys(
        ("model_timeout", "test_timeout", "max_seconds"), Annotated[float, Field(gt=0, le=86_400)]
    ),
    **dict.fromkeys(("max_calls", "max_tokens"), Annotated[int, Field(ge=1)]),
    "context_tokens": Annotated[int, Field(ge=1_024)],
}


def from_environment(env_file: Path | None) -> dict[str, Any]:
    # These two take as long to load as pydantic, and the file alone does not need them.
    from pydantic_settings import BaseSettings

    from autopr_shell.settings_env_file import load_env_file

    class Environment(
        BaseSettings,
        env_prefix="AUTOPR_",
        env_ignore_empty=True,
        enable_decoding=False,
        validate_default=False,
    ):
        pass

    if env_file:
        load_env_file(env_file)
    return _checked(Environment, in_environment(), {}, lambda name: f"AUTOPR_{name.upper()}")


def from_file(path: Path) -> dict[str, Any]:
    text = read_text(path).replace("\xa0", " ")  # as pasted from a web page
    try:
        values = {key.lower().replace("-", "_"): value for key, value in tomllib.loads(text).items()}
    except RecursionError as error:
        raise Failed(BadSetting(SETTINGS_FILE, "its values are nested too deep.")) from error
    except tomllib.TOMLDecodeError as error:
        raise Failed(BadSetting(SETTINGS_FILE, f"it is not valid TOML: {error}.")) from error
    allowed = [each.name for each in fields(RepositorySettings)]
    for key in (key for key in values if key not in allowed):
        if key in NAMES:
            fault = f"{key} cannot be set by a repository. Set AUTOPR_{key.upper()} in the environment."
        else:
            hints = [f" Did you mean {name!r}?" for name in get_close_matches(key, allowed, n=1)]
            fault = f"there is no setting {key!r}.{''.join(hints)}"
        raise Failed(BadSetting(SETTINGS_FILE, fault))
    return _checked(BaseModel, values, values, lambda name: f"{name} in {SETTINGS_FILE}")


def _checked(
    base: type[BaseModel], given: Collection[str], values: dict[str, Any], where: Callable[[str], str]
) -> dict[str, Any]:
    """Only the settings that were given. An error never quotes the value, which may be a key."""
    definitions: dict[str, Any] = {
        each.name: (
            _CHECKED.get(each.name, Annotated[Names, _LIST] if each.type == Names else each.type),
            None,
        )
        for each in fields(Settings)
        if each.name in given
    }
    model = create_model("Given", __base__=base, __cls_kwargs__={"str_strip_whitespace": True}, **definitions)
    try:
        return model(**values).model_dump(exclude_unset=True)
    except ValidationError as error:
        first = error.errors()[0]
        fault = first["msg"].removeprefix("Value error, ")
        raise Failed(BadSetting(where(str(first["loc"][0])), f"{fault}.")) from None
