"""Whoever calls a flow on their own machine: through the command line, the dashboard or an MCP client."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from autopr_core.errors.git import NotARepository
from autopr_shell.failure import Failed
from autopr_shell.git import Git
from autopr_shell.progress import Report
from autopr_shell.settings import Settings, load_settings


@dataclass(frozen=True)
class Caller:
    directory: Path
    report: Report
    flags: Mapping[str, Any] = field(default_factory=dict)  # settings by name, `env_file`, `as_written`
    ask: Callable[[str], bool] = lambda _: False

    @cached_property
    def home(self) -> Path:
        """What proposals are remembered by: the repository around us, or this folder if there is none."""
        try:
            return Git.open(self.directory).directory
        except Failed as failed:
            if isinstance(failed.problem, NotARepository):
                return self.directory
            raise

    def settings(self, root: Path | None) -> Settings:
        return load_settings(root, self.flags, self.flags.get("env_file"))
