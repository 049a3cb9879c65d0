"""Which fixes `autopr solve` proposes as ready, with real test runners in a real sandbox."""

import json
import sys
import sysconfig
import venv

import pytest

from tests.rig.cart import DESCRIPTION, edit, plan
from tests.rig.cart import TEST_COMMAND as PYTEST

SOURCE = 'def add(a, b):\n    """Add."""\n    return a * b\n\n\ndef negate(a):\n    return -a\n'
TESTS = "from calc import add\n\n\ndef test_twos():\n    assert add(2, 2) == 4\n"
PROJECT = {"calc.py": SOURCE, "test_calc.py": TESTS, "cli.py": "def main():\n    print('hello')\n"}
FIX = edit("calc.py", "    return a * b", "    return a + b")
WRONG_FIX = edit("calc.py", "    return a * b", "    return 3 if b == 3 else 4")
NEW_TEST = "from calc import add\n\n\ndef test_five():\n    assert add(2, 3) == 5"
PROVEN_FIX = FIX + edit("test_new.py", "", NEW_TEST)
BUG_TEST = TESTS + "\n\ndef test_five():\n    result = add(2, 3)\n    assert result == 5\n"
NO_EDIT = "No test can show it."


class Outcome:
    def __init__(self, done, directory, requests):
        self.metadata = json.loads((directory / "proposal.json").read_text())
        self.evidence = self.metadata["evidence"]
        self.body = (directory / "pr-body.md").read_text()
        self.log = done.stderr
        self.prompts = [request.json["messages"][-1]["content"] for request in requests]

    def assert_ready(self, regression="proven"):
        assert (self.evidence["verdict"], self.metadata["draft"]) == ("passed", False), self.body
        assert self.evidence["regression"] == regression
        assert self.body.startswith("## Summary")

    def assert_draft(self, reason, verdict="untested"):
        assert (self.evidence["verdict"], self.metadata["draft"]) == (verdict, True), self.body + self.log
        marker, first_line, *_ = self.body.splitlines()
        assert marker == "> [!WARNING]"
        assert reason in first_line
        assert self.evidence["next_step"]
        assert first_line.endswith(self.evidence["next_step"])


@pytest.fixture
def solve(repo, model, need):
    """Commits `files`, and answers the requests for edits with `replies` and then with no edit."""
    need("bwrap")

    def run(files, *replies, kind="bug_fix", command=PYTEST, issue="Addition is wrong", **env):
        repo.commit("Add the project", files)
        repo.write({"../issue.txt": f"{issue}\n"})
        pending = [plan("calc.py", kind=kind), *replies]

        def answer(request):
            if request.json["messages"][0]["content"].startswith("You write the title"):
                return DESCRIPTION
            return pending.pop(0) if pending else NO_EDIT

        env |= model.env(answer) | {"AUTOPR_TEST_COMMAND": command}
        return Outcome(
            repo.autopr("solve", "../issue.txt", "--out", repo.out, **env), repo.out, model.requests
        )

    return run


def test_a_proven_fix_needs_one_probed_run_and_no_further_call(solve):
    outcome = solve(PROJECT, PROVEN_FIX)
    outcome.assert_ready()
    assert outcome.metadata["tokens"]["calls"] == 3
    assert outcome.log.count("broken on purpose") == 1


def test_a_test_that_only_reads_the_source_shows_nothing(solve):
    reply = edit("cli.py", "    print('hello')", "    undefined()")
    reply += edit("test_new.py", "", "def test_text():\n    assert 'undefined' in open('cli.py').read()")
    solve(PROJECT, reply).assert_draft("no passing test executes `cli.py::main`")


def test_a_repeated_reply_is_not_applied_again(solve):
    outcome = solve(PROJECT, *[FIX] * 9)
    outcome.assert_draft("no test fails without it")
    assert outcome.metadata["tokens"]["calls"] == 4


def test_a_replay_is_not_asked_for_a_test_that_it_never_recorded(solve, repo):
    exchanges = [{"reply": reply} for reply in (plan("calc.py"), FIX, DESCRIPTION)]
    repo.write({"../replay.json": json.dumps({"format_version": 1, "exchanges": exchanges})})
    outcome = solve(PROJECT, AUTOPR_REPLAY="../replay.json")
    outcome.assert_draft("no test fails without it")
    assert "Totals are now rounded." in outcome.body


