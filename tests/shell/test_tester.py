"""The harness, with real bubblewrap and real pytest."""

import json
import os
import subprocess
import sys
import time
import venv
from contextlib import ExitStack
from pathlib import Path

import pytest

from autopr_core.testing.evidence import render
from autopr_core.testing.gaps import Goal
from autopr_core.testing.values import Edited
from autopr_shell.git import Git
from autopr_shell.sandbox.choose import choose_sandbox
from autopr_shell.sandbox.tester import Tester, detect_command, detect_step
from autopr_shell.sandbox.workspace import open_workspace
from tests.rig.repo import OFFLINE_PIP, PROJECT

# Loading this project's own plugins would double the time of every run.
PYTEST = "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -m pytest -q"
BUGGY, FIXED = "def double(x):\n    return x + 2\n", "def double(x):\n    return x * 2\n"
OLD = "from calc import double\n\ndef test_two():\n    assert double(2) == 4\n"
NEW = "\ndef test_three():\n    assert double(3) == 6\n"
CALL_CALC = "python -c 'import calc; calc.double(1)' || exit 1\n"
BROKEN = "def test_broken():\n    assert 'old trouble' == ''\n"


def edits(**files):
    return {f"{name}.py": text and Edited(text.encode(), False) for name, text in files.items()}


def prove(tester, check):
    return tester.prove(check, Goal()).evidence


@pytest.fixture
def harness(repo, need, monkeypatch):
    need("bwrap")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    with ExitStack() as stack:

        def start(files=None, command=PYTEST, timeout=60, seconds=600):
            base = repo.commit("Add", {"calc.py": BUGGY, "test_calc.py": OLD} | (files or {}))
            sandbox = choose_sandbox("bwrap", None)
            start.workspace = stack.enter_context(open_workspace(Git(repo.path), base, sandbox))
            start.runs = []
            deadline = time.monotonic() + seconds
            step = detect_step(start.workspace, command)
            return Tester(
                start.workspace, command, timeout, deadline, lambda p: start.runs.append(p.message), step
            )

        yield start


def test_a_fix_is_proven_and_an_old_failure_is_not_blamed(harness):
    tester = harness({"test_other.py": BROKEN}, f"{PYTEST} -x")
    change = edits(calc=FIXED, test_calc=OLD + NEW)
    check = tester.check(change, ["test_calc.py"])
    evidence = prove(tester, check)
    assert (evidence.verdict, evidence.regression, check.feedback) == ("passed", "proven", None)
    assert evidence.proving.first == evidence.added.first == ("test_calc.py::test_three",)
    assert evidence.old_failures.first == ("test_other.py::test_broken",)
    assert (evidence.before.passed, evidence.after.passed, evidence.changed.total) == (1, 2, 0)
    assert "fail without the fix and pass with it" in render(evidence, is_bug=True)
    assert harness.runs.count("Running the tests at the base") == 1
    harness.workspace.show(change)
    assert harness.workspace.run("cat calc.py", 10).output == FIXED
    assert detect_command(harness.workspace) == "python3 -m pytest"


def test_a_related_failure_comes_back_before_the_suite_runs(harness):
    tester = harness({"test_calc.py": OLD + BROKEN})
    for wrong in ("x + 3", "x + 4"):
        check = tester.check(edits(calc=BUGGY.replace("x + 2", wrong)), ["test_calc.py", "test_gone.py"])
        assert check.evidence.new_failures.first == ("test_calc.py::test_two",)
    assert "assert 6 == 4" in check.feedback
    assert "old trouble" not in check.feedback
    assert harness.runs == [
        "Running 1 test file with the change",
        "Running 1 test file at the base",
        "Running 1 test file again, in case a failure is flaky",
        "Running 1 test file with the change",
        "Running 1 test file again, in case a failure is flaky",
    ]


@pytest.mark.parametrize(
    ("change", "regression"),
    [
        (edits(calc=FIXED), "no_test"),
        (edits(calc=FIXED, test_new=OLD), "passes_anyway"),
        (edits(extra="y = 1\n", test_new="import extra\ndef test_y():\n    assert extra.y\n"), "unloadable"),
    ],
)
def test_a_test_that_proves_nothing_is_called_so(harness, change, regression):
    tester = harness()
    evidence = prove(tester, tester.check(change, []))
    assert (evidence.verdict, evidence.regression, evidence.proving.total) == ("passed", regression, 0)


def test_weakened_tests_are_listed(harness):
    names = ["kept", "bent", "dropped", "muted"]
    old = "".join(f"def test_{name}():\n    assert 1\n" for name in names)
    new = "import pytest\ndef test_kept():\n    assert 1\ndef test_bent():\n    pass\n"
    new += "@pytest.mark.skip\ndef test_muted():\n    assert 1\n"
    tester = harness({"test_calc.py": old}, f"{PYTEST} && true")  # not a command that we can add flags to
    change = edits(test_calc=new)
    evidence = prove(tester, tester.check(change, []))
    assert evidence.changed.first == ("test_calc.py::test_bent", "test_calc.py::test_muted")
    assert evidence.removed.first == ("test_calc.py::test_dropped",)
    assert evidence.newly_skipped.first == ("test_calc.py::test_muted",)
    assert evidence.regression == "no_fix"


