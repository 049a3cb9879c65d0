"""Compares a run of the change with a run of the base. `before` is None if the base was not run."""

from dataclasses import replace

from autopr_core.secrets import redact
from autopr_core.testing.changed import Touched
from autopr_core.testing.confinement import TEST_OUTPUT_LIMIT
from autopr_core.testing.evidence import Check, Evidence, Names, Tally, Verdict
from autopr_core.testing.failures import FailureChange, find_changed_failures
from autopr_core.testing.loading import is_cut_short, unloaded
from autopr_core.testing.reach import shortfall
from autopr_core.testing.renumbering import renumbered
from autopr_core.testing.titles import titled
from autopr_core.testing.values import NO_TESTS, Results
from autopr_core.text import clip, count

_FEEDBACK = 6000
_DETAILED = 4
_PYTEST_REFUSED = 4  # it runs none of the files that it is given if one does not exist yet


def compare(before: Results | None, after: Results, touched: Touched, *, is_script: bool = False) -> Check:
    """A script is any command but a plain runner. It may have several steps."""
    tally = _tally(before) if before and before is not NO_TESTS else None
    before = before and renumbered(before, after, touched)
    verdict, reason = _judge(before, after, touched)
    if verdict == "passed" and before and after.cases:
        added = added_tests(before, after, touched)
        if missed := shortfall(after, touched, added, is_script=is_script):
            verdict, reason = "untested", missed
    evidence = Evidence(
        verdict,
        reason,
        before=tally,
        after=_tally(after),
        changed=Names.of(touched.tests),
        changed_files=Names.of(touched.files),
        flaky=Names.of(after.flaky),
    )
    new = set[str]()
    if before and _is_baseline(before):
        new = _new_failures(before, after, touched)
        evidence = replace(
            evidence,
            new_failures=Names.of(new),
            old_failures=Names.of(name for name in after.named("failed") - new if not before.left_out(name)),
            fixed=Names.of(before.named("failed") & after.named("passed")),
            added=Names.of(added_tests(before, after, touched)),
            removed=Names.of(_vanished(before, after)),
            newly_skipped=Names.of(after.named("skipped") & before.cases.keys() - before.named("skipped")),
        )
    return Check(evidence, _feedback(reason, new, after) if verdict == "failed" else None)


def added_tests(before: Results, after: Results, touched: Touched) -> set[str]:
    if not (before.cases or before.found_nothing):
        return set()
    new = after.cases.keys() - before.cases.keys() - after.groups
    if before.found_nothing and before.ran.exit_code == _PYTEST_REFUSED:
        return {name for name in new if name.partition("::")[0] in touched.edited}
    return {name for name in new if not (inside(name, before) or before.left_out(name))}


def inside(name: str, results: Results) -> bool:
    """Whether the test belongs to a file or package that did not load."""
    broken = results.cases.get(name.partition("::")[0])
    return bool(broken and broken.is_group and broken.outcome == "failed")


def _judge(before: Results | None, after: Results, touched: Touched) -> tuple[Verdict, str]:
    if after.is_clean and (after.is_truncated or (before and before.is_truncated)):
        return (
            "untested",
            f"the test output is over {TEST_OUTPUT_LIMIT >> 20} MiB, so its results cannot be read",
        )
    if after.is_clean:
        names_tests = after.cases or (before and before.cases)
        if after.found_nothing or (names_tests and not after.named("passed")):
            return "untested", "no test ran"
        return "passed", ""
    fault = f"the test command {after.interruption or f'fails with exit code {after.ran.exit_code}'}"
    if not before and after.lacks_program:
        return "untested", fault
    if not before:
        return "untested", f"{fault}, and there was no time to compare with the base"
    if not _is_baseline(before):
        return "untested", f"{fault}, and the base gives no results to compare with"
    if after.ran.timed_out and before.ran.seconds > after.ran.seconds / 2:
        return "untested", f"{fault}, and the base is nearly as slow"
    if new := _new_failures(before, after, touched):
        return "failed", f"{count(len(new), 'new failure')}"
    if after.interruption or before.is_clean or not after.cases:
        return "failed", fault
    if any(map(before.left_out, after.named("failed"))):
        return "untested", "a test fails that the base did not get to, as it stops at an earlier failure"
    if is_cut_short(after, touched):
        return "untested", "the tests stop at a failure that the base has too, so later ones did not run"
    stopped_early = _vanished(before, after) and not touched.files
    if stopped_early or after.ran.exit_code != before.ran.exit_code or not after.named("failed"):
        return "untested", f"{fault}, and the failures of the base do not explain it"
    if unreached := Names.of(unloaded(after, touched)).first:
        return "untested", f"the tests of {unreached[0]} do not load, with the change or without it"
    if not after.named("passed"):
        return "untested", "no test passes, with the change or without it"
    return "passed", ""


def _is_baseline(before: Results) -> bool:
    return before.is_clean or (bool(before.cases) and not before.interruption)


def _new_failures(before: Results, after: Results, touched: Touched) -> set[str]:
    new = after.named("failed") - before.named("failed")
    new |= find_changed_failures(before, after, touched, FailureChange.NEW)
    unknown = {name for name in new if inside(name, before) or before.left_out(name)}
    return new - unknown | titled(unknown, touched.titles)


def _vanished(before: Results, after: Results) -> set[str]:
    if after.interruption or not (after.cases or after.found_nothing):
        return set()
    return {
        name for name in before.cases.keys() - after.cases.keys() - before.groups if not inside(name, after)
    }


def _tally(results: Results) -> Tally:
    ran = results.ran
    passed, failed, skipped = results.named("passed"), results.named("failed"), results.named("skipped")
    return Tally(
        ran.exit_code, round(ran.seconds, 1), len(passed), len(failed), len(skipped), results.interruption
    )


def _feedback(reason: str, new: set[str], after: Results) -> str:
    """Where the runner says why each test failed, old failures stay out of the model's sight."""
    lines = [f"Tests fail with your change: {reason}.", *(f"- {name}" for name in Names.of(new).first)]
    cases = [after.cases[name] for name in sorted(new)[:_DETAILED]]
    if cases and all(case.detail for case in cases):
        room = _FEEDBACK // len(cases)
        lines += [f"\n{redact(case.name)[:160]}:\n{clip(redact(case.detail), room)}" for case in cases]
    else:
        lines += ["\nOutput:", clip(redact(after.ran.output), _FEEDBACK)]
    return "\n".join(lines)
