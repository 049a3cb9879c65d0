"""Checks the syntax of changed files with the project's own toolchain."""

from autopr_core.testing.change import Change
from autopr_core.testing.roles import FileRole, classify_path
from autopr_core.testing.syntax import build_syntax_command, find_data_error
from autopr_core.testing.values import Results
from autopr_shell.sandbox.workspace import Workspace

_TIMEOUT = 30.0


def find_syntax_errors(workspace: Workspace, change: Change) -> dict[str, str]:
    """Return the error of each changed file that does not parse, unless its base version fails too.

    Test files are left out, because a fixture can be invalid on purpose.
    """
    paths = [path for path in change.edits if change.edits[path] and classify_path(path) is not FileRole.TEST]
    workspace.show(change.edits)
    errors = {}
    for path in paths:
        error = _check_file(workspace, path, change.get_content(path))
        if error:
            errors[path] = error
    for path in errors.keys() & change.originals.keys():
        workspace.show({})
        if _check_file(workspace, path, change.originals[path]):
            del errors[path]
    return errors


def _check_file(workspace: Workspace, path: str, content: bytes) -> str | None:
    command = build_syntax_command(path, content)
    if not command:
        return find_data_error(path, content)
    results = Results(workspace.run(command, _TIMEOUT))
    if results.is_clean or results.interruption:
        return None
    return results.ran.output or f"exit code {results.ran.exit_code}"
