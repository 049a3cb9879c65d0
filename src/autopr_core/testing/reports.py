"""Reads per-test results from report files, or else from what a runner printed."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from xml.etree import ElementTree

from autopr_core.testing import details
from autopr_core.testing.confinement import OUTPUT_LIMIT
from autopr_core.testing.stopping import abandoned
from autopr_core.testing.values import Case, Outcome, Ran, Results
from autopr_core.text import CUT, clip

_OUTCOMES: dict[str, Outcome] = {
    **dict.fromkeys(["ok", "PASS", "passed", "✔"], "passed"),
    **dict.fromkeys(["not ok", "FAIL", "FAILED", "ERROR", "failed", "✖"], "failed"),
}
_NOTHING_RAN = re.compile(
    r"^(?:[#ℹ] tests 0$|Ran 0 tests|running 0 tests|[= ]{0,80}no tests ran|No tests? (?:files )?found"
    r"|\[INFO\] No tests to run|  0 passing|> Task :test NO-SOURCE|g?make: Nothing to be done"
    r"|g?make: '\w+' is up to date)|\[no test files\]$",
    re.MULTILINE,
)
_SOMETHING_RAN = re.compile(r"^ok\s|^Ran [1-9]|^running [1-9]|\b[1-9]\d{0,9} pass(?:ed|ing)", re.MULTILINE)


def read_results(
    ran: Ran,
    reports: Sequence[str],
    directory: str,
    *,
    expects_cases: bool = False,
    stops_early: bool = False,
) -> Results:
    found = [case for report in reports for case in _from_report(report)]
    is_cut = CUT in ran.output
    if not is_cut:  # half a list would hide failures
        found += [case for read in (_tap, _node, _go, _cargo, _unittest) for case in read(ran.output)]
    found = [_make_relative(case, directory) for case in found]
    silent = expects_cases and ran.exit_code == 0 and not is_cut
    said_so = bool(_NOTHING_RAN.search(ran.output)) and not _SOMETHING_RAN.search(ran.output)
    collected_none = ran.exit_code == 5 and bool(reports)  # pytest's code for it
    found_nothing = not found and (silent or said_so or collected_none)
    unfinished = ("",) if stops_early else abandoned(ran.output)
    return Results(
        replace(ran, output=clip(ran.output, OUTPUT_LIMIT)),
        _by_name(found),
        found_nothing,
        unfinished if ran.exit_code else (),
        is_truncated=is_cut and not found,
    )


def _make_relative(case: Case, directory: str) -> Case:
    detail = case.detail.replace(f"file://{directory}/", "").replace(f"{directory}/", "")
    return replace(case, name=case.name.removeprefix(f"{directory}/"), detail=detail)


def _by_name(cases: Iterable[Case]) -> dict[str, Case]:
    """Namesakes are numbered, or an old failure would hide a new one."""
    seen = Counter[str]()
    named = {}
    for case in cases:
        seen[case.name] += 1
        name = case.name if seen[case.name] == 1 else f"{case.name} ({seen[case.name]})"
        named[name] = replace(case, name=name)
    return named


def _outcome(word: str) -> Outcome:
    return _OUTCOMES.get(word, "skipped")


def _from_report(report: str) -> list[Case]:
    try:
        return list(_jest(report) if report.startswith("{") else _junit(report))
    except (ElementTree.ParseError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return []  # the code under test could write anything there


def _junit(report: str) -> Iterator[Case]:
    if "<!ENTITY" in report:
        return
    for test in ElementTree.fromstring(report).iter("testcase"):
        file, owner, name = (test.get(key, "") for key in ("file", "classname", "name"))
        module = file.removesuffix(".py").replace("/", ".")
        is_group = not owner and name == module
        if file and f"{owner}.".startswith(f"{module}."):  # back to pytest's own form
            owner = file + owner.removeprefix(module).replace(".", "::")
        faults = [child for child in test if child.tag in ("failure", "error")]
        outcome: Outcome = "failed" if faults else "passed" if test.find("skipped") is None else "skipped"
        detail = "\n".join(fault.text or fault.get("message", "") for fault in faults)
        yield Case(file if is_group else f"{owner}::{name}", outcome, detail, is_group)


def _jest(report: str) -> Iterator[Case]:
    for file in json.loads(report)["testResults"]:
        tests = file["assertionResults"]
        if file["status"] == "failed" and all(test["status"] != "failed" for test in tests):
            yield Case(str(file["name"]), "failed", str(file["message"]), is_group=True)
        for test in tests:
            detail = "\n".join(test["failureMessages"] or [])
            yield Case(f"{file['name']}::{test['fullName'].strip()}", _outcome(test["status"]), detail)


def _tap(output: str) -> Iterator[Case]:
    if re.search(r"(?m)^1\.\.\d+", output):
        for word, name, block in re.findall(
            r"(?m)^ *(ok|not ok) \d+ (?:- )?(.+)((?:\n ++(?!ok \d|not ok \d|# Subtest|1\.\.\d).*+|\n *+$)*+)",
            output,
        ):
            only_sums_up = "type: 'suite'" in block and (word == "ok" or "subtestsFailed" in block)
            if not only_sums_up:
                yield _node_case(word, name, block if word == "not ok" else "")


def _node(output: str) -> Iterator[Case]:
    # Each run ends with its counts, and then lists its failures again.
    errors = details.read_node_errors(output)
    for run in re.split(r"(?m)^ℹ tests \d+$", output)[:-1]:
        fresh = run.partition("\n> ")[2] if "✖ failing tests:" in run else run
        suites = {("✔", name) for name in re.findall(r"(?m)^ *▶ (.+)", fresh)}
        for mark, name, note in re.findall(r"(?m)^ *([✔✖﹣⚠]) (.+) \([\d.]+ms\)( # .*)?$", fresh):
            if (mark, name) not in suites:
                yield _node_case(mark, name + (" # SKIP" if note else ""), errors.get(name, ""))


def _node_case(word: str, title: str, detail: str) -> Case:
    name, *skipped = re.split(r"(?i) # (?:skip|todo)", title)
    is_file = bool(re.fullmatch(r"\S+\.[cm]?[jt]s", name))
    outcome = "skipped" if skipped or (is_file and _outcome(word) == "passed") else _outcome(word)
    # Why a file did not load is printed outside its block.
    return Case(name, outcome, "" if is_file else detail, is_group=is_file)


def _go(output: str) -> Iterator[Case]:
    tests: list[tuple[str, str]] = []
    package_start = 0
    for match in re.finditer(r"(?m)^ *--- (PASS|FAIL|SKIP): (\S+)|^(ok|FAIL) *\t(\S+)", output):
        word, name, verdict, package = match.groups()
        if name:
            tests.append((word, name))
            continue
        errors = details.read_go_errors(output[package_start : match.start()]) if verdict == "FAIL" else {}
        package_start = match.end()
        for result, test in tests:
            yield Case(
                f"{package}::{test}", _outcome(result), errors.get(test, "") if result == "FAIL" else ""
            )
        is_foreign = package.startswith("./")  # a folder that the module does not contain
        if verdict == "FAIL" and not is_foreign and all(result != "FAIL" for result, _ in tests):
            yield Case(package, "failed", is_group=True)
        tests = []


def _cargo(output: str) -> Iterator[Case]:
    errors = details.read_cargo_errors(output)
    for name, word in re.findall(r"(?m)^test (.+) \.\.\. (ok|FAILED|ignored)\b", output):
        yield Case(re.sub(r" \(line \d+\)", "", name), _outcome(word), errors.get(name, ""))


def _unittest(output: str) -> Iterator[Case]:
    if not re.search(r"(?m)^Ran \d+ tests? in", output):
        return
    # What a test prints can come between its name and its result, so failures are read from the summary.
    failed = defaultdict[str, set[str]](set)
    for name, subtest in re.findall(r"(?m)^(?:FAIL|ERROR|UNEXPECTED SUCCESS): \w+ \(([\w.]+)\)(.*)", output):
        failed[name].add(re.sub(r"0x[0-9a-f]+|/tmp/\w+", "", subtest))
    listed = re.findall(r"(?m)^\w+ \(([\w.]+)\)(?:\n.*)?? \.\.\. (skipped|expected)?", output)
    for name, skipped in listed:
        if name not in failed:
            yield Case(name, "skipped" if skipped else "passed")
    errors = details.read_unittest_errors(output)
    for name in failed if listed else ():
        module = name.removeprefix("unittest.loader._FailedTest.")
        yield Case(
            module,
            "failed",
            errors.get(name, ""),
            is_group=module != name,
            failed_parts=frozenset(failed[name] - {""}),
        )