def test_slow_related_tests_leave_the_changes_own_and_the_suite_is_not_tried(harness):
    script = 'case "$*" in *test_calc.py*) exec sleep 60;; esac\necho 1..1; echo "ok 1 - quick"\n'
    tester = harness({"pytest": script}, "env sh ./pytest", timeout=2)
    evidence = tester.check(edits(calc=FIXED, test_new=OLD), ["test_calc.py"]).evidence
    assert (evidence.verdict, evidence.only.first) == ("passed", ("test_new.py",))
    assert "Running the tests with the change" not in harness.runs


def test_a_slow_suite_leaves_only_the_related_tests(harness):
    script = '[ $# = 5 ] && exec sleep 60\necho 1..1; echo "ok 1 - quick"\n'  # five flags and no file
    tester = harness({"pytest": CALL_CALC + script}, "env sh ./pytest", timeout=2)
    change = edits(calc=FIXED)
    tester.check(change, ["test_calc.py"])
    evidence = prove(tester, tester.check(change, ["test_calc.py"]))
    assert evidence.verdict == "passed"
    assert "Only the related tests ran" in render(evidence, is_bug=False)
    assert harness.runs.count("Running the tests with the change") == 1


@pytest.mark.parametrize(
    ("command", "verdict", "reason"),
    [
        ("true", "passed", ""),
        ("no-such-runner", "untested", "lacks"),
        ("kill -9 $$", "untested", "was killed"),
        ("false", "untested", "no results to compare"),
        ("grep -q + calc.py", "failed", "exit code 1"),
        ("grep -q + calc.py || sleep 60", "failed", "ran out of time"),
        (f"{PYTEST} -k nothing", "untested", "no test ran"),
    ],
)
def test_a_command_that_names_no_tests_is_judged_by_its_end(harness, command, verdict, reason):
    check = harness(command=command, timeout=2 if "sleep" in command else 60).check(edits(calc=FIXED), [])
    assert check.evidence.verdict == verdict
    assert reason in check.evidence.reason
    assert (check.feedback is not None) == (verdict == "failed")


def test_the_deadline_holds_and_is_not_blamed_on_the_change(harness):
    tester = harness(command="sleep 60", seconds=1)
    started = time.monotonic()
    check = tester.check(edits(calc=FIXED), [])
    assert time.monotonic() - started < 10
    assert (prove(tester, check).verdict, check.feedback) == ("untested", None)


def snapshot(folder):
    return {path: path.lstat().st_mtime_ns for path in folder.rglob("*")}


