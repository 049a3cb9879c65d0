"""Whether a run of the grading tests shows an instance resolved."""

import re
from collections.abc import Iterator

from autopr_core.loops.instances import Instance
from autopr_core.testing.values import Outcome, Results
from autopr_core.text import CUT

_FAILED_SET_UP = re.compile(r"(?m)^ERROR: setUp(?:Class|Module) \(")  # unittest then lists none of its tests
_STARTED = re.compile(r"(?m)(?:^|(?<= \.\.\. ))(\w+ \([\w.]+\))(?:\n(.*?))?? \.\.\. (skipped|expected)?")


def fault_in(results: Results, instance: Instance, *, names_tests: bool) -> str | None:
    """None if it is resolved. `names_tests` says that the runner reports each test if it gets that far."""
    if results.interruption:
        return f"The test command {results.interruption}."
    if not (instance.fail_to_pass and (results.cases or names_tests)):
        if results.found_nothing:
            return "No test ran."
        return None if results.is_clean else f"The test command failed (exit code {results.ran.exit_code})."
    outcomes = _by_any_name(results)
    for name in instance.fail_to_pass:
        if (found := _outcomes_of(name, outcomes)) != {"passed"}:
            return f"{name} {'fails' if 'failed' in found else 'did not run'}."
    did_not_load = results.groups & results.named("failed") or _FAILED_SET_UP.search(results.ran.output)
    for name in instance.pass_to_pass:  # a command may leave these out
        if "failed" in (found := _outcomes_of(name, outcomes)) or (did_not_load and not found):
            return f"{name} no longer passes."
    return None


def _by_any_name(results: Results) -> dict[str, set[Outcome]]:
    """SWE-bench names a test as its project's runner prints it."""
    outcomes: dict[str, set[Outcome]] = {}
    for name, case in results.cases.items():
        owner, _, method = name.rpartition(".")
        for spelling in (name, name.rpartition("::")[2], f"{method} ({owner})", f"{method} ({name})"):
            outcomes.setdefault(spelling, set()).add(case.outcome)
    for name, outcome in _printed_by_unittest(results.ran.output):
        outcomes.setdefault(name, set()).add(outcome)
    return outcomes


def _printed_by_unittest(output: str) -> Iterator[tuple[str, Outcome]]:
    """It prints a docstring in place of a name, and before Python 3.11 only the class of a method."""
    for name, word in re.findall(r"(?m)^(.+) \.\.\. (ok|FAIL|ERROR)$", output):
        yield name, "passed" if word == "ok" else "failed"
    # A warning or a subtest parts a name from its result. Then the closing summary tells, if there is one.
    if CUT in output or not re.search(r"(?m)^Ran \d+ tests? in", output):
        return
    failed = set(re.findall(r"(?m)^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\w+ \([\w.]+\))", output))
    for name, docstring, skipped in _STARTED.findall(output):
        for spelling in filter(None, (name, docstring)):
            yield spelling, "failed" if name in failed else "skipped" if skipped else "passed"


def _outcomes_of(name: str, outcomes: dict[str, set[Outcome]]) -> set[Outcome]:
    spellings = (name, _as_inherited(name))
    if name not in outcomes and name.count("[") > name.count("]"):  # published cut at its first space
        return {each for known, found in outcomes.items() if known.startswith(spellings) for each in found}
    return {each for spelling in spellings for each in outcomes.get(spelling, ())}


def _as_inherited(name: str) -> str:
    """pytest's report has only a dotted owner for a test that is defined in another file."""
    address, bracket, parameters = name.partition("[")
    owner, colons, test = address.rpartition("::")
    dotted = ".".join(part.removesuffix(".py").replace("/", ".") for part in owner.split("::"))
    return f"{dotted}{colons}{test}{bracket}{parameters}"