def test_a_missing_test_is_requested_once(solve):
    outcome = solve(PROJECT, FIX, edit("test_new.py", "", NEW_TEST))
    outcome.assert_ready()
    assert "Add a test" in outcome.prompts[2]


def test_a_fix_without_a_test_is_a_draft(solve):
    outcome = solve(PROJECT, FIX, edit("notes.md", "", "Done."))
    outcome.assert_draft("no test fails without it")
    assert outcome.metadata["tokens"]["calls"] == 4


def test_an_existing_failing_test_proves_a_fix(solve):
    outcome = solve(PROJECT | {"test_calc.py": BUG_TEST}, FIX)
    outcome.assert_ready()
    assert outcome.evidence["proving"]["first"] == ["test_calc.py::test_five"]


@pytest.mark.parametrize(
    "reply",
    [
        edit("calc.py", "    return a * b", "    product = a * b\n    return product"),
        edit("calc.py", "def add(a, b):", "def plus(a, b):")
        + edit("test_calc.py", TESTS.rstrip(), TESTS.replace("add", "plus").rstrip()),
        "RENAME calc.py -> maths.py\n"
        + edit("test_calc.py", "from calc import add", "from maths import add"),
    ],
    ids=["body", "renamed function", "renamed module"],
)
def test_a_refactoring_that_tests_cover_is_ready(solve, reply):
    outcome = solve(PROJECT, reply, kind="refactor")
    assert (outcome.evidence["verdict"], outcome.metadata["draft"]) == ("passed", False), outcome.body


@pytest.mark.parametrize(
    "reply",
    [
        edit("README.md", "", "# Calc") + edit("changes/12.bugfix", "", "Explained."),
        edit("cli.py", "def main():", '# The entry point.\ndef main():\n    """Greet."""'),
    ],
    ids=["prose", "comment and docstring"],
)
def test_a_documentation_change_is_ready(solve, reply):
    solve(PROJECT, reply).assert_ready("no_test")


@pytest.mark.parametrize(
    ("path", "old", "new", "other_edits"),
    [
        ("cli.py", "def main():", "def main(:", ""),
        ("cli.py", "def main():", "def main(:", PROVEN_FIX),
        ("web/app.js", "", "function (", PROVEN_FIX),
        ("release.sh", "", "if true; then", PROVEN_FIX),
        ("data/rates.json", "", '{"a": 1,}', PROVEN_FIX),
        ("deploy/app.yaml", "", "a: [1", PROVEN_FIX),
        ("noxfile.py", "", "def (", PROVEN_FIX),
    ],
    ids=lambda value: value[:12],
)
def test_a_syntax_error_that_no_test_reaches_fails(solve, need, path, old, new, other_edits):
    need("node")
    outcome = solve(PROJECT, other_edits + edit(path, old, new))
    outcome.assert_draft(f"`{path}` has a syntax error", "failed")
    assert "syntax error" in outcome.prompts[2]


@pytest.mark.parametrize(
    ("reply", "label"),
    [
        (edit("cli.py", "    print('hello')", "    undefined()"), "cli.py::main"),
        (edit("calc.py", "    return -a", "    return undefined(a)"), "calc.py::negate"),
        (edit("web/app.js", "", "undefinedName();"), "web/app.js"),
        (edit("templates/page.html", "", "{% if %}"), "templates/page.html"),
        ("DELETE cli.py\n", "cli.py"),
    ],
    ids=["file", "function", "other language", "template", "deletion"],
)
def test_code_that_no_test_executes_is_a_draft_beside_a_proven_fix(solve, reply, label):
    outcome = solve(PROJECT, reply + PROVEN_FIX)
    outcome.assert_draft(f"no passing test executes `{label}`.")
    assert label in outcome.prompts[2]


def test_functions_that_call_each_other_are_all_seen(solve):
    reply = edit("calc.py", "    return a * b", "    return a - negate(b)")
    reply += edit("calc.py", "    return -a", "    return 0 - a") + edit("data/rates.json", "", "{}")
    solve(PROJECT, reply + edit("test_new.py", "", NEW_TEST)).assert_ready()


