"""Problems with the sandbox and with the copy that tests run in."""

from autopr_core.errors import Problem, UsageProblem


class SandboxUnavailable(UsageProblem):
    name: str
    detail: str
    fix: str
    cause = "The {name} sandbox does not work here: {detail}"
    next_step = "{fix}"


class BadMount(UsageProblem):
    path: str
    fault: str
    cause = "{path} cannot be shown to the sandbox: {fault}."
    next_step = "Name only the toolchain's own folders in AUTOPR_SANDBOX_MOUNTS, by their full paths."


class CopyFailed(Problem):
    detail: str
    cause = "Cannot prepare the copy that tests run in: {detail}"
    next_step = "Set TMPDIR to a folder outside the repository with room for the whole work tree."


class UnplaceableEdit(Problem):
    path: str
    cause = "The edit to {path!r} is outside the repository's files, or below a file or link."
    next_step = "Run again; a change may touch only ordinary paths in the repository."
