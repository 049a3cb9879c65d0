"""Cases that pytest renumbers, and test scripts that are chains."""

import pytest

from autopr_core.doctor.machine import judge_tests
from autopr_core.testing.chains import runner_step
from autopr_core.testing.changed import Touched
from autopr_core.testing.comparison import compare
from autopr_core.testing.values import Case, Ran, Results


def run(rows):
    """`rows` reads "passes fails:error"."""
    cases = [Case("t.py::other", "passed")]
    for row, _, error in (word.partition(":") for word in rows.split()):
        cases.append(Case(f"t.py::f[{row}]", "failed" if error else "passed", error and f"E {error}"))
    return Results(Ran(int(":" in rows), "", 1, False), {case.name: case for case in cases})


@pytest.mark.parametrize(
    ("before", "after", "added", "removed", "new_failures"),
    [
        ("t0-a t1-b t2-c", "t0-a t1-x t2-b t3-c", "t1-x", "", ""),
        ("t0-a t1-b t2-c", "t0-a t1-c", "", "t1-b", ""),
        ("t0-a t1-b", "t0-x t1-y t2-a", "t0-x t1-y", "t1-b", ""),
        ("t0-a", "", "", "t0-a", ""),
        ("t0 t1:old", "t0 t1 t2:old", "t1", "", ""),
        ("t0 t1:old", "t0 t1:new t2:old", "t1", "", "t1"),
        ("t0 t1:old", "t0 t1:new t2", "t2", "", "t1"),
        ("t0 t1:same", "t0 t1:same t2:same", "t2", "", "t2"),
        ("t0 t1:same", "t0:same t1", "", "", "t0"),
        ("t0-a:old", "t0-x t1-a:other", "t0-x", "", "t1-a"),
        ("a:old", "a:old b", "b", "", ""),
        ("a:old", "a:other b", "b", "", "a"),
        ("t0 t1 t2:old", "t0 t1:old", "", "t1_(before)", ""),
        ("ipv4:x a b c d e f", "ipv6:x a b c d e f", "ipv6", "ipv4", "ipv6"),
        ("1:old", "1_0:old 1_1", "1_1", "", ""),
    ],
)
def test_a_case_is_followed_to_its_new_number(before, after, added, removed, new_failures):
    evidence = compare(run(before), run(after), Touched(("t.py",))).evidence
    found = [evidence.added, evidence.removed, evidence.new_failures]
    rows = [" ".join(name[8:].replace("] ", "_").rstrip("]") for name in names.first) for names in found]
    assert rows == [added, removed, new_failures]
    assert evidence.verdict == ("failed" if new_failures else "passed")


@pytest.mark.parametrize(
    ("script", "command"),
    [
        (
            r'cross-env TZ=A npm run tz && jest --coverage --coverageThreshold="{ \"a\": 1 }" && npm run tz',
            "jest --coverage=false",
        ),
        ("echo 'a && b' 2>&1&&npm run unit; eslint .", "echo 'a && b' 2>&1; export CI=1; vitest run"),
        ("TZ=A npm run tz", "export TZ=A; date; jest test/tz.test --coverage=false"),
        ("jest", None),
        ("cd web && jest", None),
        ("eslint . && karma start", None),
        ("npm run test && npm run test", None),
    ],
)
def test_the_runner_of_a_chain(script, command):
    step = runner_step({"test": script, "tz": "date && jest test/tz.test", "unit": "CI=1 vitest run"}, [])
    assert (step and step.preparation + step.command) == command


def test_a_trial_that_is_stopped_has_a_next_step():
    assert "--test-command" in judge_tests("make test", Results(Ran(-9, "", 10, True))).fix