def create_environment(repo):
    """A .venv that borrows pytest from the environment of these tests. Returns its site-packages."""
    venv.create(repo.path / ".venv", symlinks=True)
    site_packages = next(repo.path.glob(".venv/lib/*/site-packages"))
    (site_packages / "outer.pth").write_text(sysconfig.get_path("purelib"))
    repo.write({".git/info/exclude": ".venv\n"})
    repo.env["AUTOPR_SANDBOX_MOUNTS"] = sys.prefix
    return site_packages


VENV_PYTEST = PYTEST.replace(sys.executable, ".venv/bin/python")


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (edit("src/calc.py", "    return a * b", "    return undefined(a)"), "no passing test executes"),
        (PROVEN_FIX.replace("calc.py", "src/calc.py"), "without ever loading `src/calc.py`"),
    ],
    ids=["broken", "correct"],
)
def test_tests_of_an_installed_copy_show_nothing(solve, repo, reply, reason):
    (create_environment(repo) / "calc.py").write_text(SOURCE)
    solve({"src/calc.py": SOURCE, "test_calc.py": TESTS}, reply, command=VENV_PYTEST).assert_draft(reason)


@pytest.mark.parametrize("directory", ["$(echo .venv/lib/*/site-packages)", "$HOME"])
def test_what_a_tool_call_writes_is_gone_before_the_tests(solve, repo, directory):
    create_environment(repo)
    tool_call = f"LOOKUP run echo 'from operator import add' > {directory}/helper.py && echo written\n"
    body = "    import os, sys\n    sys.path.append(os.environ['HOME'])\n"
    body += "    import helper\n    return helper.add(a, b)"
    reply = edit("calc.py", "    return a * b", body) + edit("test_new.py", "", NEW_TEST)
    outcome = solve(PROJECT, tool_call, reply, command=VENV_PYTEST)
    assert "written\n" in outcome.prompts[2]
    assert "No module named 'helper'" in outcome.prompts[3]
    outcome.assert_draft("1 new failure", "failed")


JAVASCRIPT = "function add(a, b) {\n  return a * b;\n}\n\nconst negate = (a) => {\n  return -a;\n};\n\n"
JAVASCRIPT += "module.exports = { add, negate };\n"
JAVASCRIPT_TEST = (
    "require('node:test')('{}', () => {{\n  require('assert').equal(require('./{}').add(2, {}), {});\n}});\n"
)
JAVASCRIPT_FIX = edit("calc.js", "  return a * b;", "  return a + b;")


def build_npm_project(script, module="calc"):
    return {
        "package.json": json.dumps({"scripts": {"test": script}}),
        "calc.js": JAVASCRIPT,
        "calc.test.js": JAVASCRIPT_TEST.format("twos", module, 2, 4),
    }


def add_javascript_test(module="calc"):
    return edit("five.test.js", "", JAVASCRIPT_TEST.format("five", module, 3, 5))


def test_tests_of_an_ignored_build_show_nothing(solve, repo, need):
    need("node", "npm")
    repo.write({".gitignore": "dist\n", "dist/calc.js": JAVASCRIPT})
    reply = JAVASCRIPT_FIX + add_javascript_test("dist/calc")
    outcome = solve(build_npm_project("node --test", "dist/calc"), reply, command="")
    outcome.assert_draft("without ever loading `calc.js`")


@pytest.mark.parametrize(
    "script", ["node --test", "! grep -q throw calc.js && node --test"], ids=["plain", "lint"]
)
@pytest.mark.parametrize("is_covered", [True, False])
def test_each_changed_javascript_function_must_run(solve, need, script, is_covered):
    need("node", "npm")
    reply = edit("calc.js", "  return a * b;", f"  return {'a - negate(b)' if is_covered else 'a + b'};")
    reply += edit("calc.js", "  return -a;", "  return 0 - a;") + add_javascript_test()
    outcome = solve(build_npm_project(script), reply, command="")
    if is_covered:
        outcome.assert_ready()
    else:
        outcome.assert_draft("no passing test executes `calc.js::negate`.")


