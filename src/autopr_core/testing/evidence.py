"""What the harness recorded, and how a pull request shows it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, Self

from autopr_core.markdown.safety import code_span, safe_line
from autopr_core.secrets import redact
from autopr_core.testing.values import Interruption
from autopr_core.text import one_line, shorten

Verdict = Literal["passed", "failed", "untested"]
Regression = Literal["unchecked", "proven", "unloadable", "passes_anyway", "no_test", "no_fix", "unclear"]

_SHOWN = 10
_REGRESSION: dict[Regression, str] = {
    "unchecked": "not run.",
    "proven": "tests **fail without the fix and pass with it**.",
    "unloadable": "the added or changed tests pass with the change and do not load without it. "
    "That shows that they need it, but not that they catch the old behaviour.",
    "passes_anyway": "the added or changed tests **also pass without the change, so they prove nothing** "
    "about it.",
    "no_test": "**no test was added or changed**, so none was written to show that this works.",
    "no_fix": "only test files changed, so there is no fix to take away.",
    "unclear": "the added or changed tests **could not be shown to fail** without the change.",
}


@dataclass(frozen=True)
class Names:
    """The first few of `total` names."""

    total: int = 0
    first: tuple[str, ...] = ()

    @classmethod
    def of(cls, names: Iterable[str]) -> Self:
        ordered = sorted(names)
        return cls(len(ordered), tuple(shorten(redact(one_line(name)), 160) for name in ordered[:_SHOWN]))


@dataclass(frozen=True)
class Tally:
    exit_code: int
    seconds: float
    passed: int = 0
    failed: int = 0
    skipped: int = 0
    interruption: Interruption | None = None


@dataclass(frozen=True)
class Evidence:
    verdict: Verdict
    reason: str = ""  # why it is not "passed"
    sandbox: str = ""
    command: str = ""
    only: Names = Names()  # the test files that ran, if not the whole suite
    before: Tally | None = None
    after: Tally | None = None
    new_failures: Names = Names()
    old_failures: Names = Names()
    fixed: Names = Names()
    added: Names = Names()
    changed: Names = Names()
    removed: Names = Names()
    newly_skipped: Names = Names()
    changed_files: Names = Names()
    regression: Regression = "unchecked"
    proving: Names = Names()
    step_of: str = ""  # the compound command that `command` was taken from
    whole_passed: bool = False  # whether that one passed with the change
    next_step: str = ""  # what a person can do about `reason`
    flaky: Names = Names()  # tests that failed once and passed on a rerun
    contradicted: Names = Names()  # edited tests whose original version fails with the change


@dataclass(frozen=True)
class Check:
    evidence: Evidence
    feedback: str | None  # for the model, when a repair or a test is due


def untested(reason: str, next_step: str = "") -> Evidence:
    return Evidence("untested", reason, next_step=next_step)


def warning(evidence: Evidence) -> str | None:
    if evidence.verdict == "passed":
        return None
    lead = "Tests fail with this change" if evidence.verdict == "failed" else "This change is untested"
    reason = safe_line(shorten(evidence.reason, 500).rstrip(". "))
    next_step = safe_line(shorten(evidence.next_step, 500))
    return f"**{lead}:** {reason}. {next_step}".rstrip()


def render(evidence: Evidence, *, is_bug: bool) -> str:
    blocks = [warning(evidence)]
    if evidence.after:
        blocks += [_setting(evidence), _table(evidence), "\n".join(_findings(evidence, is_bug))]
    return "\n\n".join(filter(None, blocks))


def _setting(evidence: Evidence) -> str:
    sandbox = code_span(shorten(evidence.sandbox, 20))
    where = "on the host, with no sandbox" if evidence.sandbox == "none" else f"in {sandbox}, with no network"
    ran = f"autopr ran {code_span(shorten(evidence.command, 300))} {where}."
    if evidence.step_of:
        whole = (
            "passes too"
            if evidence.whole_passed
            else "does not pass here, so **its other steps are unchecked**"
        )
        ran += f" That is part of {code_span(shorten(evidence.step_of, 300))}, which as a whole {whole}."
    elif _may_skip_steps(evidence):
        ran += " It fails with and without the change, so **any steps after the failing one are unchecked**."
    if not evidence.only.total:
        return ran
    if evidence.after and evidence.after.interruption:
        return f"{ran} It got no further than {_listed(evidence.only)}."
    why = "" if evidence.verdict == "failed" else ", because the whole suite did not finish"
    return f"{ran} **Only the related tests ran**{why}: {_listed(evidence.only)}."


def _may_skip_steps(evidence: Evidence) -> bool:
    has_steps = "&&" in evidence.command or not {"make", "gmake", "just"}.isdisjoint(evidence.command.split())
    exit_codes = [tally and tally.exit_code for tally in (evidence.before, evidence.after)]
    return has_steps and evidence.verdict == "passed" and all(exit_codes)


def _table(evidence: Evidence) -> str:
    rows = [f"| Before | {_summary(evidence.before)} |", f"| After | {_summary(evidence.after)} |"]
    return "\n".join(["| | Result |", "|---|---|", *rows])


def _summary(tally: Tally | None) -> str:
    if not tally:
        return "not run"
    counts = {"passed": tally.passed, "failed": tally.failed, "skipped": tally.skipped}
    parts = [f"{number:,} {word}" for word, number in counts.items() if number]
    if tally.interruption:
        parts.append(f"the command {tally.interruption}")
    elif not parts or (tally.exit_code and not tally.failed):
        parts.append(f"exit code {tally.exit_code}")
    return f"{', '.join(parts)} ({tally.seconds:.1f} s)"


def _findings(evidence: Evidence, is_bug: bool) -> Iterator[str]:
    if evidence.regression != "unchecked" or is_bug:
        label = "Regression check" if is_bug else "Check of the tests"
        yield f"- {label}: {_REGRESSION[evidence.regression]}"
    for label, names in {
        "Failing without the change, passing with it": evidence.proving,
        "**New failures**": evidence.new_failures,
        "Failing before the change too": evidence.old_failures,
        "Failing before, passing now": evidence.fixed,
        "Flaky, as they failed in only one of two runs": evidence.flaky,
        "Tests added": evidence.added,
        "**Existing tests changed**": evidence.changed,
        "**Failing in their original version**": evidence.contradicted,
        "**Existing tests removed or no longer run**": evidence.removed,
        "**Existing tests now skipped**": evidence.newly_skipped,
        "Existing test files edited or deleted": evidence.changed_files,
    }.items():
        if names.total:
            yield f"- {label}: {_listed(names)}"


def _listed(names: Names) -> str:
    shown = [code_span(shorten(name, 160)) for name in names.first[:_SHOWN]]
    rest = names.total - len(shown)
    return ", ".join(shown) + (f" and {rest:,} more" if rest > 0 else "")
