"""Verdicts on what real runners printed, shortened."""

from dataclasses import replace

import pytest

from autopr_core.testing.changed import Touched, touched_tests
from autopr_core.testing.comparison import compare
from autopr_core.testing.evidence import render
from autopr_core.testing.loading import load_error
from autopr_core.testing.reports import read_results
from autopr_core.testing.runners import recognise
from autopr_core.testing.values import Edited, Ran
from tests.core.test_testing import run

CARGO = "test a ... ok\ntest b ... FAILED\nerror: test failed, to rerun pass `--lib`\n"
PANIC = "--- PASS: TestA (0s)\n--- FAIL: TestB (0s)\npanic: 1\nFAIL\tm/p\t0.1s\n"
TAP = "ok 1 a\nnot ok 2 b\n1..2\n"


def read(output, command=""):
    stops_early = recognise(command, "", []).stops_early
    return read_results(Ran(1, output, 1, False), [], "/p", stops_early=stops_early)


@pytest.mark.parametrize(
    ("command", "output", "edited", "verdict"),
    [
        ("cargo test", CARGO, "src/lib.rs", "untested"),
        ("cargo test --no-fail-fast", f"{CARGO}error: 1 target failed:\n", "src/lib.rs", "passed"),
        ("go test ./...", PANIC, "p/a.go", "untested"),
        ("go test ./...", PANIC, "q/a.go", "passed"),
        ("make test", f"{TAP}!!!!! stopping after 1 failures !!!!!\n", "a.py", "untested"),
        ("python -m unittest -f", TAP, "a.py", "untested"),
        ("vitest run --bail=1", TAP, "a.js", "untested"),
        ("vitest run --bail=0", TAP, "a.js", "passed"),
        ("mocha --bail", TAP, "a.js", "passed"),
    ],
)
def test_a_run_that_stops_at_an_old_failure_vouches_for_nothing(command, output, edited, verdict):
    results = read(output, command)
    assert compare(results, results, Touched(edited=(edited,))).evidence.verdict == verdict


def test_mocha_is_told_to_go_on():
    assert recognise("mocha --bail", "", []).invocation((), "R").endswith("--no-bail")


def test_a_failure_that_the_base_did_not_get_to_is_neither_new_nor_old():
    after = read("test b ... ok\n" + CARGO.replace("test b", "test c"))
    evidence = compare(read(CARGO), after, Touched()).evidence
    assert evidence.verdict == "untested"
    assert evidence.new_failures.total == evidence.old_failures.total == evidence.added.total == 0


@pytest.mark.parametrize(("command", "warns"), [("make test", True), ("a && b", True), ("pytest", False)])
def test_steps_after_an_old_failure_are_called_unchecked(command, warns):
    evidence = replace(compare(run("+a -b"), run("+a -b"), Touched()).evidence, command=command)
    assert ("are unchecked" in render(evidence, is_bug=False)) == warns


NEW = {"test_a.py": "def test_new(): pass\n"}


@pytest.mark.parametrize(
    ("before", "after", "written", "verdict"),
    [
        ("+b", "+b ?test_a.py::test_new", NEW, "untested"),
        ("+b", "+b", NEW, "untested"),
        ("+b", "+b +test_a.py::test_new[1] ?test_a.py::test_new[2]", NEW, "passed"),
        ("+b !test_a.py", "+b +test_a.py::test_old -test_a.py::test_new", NEW, "failed"),
        ("+b -hook", "+b -hook", {"test/a.js": "  it('new', () => {})"}, "untested"),
        ("+m::TestOld", "+m::TestOld", {"a_test.go": "func TestNew(t *testing.T) {}"}, "untested"),
        ("+b -test_a.py::x", "+b -test_a.py::x", {"test_a.py": ""}, "untested"),
        ("+b", "+b", {"tests/helpers.py": "def test_client(): pass"}, "passed"),
        ("+b", "+b", {"tests/fixtures/test_a.py": "def test_new(): pass"}, "passed"),
        ("+b -test_a.py::x", "+b -test_a.py::x", {}, "untested"),
        ("+b +test_a.py::x", "+b ?test_a.py::x", {}, "untested"),
        ("+test_b.py::x -test_b.py::y", "+test_b.py::x -test_b.py::y", {}, "passed"),
        ("+test_a.py::x -test_a.py::y", "+test_a.py::x -test_a.py::y", {}, "passed"),
        ("+a -b", "+a -b", {}, "passed"),
    ],
)
def test_one_of_the_tests_that_speak_for_a_change_must_pass(before, after, written, verdict):
    edits = {path: Edited(text.encode(), False) for path, text in {"a.py": "", **written}.items()}
    touched = touched_tests(edits, {}, ["test_a.py"])
    assert compare(run(before), run(after), touched).evidence.verdict == verdict


def test_a_folder_of_another_go_module_is_no_failure():
    assert not read("main module (m) does not contain package m/s\nFAIL\t./s [setup failed]\n").cases


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [("-", "+-", "passed"), ("+-", "-", "passed"), ("-", "--", "failed"), ("-+", "+-", "failed")],
)
def test_a_namesake_is_not_blamed_for_an_old_failure(before, after, verdict):
    def tap(marks):
        return read(
            "ok 1 other\n" + "".join(f"{'not ' * (mark == '-')}ok 1 works\n" for mark in marks) + "1..3"
        )

    assert compare(tap(before), tap(after), Touched(("a.test.js",))).evidence.verdict == verdict


@pytest.mark.parametrize(("rows", "verdict"), [("5", "passed"), ("15", "failed")])
def test_an_old_subtest_does_not_hide_a_new_failure(rows, verdict):
    def failing(rows):
        failures = "".join(f"FAIL: b (m.T.b) (i={row})\n" for row in rows)
        return read(f"a (m.T.a) ... ok\nb (m.T.b) ... \n{failures}Ran 2 tests in 0s\n")

    assert compare(failing("56"), failing(rows), Touched()).evidence.verdict == verdict


@pytest.mark.parametrize(
    ("output", "error"),
    [
        (
            "# m [m.test]\n./a.go:3: undefined: x\nFAIL\tm [build failed]\nok  \tm/o\n",
            "./a.go:3: undefined: x",
        ),
        ("Error: no x\n  at y\n✖ a.test.js (1ms)\nError: other\n✔ b (1ms)\nℹ tests 2\n", "Error: no x"),
        (
            "m (unittest.loader._FailedTest.m) ... ERROR\nERROR: m (unittest.loader._FailedTest.m)\n"
            "ImportError: Failed to import test module: m\n"
            "  import x\nImportError: no x\n\nRan 1 test in 0s\n",
            "ImportError: no x",
        ),
    ],
)
def test_the_load_error_is_found_in_the_output(output, error):
    results = read(output)
    assert load_error(min(results.groups), results).strip() == error


@pytest.mark.parametrize(
    ("tests", "touched", "verdict"),
    [
        ("+b.py::x -b.py::y", Touched(related=("a.py",)), "untested"),
        ("+b.py::x", Touched(related=("a.py",)), "passed"),
        ("+b.py::x -b.py::y", Touched(titles=frozenset({"new"})), "untested"),
        ("+b.py::x", Touched(titles=frozenset({"new"})), "passed"),
    ],
)
def test_only_a_script_that_succeeds_is_trusted_with_tests_that_it_does_not_name(tests, touched, verdict):
    assert compare(run(tests), run(tests), touched, is_script=True).evidence.verdict == verdict