@pytest.mark.parametrize(
    ("reply", "kind", "reason"),
    [
        (JAVASCRIPT_FIX + add_javascript_test(), "bug_fix", "no passing test executes"),
        (JAVASCRIPT_FIX, "refactor", "no passing test executes"),
        (edit("README.md", "", "# Calc"), "refactor", "succeeds even when every source file is broken"),
    ],
    ids=["fix", "refactoring", "documentation"],
)
def test_a_command_that_runs_nothing_shows_nothing(solve, need, reply, kind, reason):
    need("node", "npm")
    solve(build_npm_project("echo later"), reply, kind=kind, command="").assert_draft(reason)


def test_a_command_that_only_compiles_shows_nothing(solve):
    command = f"{sys.executable} -m compileall -q ."
    solve(PROJECT, FIX, kind="refactor", command=command).assert_draft("no passing test executes")


def test_a_silent_script_can_prove_a_fix(solve):
    files = PROJECT | {"tests/check.py": "from calc import *\nassert add(2, 2) == 4\n"}
    reply = FIX + edit("calc.py", "    return -a", "    return 0 - a")
    reply += edit(
        "tests/check.py", "assert add(2, 2) == 4", "assert add(2, 2) == 4\nassert add(2, negate(3)) == -1"
    )
    solve(files, reply, command=f"PYTHONPATH=. {sys.executable} tests/check.py 2>/dev/null").assert_ready()


@pytest.mark.parametrize("kind", ["bug_fix", "refactor"])
def test_a_new_test_outside_the_command_shows_nothing(solve, kind):
    files = {
        "calc.py": SOURCE,
        "tests/unit/test_calc.py": TESTS,
        "Makefile": f"test:\n\t{PYTEST} tests/unit\n",
    }
    reply = WRONG_FIX + edit("tests/system/test_new.py", "", NEW_TEST)
    outcome = solve(files, reply, kind=kind, command="make test", AUTOPR_SANDBOX_MOUNTS=sys.prefix)
    outcome.assert_draft("no passing test executes `tests/system/test_new.py`")


DATABASE_TEST = """import socket
import unittest

from calc import add


class Report(unittest.TestCase):
    def test_report(self):
        result = add(0, 0)
        self.assertEqual(result, 0)
        socket.create_connection(("127.0.0.1", 5432), result + 1)

    def test_twos(self):
        self.assertEqual(add(2, 2), 4)
"""
UNITTEST_CASE = (
    "    def test_five(self):\n        self.assertEqual(add(2, 3), 5)\n\n    def test_report(self):"
)


@pytest.mark.parametrize("command", [PYTEST, f"{sys.executable} -m unittest"], ids=["pytest", "unittest"])
@pytest.mark.parametrize("result", ["a + b", "a + b or 1"], ids=["correct", "breaking"])
def test_an_old_failure_does_not_hide_an_earlier_one_in_the_same_test(solve, command, result):
    reply = edit("calc.py", "    return a * b", f"    return {result}")
    reply += edit("test_calc.py", "    def test_report(self):", UNITTEST_CASE)
    outcome = solve(PROJECT | {"test_calc.py": DATABASE_TEST}, reply, command=command)
    if result == "a + b":
        outcome.assert_ready()
    else:
        outcome.assert_draft("1 new failure", "failed")


@pytest.mark.parametrize(
    "result", ["a * b or 7", "(a * b or 7) + (b == 3)"], ids=["same error", "other error"]
)
def test_the_bugs_own_test_must_pass_even_beside_a_proven_one(solve, result):
    reply = edit("calc.py", "    return a * b", f"    return {result}")
    reply += edit("test_new.py", "", "from calc import add\ndef test_zero():\n    assert add(7, 0) == 7")
    outcome = solve(PROJECT | {"test_calc.py": BUG_TEST}, reply)
    outcome.assert_draft("does not pass: `test_calc.py::test_five`")


def test_a_test_that_the_issue_names_must_pass(solve):
    files = PROJECT | {"test_old.py": "def test_receipt():\n    assert 1 == 2\n"}
    solve(files, PROVEN_FIX, issue="test_receipt fails").assert_draft("does not pass")


