"""The decisions of `batch` and `eval`."""

import json
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autopr_core.loops.grading import fault_in
from autopr_core.loops.instances import Instance, chosen, parse_instances
from autopr_core.loops.ledger import Ledger
from autopr_core.loops.lists import names_in
from autopr_core.loops.pacing import wait_before
from autopr_core.secrets import REDACTED
from autopr_core.solving.transcript import Exchange
from autopr_core.testing.reports import read_results
from autopr_core.testing.values import Case, Ran, Results

ROW = {"instance_id": "a-1", "repo": "o/r", "base_commit": "a" * 40, "problem_statement": "Bug\u2028here"}


def test_a_list_as_people_write_it():
    text = "\ufeff# 1\r\n#2\r\n\t3 # why\r\n\u00a0\r\no/r#4\u200b\r#5 # soon\n#6 can wait\nmy bug.txt\n#"
    assert names_in(text) == ["#2", "3", "o/r#4", "#5", "#6", "my bug.txt"]


@settings(max_examples=20)
@given(st.integers(1, 4), st.integers(1, 500), st.floats(0, 2))
def test_writes_keep_within_githubs_limits_and_go_as_fast_as_those_allow(writes, per_hour, work):
    times, now = [], 0.0
    for _ in range(600):
        now += work + wait_before(writes, times, now + work, per_hour)
        times += [now] * writes
    for most, seconds in [(writes, 1), (80, 60), (max(per_hour, writes), 3_600)]:
        assert all(late - early > seconds - 1e-6 for early, late in zip(times, times[most:], strict=False))
    assert sum(moment < 3_600 for moment in times) > per_hour - writes


def test_a_call_that_costs_more_than_expected_raises_what_is_set_aside():
    ledger = Ledger(30_000)
    price = ledger.price(3_000)
    ledger = ledger.holding(price).settled(price, 3_000, 16_000)
    assert (price, ledger.spent, ledger.held, ledger.has_room(3_000)) == (5_000, 16_000, 0, False)


def test_a_reply_answers_the_same_prompt_but_for_the_noise_of_a_test_run():
    def said(*texts):
        return [{"role": "user", "content": text} for text in texts]

    repair = Exchange("fix", said("<A at 0x7f00aa11bb22> 1 failed in 0.31s"))
    assert repair.answers(said("<A at 0x7f99cc11bb22> 1 failed in 1.07s"))
    assert repair.answers(said("<A at 0x7f99cc11bb22> 1 failed in 65.02s (0:01:05)"))
    assert not repair.answers(said("<A at 0x7f00aa11bb22> 2 failed in 0.31s"))
    assert not Exchange("plan", said("rules", "Wait 0.5s")).answers(said("rules", "Wait 1.5s"))
    assert not Exchange(f"key = {REDACTED}", said("edit")).answers(said("edit"))


def test_instances_are_read_in_every_published_form():
    forms = [
        json.dumps(ROW | {"FAIL_TO_PASS": ["t"], "version": 2.3, "setup": None}, ensure_ascii=False)
        + "\r\n\r\n",
        json.dumps([ROW | {"FAIL_TO_PASS": '["t"]'}], indent=2),
    ]
    assert [parse_instances(text).unwrap() for text in forms] == [[Instance(**ROW, fail_to_pass=("t",))]] * 2
    assert "no instance or repository b" in chosen([Instance(**ROW)], ["b"]).failure()


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("", "no instance"),
        (json.dumps(ROW) + "\n{", "line 2 is not JSON"),
        (f"{json.dumps(ROW, indent=2)}\n\n{{}}", "line 8: instance_id: Field required"),  # as jq prints them
        ("[1]", "item 1 is not an object"),
        (json.dumps([ROW, ROW | {"instance_id": "A-1"}]), "a-1 is in it 2 times"),
        (json.dumps(ROW | {"instance_id": "../up"}), "line 1: instance_id must be"),
        (json.dumps(ROW | {"repo": "../.."}), "repo must be owner/name"),
        (json.dumps(ROW | {"base_commit": "--all"}), "base_commit must be"),
        (json.dumps(ROW | {"problem_statement": None}), "problem_statement: Field required"),
        (json.dumps(ROW | {"FAIL_TO_PASS": "test_a"}), "fail_to_pass is not JSON"),
    ],
)
def test_a_bad_instance_is_named(text, fault):
    assert fault in parse_instances(text).failure()


