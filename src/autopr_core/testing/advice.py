"""What `solve` and `doctor` tell someone whose test command gives no verdict."""

from autopr_core.secrets import redact
from autopr_core.testing.evidence import Evidence
from autopr_core.testing.values import Results
from autopr_core.text import shorten

_LAST_LINES = 6
_HOW = "with `--test-command`, or as `test_command` in .github/autopr.toml"
SET_A_COMMAND = f"Give a command that runs the tests {_HOW}."
SET_A_QUICKER_COMMAND = f"Raise `test_timeout` or `max_seconds`, or give a quicker command {_HOW}."
SET_A_QUIETER_COMMAND = f"Give a command that prints less {_HOW}."
FIX_THE_FAILURES = "Fix what is listed under Evidence before merging."
SET_A_COMMAND_THAT_GOES_ON = f"Give a command that goes on after a failure, or leaves that test out, {_HOW}."
GIVE_IT_TOOLS = (
    "The sandbox has no network, so install what the tests need first: here (in .venv, or with `npm install` "
    "or `go mod download`), or with `setup_command`. Name a toolchain that is not on PATH in "
    f"AUTOPR_SANDBOX_MOUNTS, and ignored files in AUTOPR_SANDBOX_COPY. Or give another command {_HOW}."
)


def with_last_lines(what_happened: str, results: Results) -> str:
    return _quoting(what_happened, _lines(results.ran.output)[-_LAST_LINES:])


def choose_next_step(results: Results | None, load_error: str = "") -> str:
    """`results` is the run that an untested verdict rests on, or None if the time ran out before it."""
    if not results or results.ran.timed_out:
        return SET_A_QUICKER_COMMAND
    if load_error:
        return GIVE_IT_TOOLS
    if results.is_truncated:
        return SET_A_QUIETER_COMMAND
    if results.is_clean:
        return SET_A_COMMAND
    if results.abandoned and results.named("passed") and not results.interruption:
        return SET_A_COMMAND_THAT_GOES_ON
    return GIVE_IT_TOOLS


def explain_untested(evidence: Evidence, results: Results | None, load_error: str) -> str:
    """Return the reason, the output that explains it, and the next step."""
    lines = _lines(load_error)[:_LAST_LINES]
    if results and not lines and evidence.regression == "unchecked":
        lines = _lines(results.ran.output)[-_LAST_LINES:]
    return f"{_quoting(f'Untested: {evidence.reason}', lines)}\n→ {evidence.next_step}"


def _lines(text: str) -> list[str]:
    return [line for line in redact(text).splitlines() if line.strip()]


def _quoting(what_happened: str, lines: list[str]) -> str:
    return "\n  ".join([f"{what_happened}.", *(shorten(line, 200) for line in lines)])