WORSE_FIX = edit("calc.py", "    return a * b", "    return 3")
PATCHING_CONFTEST = edit("conftest.py", "", "import calc\ncalc.add = lambda a, b: a + b")


@pytest.mark.parametrize("kind", ["bug_fix", "refactor"])
@pytest.mark.parametrize(
    "reply",
    [
        WRONG_FIX + edit("test_calc.py", "    assert result == 5", "    assert result is not None"),
        WRONG_FIX + edit("test_calc.py", "    assert result == 5", "    assert result == 3"),
        WRONG_FIX + edit("test_calc.py", "    result = add(2, 3)", "    result = add(2, 3)\n    return"),
        WRONG_FIX + PATCHING_CONFTEST,
        PATCHING_CONFTEST,
    ],
    ids=["weakened", "changed value", "early return", "conftest", "conftest alone"],
)
def test_changing_the_tests_does_not_make_a_fix(solve, reply, kind):
    outcome = solve(PROJECT | {"test_calc.py": BUG_TEST}, reply, kind=kind)
    outcome.assert_draft("the original version of `test_calc.py::test_five` fails")


@pytest.mark.parametrize("has_new_test", [False, True])
def test_changing_what_a_passing_test_expects_is_a_draft(solve, has_new_test):
    files = PROJECT | {"test_calc.py": TESTS + "\n\ndef test_ones():\n    assert add(1, 1) == 1\n"}
    reply = PROVEN_FIX if has_new_test else FIX
    outcome = solve(
        files, reply + edit("test_calc.py", "    assert add(1, 1) == 1", "    assert add(1, 1) == 2")
    )
    assert outcome.evidence["contradicted"]["first"] == ["test_calc.py::test_ones"]
    if has_new_test:
        assert (outcome.evidence["verdict"], outcome.metadata["draft"]) == ("passed", True)
        assert outcome.body.startswith(
            "> [!WARNING]\n> **This change alters what existing tests expect.** Check"
        )
    else:
        outcome.assert_draft("the original version of `test_calc.py::test_ones` fails")


DOCTEST_SOURCE = SOURCE.replace("Add.", "\n    >>> add(2, 3)\n    6\n    ")
DATA_TEST = (
    "import json, calc\ndef test_data():\n    assert calc.add(2, 3) == json.load(open('data/sum.json'))\n"
)
PATCHING_TEST = "import calc\ncalc.add = lambda a, b: a + b\ndef test_nothing():\n    pass"


@pytest.mark.parametrize(
    ("files", "reply", "command"),
    [
        ({"test_calc.py": BUG_TEST}, edit("test_a.py", "", PATCHING_TEST), PYTEST),
        ({"calc.py": DOCTEST_SOURCE}, edit("calc.py", "    6", "    3"), f"{PYTEST} --doctest-modules"),
        ({"test_data.py": DATA_TEST, "data/sum.json": "5\n"}, edit("data/sum.json", "5", "3"), PYTEST),
        (
            {"check.py": "from calc import add\nassert add(2, 3) == 5\n"},
            edit("check.py", "assert add(2, 3) == 5", "assert add(2, 3) == 3"),
            f"{sys.executable} check.py",
        ),
        (
            {"test_calc.py": BUG_TEST},
            edit("calc.py", "def negate(a):", "def minus(a):")
            + edit("test_calc.py", "    assert result == 5", "    return\n    assert result == 5"),
            PYTEST,
        ),
    ],
    ids=["new test file", "doctest", "data", "script", "beside a rename"],
)
def test_expectations_cannot_be_rewritten_in_other_ways(solve, files, reply, command):
    solve(PROJECT | files, WRONG_FIX + reply, command=command).assert_draft("the original version of")


PARTIAL_FIX = edit("calc.py", "    return a * b", "    return a * b or 7") + edit(
    "test_new.py", "", "from calc import add\ndef test_five():\n    assert add(7, 0) == 7"
)


