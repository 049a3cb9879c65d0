"""Every setting, with its default. Flags beat the environment, which beats `.github/autopr.toml`."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal

from autopr_core.errors.system import MisspeltVariable
from autopr_core.variable_names import find_intended_name
from autopr_shell.failure import Failed
from autopr_shell.files import repository_file

SETTINGS_FILE = ".github/autopr.toml"

Names = tuple[str, ...]


@dataclass(frozen=True)
class RepositorySettings:
    """All that the file may set. It may be a stranger's, so nothing here reaches beyond the repository."""

    base: str | None = None
    template: str | None = None
    draft: bool = False
    labels: Names = ()
    reviewers: Names = ()
    assignees: Names = ()
    language: str | None = None
    instructions: str | None = None
    test_command: str | None = None
    setup_command: str | None = None
    test_timeout: float = 600
    signoff: bool = False
    protected_paths: Names = ()
    diff_file_chars: int = 10_000
    diff_total_chars: int = 50_000


@dataclass(frozen=True)
class Settings(RepositorySettings):
    provider: str | None = None
    base_url: str | None = None
    model: str | None = None
    api_key: str | None = field(default=None, repr=False)
    headers: Names = field(default=(), repr=False)
    model_timeout: float = 180
    context_tokens: int | None = None
    embedding_model: str = "Xenova/all-MiniLM-L6-v2"
    max_calls: int = 25
    max_tokens: int = 300_000
    max_seconds: float = 1_800
    replay: Path | None = None
    sandbox: Literal["auto", "bwrap", "docker", "podman", "none"] = "auto"
    sandbox_image: str | None = None
    sandbox_mounts: Names = ()
    sandbox_copy: Names = ()
    dry_run: bool = False

    from_file: frozenset[str] = frozenset()  # not a setting: the names that the file decided

    @property
    def named_base(self) -> str | None:
        """A base from the file is only a default: it gives way when a person retargets a pull request."""
        return None if "base" in self.from_file else self.base


NAMES = [each.name for each in fields(Settings) if each.name != "from_file"]
# The last three are read where they are used.
VARIABLE_NAMES = [f"AUTOPR_{name.upper()}" for name in (*NAMES, "cache_dir", "debug", "serve_token")]


def in_environment() -> list[str]:
    return [name for name in NAMES if os.environ.get(f"AUTOPR_{name.upper()}")]


def _reject_misspelt_variables() -> None:
    """A name that resembles no setting is allowed, since a workflow or a platform may define its own."""
    for name, value in os.environ.items():
        if value and (intended_name := find_intended_name(name, VARIABLE_NAMES)):
            raise Failed(MisspeltVariable(name, "the environment", intended_name))


def load_settings(root: Path | None, flags: Mapping[str, Any], env_file: Path | None = None) -> Settings:
    _reject_misspelt_variables()
    given = {name: flags[name] for name in NAMES if flags.get(name) is not None}
    file = repository_file(root, SETTINGS_FILE) if root else None
    if not (file or env_file or in_environment()):
        return Settings(**given)

    from autopr_shell import settings_sources  # loading pydantic takes a third of a plain run

    stronger = (settings_sources.from_environment(env_file) if env_file or in_environment() else {}) | given
    from_file = settings_sources.from_file(file) if file else {}
    return Settings(**from_file | stronger, from_file=frozenset(from_file.keys() - stronger.keys()))