def test_the_fixed_files_and_the_set_up():
    patch = (
        "--- a/my file.py\t\n+++ b/my file.py\t\n--- /dev/null\n+++ b/new.py\n--- a/old.py\n+++ /dev/null\n"
    )
    assert Instance(**ROW, patch=patch).fixed_files == ["my file.py", "old.py"]
    assert ["venv" in Instance(**ROW, install=each).set_up for each in ("pip install x", "npm ci")] == [
        True,
        False,
    ]


@pytest.mark.parametrize(("install", "goes_on"), [("false && true", False), ("true && true  # fine", True)])
def test_the_set_up_stops_at_a_step_that_fails(install, goes_on):
    script = Instance(**ROW, install=install, setup="echo next").set_up
    ran = subprocess.run(["sh", "-c", script], capture_output=True)
    assert (ran.returncode == 0, bool(ran.stdout)) == (goes_on, goes_on)


@pytest.mark.parametrize(
    ("wanted", "cases", "code", "output", "fault"),
    [
        ("t.py::new", {"t.py::new": "passed", "t.py::other": "failed"}, 1, "", None),
        ("new", {"t.py::new": "passed"}, 0, "", None),
        ("t.py::new[a", {"t.py::new[a b]": "passed"}, 0, "", None),
        ("new (m.Case)", {"m.Case.new": "passed"}, 0, "", None),
        ("Rounds to cents.", {"m.Case.new": "passed"}, 0, "Rounds to cents. ... ok\n", None),
        ("t.py::new", {"t.py::new": "failed"}, 1, "", "t.py::new fails."),
        ("t.py::new", {"t.py::new": "skipped"}, 0, "", "t.py::new did not run."),
        ("t.py::new", {}, 0, "", "t.py::new did not run."),
        ("t.py::new", {"t.py::new": "passed", "u.py::old": "failed"}, 1, "", "u.py::old no longer passes."),
        ("t.py::new", {"t.py::new": "passed", "u.py": "failed"}, 1, "", "u.py::old no longer passes."),
        ("new", {"new": "passed"}, 1, "ERROR: setUpClass (m.Case)\n", "u.py::old no longer passes."),
        ("t.py::new", {"t.py::new": "passed"}, 137, "", "The test command was killed."),
        (None, {}, 0, "", None),
        (None, {}, 1, "", "The test command failed (exit code 1)."),
    ],
)
def test_grading(wanted, cases, code, output, fault):
    instance = Instance(**ROW, fail_to_pass=(wanted,) if wanted else (), pass_to_pass=("u.py::old",))
    named = {name: Case(name, outcome, is_group=name.endswith(".py")) for name, outcome in cases.items()}
    assert fault_in(Results(Ran(code, output, 1.0, False), named), instance, names_tests=True) == fault


INHERITED = """<testsuite>
<testcase file="t/base.py" classname="t.test_a.TestA" name="test_new[a/b.py::c d]"/>
<testcase file="t/base.py" classname="t.test_a.TestA" name="test_old"><failure/></testcase>
</testsuite>"""
# Before Python 3.11, a test with a failing subtest gets no result and does not end its line.
INTERRUPTED = """test_old (m.Case)
Keeps small sums. ... test_next (m.Case) ... ok
test_new (m.Case)
Rounds to cents. ... cart.py:2: UserWarning: floats
ok
test_later (m.Case) ... skipped 'not yet'

FAIL: test_old (m.Case) (n=1)
Keeps small sums.

Ran 4 tests in 0.004s
"""


@pytest.mark.parametrize(
    ("passes", "fails"),
    [
        ("t/test_a.py::TestA::test_new[a/b.py::c d]", "t/test_a.py::TestA::test_old"),
        ("t/test_a.py::TestA::test_new[a/b.py::c", "test_old"),
        ("Rounds to cents.", "Keeps small sums."),
        ("test_next (m.Case)", "test_old (m.Case)"),
    ],
)
def test_a_test_is_found_when_it_is_inherited_or_its_result_is_not_beside_its_name(passes, fails):
    def fault(output, **wanted):
        results = read_results(Ran(1, output, 1.0, False), [INHERITED], "/project")
        return fault_in(results, Instance(**ROW, **wanted), names_tests=True)

    assert fault(INTERRUPTED, fail_to_pass=(passes,)) is None
    assert fault(INTERRUPTED, fail_to_pass=(passes,), pass_to_pass=(fails,)) == f"{fails} no longer passes."
    assert "did not run" in fault(INTERRUPTED, fail_to_pass=("test_later (m.Case)",))
    assert "did not run" in fault(INTERRUPTED.partition("\nok\n")[0], fail_to_pass=("Rounds to cents.",))