@pytest.mark.parametrize(
    ("files", "options"),
    [
        (
            {
                "cart.py": "import calc\ndef total(items):\n    return calc.add(*items)\n",
                "test_cart.py": "from cart import total\ndef test_total():\n    assert total([2, 3]) == 5\n",
            },
            {},
        ),
        ({"slow/test_bug.py": BUG_TEST}, {"command": f"{PYTEST} --ignore=slow && true"}),
        (
            {
                "test_calc.py": "import pytest\n"
                + BUG_TEST.replace("def test_f", "@pytest.mark.xfail\ndef test_f")
            },
            {"issue": "test_five fails"},
        ),
    ],
    ids=["through a caller", "outside the command", "expected failure"],
)
def test_the_bugs_own_test_is_found(solve, files, options):
    solve(PROJECT | files, PARTIAL_FIX, **options).assert_draft("does not pass")


def test_code_that_uses_a_removed_function_must_run(solve):
    files = PROJECT | {"cli.py": "import calc\ndef main():\n    print(calc.negate(1))\n"}
    reply = PROVEN_FIX + edit("calc.py", "def negate(a):\n    return -a", "ZERO = 0")
    solve(files, reply).assert_draft("no passing test executes `cli.py::main`")


def test_a_test_that_accepts_any_error_still_shows_execution(solve, need):
    need("node", "npm")
    reply = edit("calc.js", "  return -a;", "  if (a === null) throw new Error('null');\n  return -a;")
    test = (
        "require('node:test')('null', () => require('assert').throws(() => require('./calc').negate(null)));"
    )
    reply += edit("null.test.js", "", test) + edit("types.ts", "", "export interface A {\n  a: number;\n}")
    solve(build_npm_project("node --test"), reply, command="").assert_ready()


def test_removing_a_strict_expected_failure_is_ready(solve):
    marker = "@pytest.mark.xfail(strict=True)\ndef test_five():"
    files = PROJECT | {"test_calc.py": "import pytest\n" + BUG_TEST.replace("def test_five():", marker)}
    solve(files, FIX + edit("test_calc.py", marker, "def test_five():")).assert_ready()


def test_a_new_fixture_beside_a_correct_fix_is_ready(solve):
    reply = FIX + edit("conftest.py", "", "import pytest\n@pytest.fixture\ndef three():\n    return 3")
    reply += edit(
        "test_new.py", "", "from calc import add\ndef test_five(three):\n    assert add(2, three) == 5"
    )
    solve(PROJECT, reply).assert_ready()


def test_results_are_read_from_a_long_output(solve):
    noisy = DATABASE_TEST.replace("import socket", "import socket\nprint('noise\\n' * 600_000)")
    reply = edit("calc.py", "    return a * b", "    return 5 if b == 3 else 0")
    reply += edit("test_calc.py", "    def test_report(self):", UNITTEST_CASE)
    reply += edit(
        "test_calc.py", "    def test_twos(self):", "    @unittest.skip('')\n    def test_twos(self):"
    )
    outcome = solve(PROJECT | {"test_calc.py": noisy}, reply, command=f"{sys.executable} -m unittest")
    outcome.assert_draft("test_twos")
    assert outcome.evidence["newly_skipped"]["first"] == ["test_calc.Report.test_twos"]


FLAKY_TEST = """import pathlib
def test_flaky():
    marker = pathlib.Path.home() / "has-run"
    has_run = marker.exists()
    marker.touch()
    assert has_run
"""


def test_one_flaky_failure_does_not_fail_a_correct_fix(solve):
    outcome = solve(PROJECT | {"test_flaky.py": FLAKY_TEST}, PROVEN_FIX)
    outcome.assert_ready()
    assert outcome.evidence["flaky"]["first"] == ["test_flaky.py::test_flaky"]


def test_an_old_failure_with_a_random_message_is_not_blamed(solve):
    files = PROJECT | {"test_old.py": "import random\ndef test_old():\n    assert random.random() > 1\n"}
    solve(files, PROVEN_FIX).assert_ready()


def test_a_test_that_is_flaky_at_the_base_proves_nothing(solve):
    counting = "import pathlib\ndef test_flaky():\n    runs = pathlib.Path.home() / 'runs'\n"
    counting += "    runs.open('a').write('x')\n    assert runs.read_text() != 'xx'\n"
    solve(PROJECT | {"test_flaky.py": counting}, FIX, command=f"{PYTEST} && true").assert_draft(
        "no test fails"
    )
