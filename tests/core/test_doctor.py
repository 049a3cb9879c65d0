import pytest

from autopr_core.doctor.environments import Environment, judge_environment
from autopr_core.doctor.machine import judge_git, judge_tests
from autopr_core.doctor.workflows import (
    APP_KEY,
    Workflow,
    app_opens_every_pull,
    environments_in,
    judge_workflows,
)
from autopr_core.testing.values import Case, Ran, Results
from autopr_shell.actions.scaffold import WORKFLOW, render_workflows

ANY_BRANCH = {"deployment_branch_policy": None}
PROTECTED = {"deployment_branch_policy": {"protected_branches": True, "custom_branch_policies": False}}
LISTED = {"deployment_branch_policy": {"protected_branches": False, "custom_branch_policies": True}}
MAIN = {"name": "main", "type": "branch"}


@pytest.mark.parametrize(
    ("environment", "status", "said"),
    [
        (Environment("e", True, LISTED, [MAIN], [APP_KEY]), "passed", "only main"),
        (Environment("e", True, LISTED, [{"name": "main"}], None), "passed", "only main"),
        (Environment("e", True, LISTED, [MAIN], []), "failed", f"not hold {APP_KEY}"),
        (Environment("e", True, None), "failed", "no rules"),
        (Environment("e", False, None), "skipped", "holds no secret"),
        (Environment("e", False, ANY_BRANCH, [], []), "skipped", "holds no secret"),
        (Environment("e", False, ANY_BRANCH, [], None), "failed", "any branch"),
        (Environment("e", False, PROTECTED, [], ["KEY"]), "failed", "Protected branches only"),
        (Environment("e", False, LISTED, [MAIN, {"name": "ai/*"}], ["KEY"]), "failed", "branch ai/*"),
        (Environment("e", False, LISTED, [{"name": "*"}], ["KEY"]), "failed", "branch *"),
        (Environment("e", False, LISTED, [MAIN, MAIN | {"type": "tag"}], ["KEY"]), "failed", "tag main"),
        (Environment("e", False, LISTED, [{"name": "master"}], []), "failed", "does not admit main"),
    ],
)
def test_an_environment_must_admit_the_default_branch_alone(environment, status, said):
    finding = judge_environment(environment, "main", branch_is_protected=True)
    assert finding.status == status
    assert said in finding.detail


def test_an_environment_is_no_safer_than_its_branch():
    environment = Environment("e", True, LISTED, [MAIN], [APP_KEY])
    assert judge_environment(environment, "main", branch_is_protected=False).status == "failed"


@pytest.mark.parametrize(
    "written",
    [
        "my keys # ours",
        '"my keys"',
        "'my keys'",
        "{name: my keys, deployment: false}",
        "\n      name: my keys",
        "\n      deployment: false\n      name: 'my keys'",
    ],
)
def test_an_environment_is_read_however_it_is_written(written):
    step = "    steps:\n      - with:\n          environment: an input\n    # environment: old\n"
    assert environments_in(f"on: push\njobs:\n  a:\n    environment: {written}\n{step}") == {"my keys": False}


@pytest.mark.parametrize("for_issues", [False, True])
def test_our_own_workflow_is_understood(for_issues):
    text = render_workflows("o/a@v1", app=True, app_for_issues=for_issues, environment="clé #1")[WORKFLOW]
    assert environments_in(text) == {"autopr-model": False, "clé #1": True}
    assert app_opens_every_pull(text) == for_issues


def test_a_workflow_whose_state_is_hidden_is_not_passed():
    assert judge_workflows([Workflow("a.yml", "on: push", None)], "main").status == "skipped"


def test_git_must_take_settings_from_the_environment():
    versions = ["2.9.5", "2.30.9", "2.31.0", "2.39.5 (Apple Git-154)", "3.0.0.windows.1"]
    assert [judge_git(f"git version {each}").status for each in versions] == 2 * ["failed"] + 3 * ["passed"]


GOOD, BAD, UNLOADED = Case("a", "passed"), Case("b", "failed"), Case("test_c.py", "failed", is_group=True)


@pytest.mark.parametrize(
    ("exit_code", "cases", "status", "said"),
    [
        (1, [GOOD, BAD], "passed", "not blamed for the 1 failing"),
        (1, [BAD], "failed", "exit code 1"),
        (1, [GOOD, UNLOADED], "failed", "could not load test_c.py"),
        (127, [], "failed", "needs a program"),
        (0, [], "failed", "found no tests"),
    ],
)
def test_a_test_command_must_be_able_to_judge_a_fix(exit_code, cases, status, said):
    results = Results(Ran(exit_code, "", 1, False), {case.name: case for case in cases}, not exit_code)
    finding = judge_tests("make test", results)
    assert finding.status == status
    assert said in finding.detail