@pytest.mark.parametrize("kind", ["bwrap", "none"])
def test_an_editable_install_tests_the_edited_code(repo, need, kind):
    need("bwrap", PROJECT / ".venv/wheels")
    manifest = '[project]\nname = "calc"\nversion = "1"\n[build-system]\nbuild-backend = "hatchling.build"\n'
    manifest += 'requires = ["hatchling"]\n[tool.hatch.build.targets.wheel]\npackages = ["lib/calc"]\n'
    files = {"pyproject.toml": manifest, "lib/calc/__init__.py": BUGGY, "tests/test_calc.py": OLD}
    base = repo.commit("Add", files | {".gitignore": ".venv\n"})
    venv.create(repo.path / ".venv", symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", ".venv/bin/python", "install", "--no-compile"]
    subprocess.run([*pip, "-e", ".", "pytest"], cwd=repo.path, env=repo.env | OFFLINE_PIP, check=True)
    untouched = snapshot(repo.path)
    change = edits(**{"lib/calc/__init__": FIXED, "tests/test_calc": OLD + NEW})
    with open_workspace(Git(repo.path), base, choose_sandbox(kind, None)) as workspace:
        command = detect_command(workspace)
        tester = Tester(workspace, command, 60, time.monotonic() + 600, lambda _: None)
        evidence = prove(tester, tester.check(change, []))
    assert command == ".venv/bin/python -m pytest"
    assert (evidence.verdict, evidence.regression, evidence.sandbox) == ("passed", "proven", kind)
    assert snapshot(repo.path) == untouched


def test_an_npm_workspace_tests_the_edited_code(repo, need):
    need("bwrap", "node", "npm")
    test = "require('node:test')('{}', () => require('assert').equal(require('calc')({}), {}));\n"
    files = {
        ".gitignore": "node_modules\n",
        "package.json": '{"workspaces": ["packages/*"]}',
        "packages/calc/package.json": '{"name": "calc", "version": "1.0.0"}',
        "packages/calc/index.js": "module.exports = (x) => x + 2;\n",
        "packages/app/package.json": '{"name": "app", "scripts": {"test": "node --test"}}',
        "packages/app/two.test.js": test.format("two", 2, 4),
    }
    base = repo.commit("Add", files)
    install = ["npm", "install", "--offline", "--no-audit", "--no-update-notifier"]
    subprocess.run(install, cwd=repo.path, env=repo.env, check=True)
    untouched = snapshot(repo.path)
    change = {
        "packages/calc/index.js": Edited(b"module.exports = (x) => x * 2;\n", False),
        "packages/app/three.test.js": Edited(test.format("three", 3, 6).encode(), False),
    }
    with open_workspace(Git(repo.path), base, choose_sandbox("bwrap", None)) as workspace:
        tester = Tester(workspace, detect_command(workspace), 60, time.monotonic() + 600, lambda _: None)
        evidence = prove(tester, tester.check(change, []))
    assert (evidence.verdict, evidence.regression, evidence.proving.first) == ("passed", "proven", ("three",))
    assert snapshot(repo.path) == untouched


def test_reports_in_the_tree_are_read_only_when_fresh(harness, repo):
    report = '<testsuite><testcase classname="Calc" name="{}"/></testsuite>'
    script = f"echo '{report.format('fresh')}' > target/surefire-reports/TEST-new.xml"
    tester = harness({"mvnw": script}, "sh mvnw")
    stale = script.replace("fresh", "stale").replace("TEST-new", "TEST-old")
    harness.workspace.set_up(f"mkdir -p target/surefire-reports; {stale}", 10)
    assert tester.check(edits(calc=FIXED), []).evidence.after.passed == 1


def test_a_row_in_the_middle_removes_nothing_and_is_not_blamed_for_an_old_failure(harness):
    test = "import pytest\nfrom calc import double\n@pytest.mark.parametrize('n', [1, 2])\n"
    test += "@pytest.mark.parametrize('row, want', [([2], 4), {}([2], 5), ([2.0], 4)])\n"
    test += "def test_rows(row, want, n, tmp_path):\n    assert double(row[0]) == want\n"
    tester = harness({"test_calc.py": test.format("")}, f"{PYTEST} && true")
    change = edits(calc=FIXED, test_calc=test.format("([3], 6), "))
    evidence = prove(tester, tester.check(change, []))
    assert (evidence.verdict, evidence.regression, evidence.removed.total) == ("passed", "proven", 0)
    assert evidence.added.first == tuple(f"test_calc.py::test_rows[row1-6-{n}]" for n in (1, 2))
    assert evidence.old_failures.total == 2


def test_a_chain_that_fails_at_the_base_is_judged_by_its_runner(harness, need):
    need("node", "npm")
    scripts = {"test": "false && cp calc.js built.js && node --test"}
    files = {"package.json": json.dumps({"scripts": scripts}), "calc.js": "module.exports = 5;"}
    test = b"require('node:test')('six', () => require('assert').equal(require('./built'), 6));"
    change = {"calc.js": Edited(b"module.exports = 6;", False), "six.test.js": Edited(test, False)}
    tester = harness(files, "npm test")
    evidence = prove(tester, tester.check(change, []))
    assert (evidence.verdict, evidence.regression, evidence.proving.first) == ("passed", "proven", ("six",))
    shown = render(evidence, is_bug=True)
    assert "ran `false; cp calc.js built.js; node --test`" in shown
    assert "part of `npm test`, which as a whole does not pass here" in shown


@pytest.mark.parametrize(
    ("command", "cause", "runs"),
    [
        ("python -S -m pytest", "No module named pytest", 1),
        ("no-such-runner", "not found", 1),
        (f"echo ghp_{'a1B2' * 9} oops; false", "oops", 3),
    ],
)
def test_an_untested_change_shows_the_cause_and_a_next_step(harness, command, cause, runs):
    tester = harness(command=command)
    change = edits(calc=FIXED, test_calc=OLD + NEW)
    tester.check(change, [])
    evidence = prove(tester, tester.check(change, []))
    assert evidence.verdict == "untested"
    said = tester.explain(evidence)
    assert len(harness.runs) == runs
    assert cause in said and "--test-command" in said and "setup_command" in said and "a1B2" not in said


def test_a_new_test_that_runs_only_when_it_is_named_counts(harness):
    script = 'echo 1..1; case "$*" in *test_new*) echo ok 1 test_three;; *) echo ok 1 other;; esac\n'
    tester = harness({"pytest": CALL_CALC + script}, "env sh ./pytest")
    change = edits(calc=FIXED, test_new=NEW)
    assert prove(tester, tester.check(change, [])).verdict == "passed"


def test_a_threshold_that_only_the_whole_suite_meets_is_not_blamed(harness):
    script = 'echo 1..1; echo ok 1 test_three; case "$*" in *test_new*) exit 1;; esac\n'
    tester = harness({"pytest": script}, "env sh ./pytest")
    assert tester.check(edits(calc=FIXED, test_new=NEW), []).evidence.verdict == "passed"


def test_a_change_whose_tests_do_not_load_shows_why(harness):
    tester = harness({"test_own.py": "import absent\n", "test_other.py": BROKEN}, f"{PYTEST} && true")
    change = edits(calc=FIXED, test_own="import absent\n" + NEW)
    evidence = prove(tester, tester.check(change, []))
    assert evidence.verdict == "untested"
    assert "No module named 'absent'" in tester.explain(evidence)
    assert "old trouble" not in tester.explain(evidence)
