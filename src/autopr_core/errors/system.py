"""Problems with settings, files and programs on this machine."""

from autopr_core.errors import Problem, UsageProblem


class BadSetting(UsageProblem):
    where: str
    fault: str
    cause = "{where}: {fault}"
    next_step = "Correct it; docs/settings.md lists every setting."


class MisspeltVariable(UsageProblem):
    name: str
    location: str
    intended_name: str
    cause = "{name} in {location} is not a setting. Did you mean {intended_name}?"
    next_step = "Rename or remove it; docs/settings.md lists every setting."


class UnknownVariable(UsageProblem):
    name: str
    location: str
    cause = "{name} in {location} is not a setting."
    next_step = "Rename or remove it; docs/settings.md lists every setting."


class UnreadableFile(UsageProblem):
    path: str
    reason: str
    cause = "Cannot read {path}: {reason}."
    next_step = "Check the path, and that the file is saved as UTF-8."


class UnwritableFile(Problem):
    path: str
    reason: str
    cause = "Cannot write {path}: {reason}."
    next_step = "Make that place writable, or choose another (--out, AUTOPR_CACHE_DIR)."


class MissingProgram(UsageProblem):
    name: str
    homepage: str
    cause = "{name} is not installed, or not on PATH."
    next_step = "Install it from {homepage}."


class Declined(Problem):
    cause = "Nothing was sent to GitHub."
    next_step = "The proposal is kept; run `autopr create` when you are ready."


class Unexpected(Problem):
    detail: str
    cause = "autopr hit a bug of its own: {detail}"
    next_step = "Run again with AUTOPR_DEBUG=1 and report the traceback."
