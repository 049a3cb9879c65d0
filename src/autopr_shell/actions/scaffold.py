"""Writes the two workflows into a repository."""

import re
from collections.abc import Mapping
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from autopr_core.errors.actions import BadAction, WouldOverwrite
from autopr_shell.actions.installation import installed_action
from autopr_shell.failure import Failed
from autopr_shell.files import read_text, write_text

SIGNAL, WORKFLOW = ".github/workflows/autopr-push.yml", ".github/workflows/autopr.yml"
_ACTION = re.compile(r"\./[\w./-]*|[\w-]+/[\w./-]+@[\w./-]+", re.ASCII)

# Actions has taken the usual braces.
_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "workflows"),
    undefined=StrictUndefined,
    variable_start_string="<<",
    variable_end_string=">>",
    block_start_string="<%",
    block_end_string="%>",
    trim_blocks=True,
    keep_trailing_newline=True,
)


def choose_action(named: str | None) -> str:
    if not _ACTION.fullmatch(action := named or installed_action()):
        raise Failed(BadAction(action))
    return action


def render_workflows(
    action: str, *, app: bool = False, app_for_issues: bool = False, environment: str | None = None
) -> dict[str, str]:
    values = {"action": action, "app": app, "app_for_issues": app_for_issues, "environment": environment}
    return {
        name: _TEMPLATES.get_template(f"{Path(name).name}.j2").render(values) for name in (SIGNAL, WORKFLOW)
    }


def write_workflows(root: Path, texts: Mapping[str, str], *, force: bool) -> list[str]:
    """Writes all or none. Returns those that changed."""
    changed = [
        name for name, text in texts.items() if not (root / name).exists() or read_text(root / name) != text
    ]
    for name in changed:
        if (root / name).exists() and not force:
            raise Failed(WouldOverwrite(name))
    for name in changed:
        write_text(root / name, texts[name], is_private=False)
    return changed
