"""`autopr doctor`, with real git, gh and bubblewrap."""

import json
import shutil

import pytest

from tests.rig import cart, launcher
from tests.rig.github import TOKEN
from tests.rig.model import KEY, completion, refusal
from tests.rig.repo import Repo
from tests.rig.repository_settings import RepositorySettings
from tests.rig.server import Response

ON_GITHUB = ["workflows", "label", "actions", "pull-requests", "environments"]


def doctor(repo, *flags, code=1, trial_seconds=60, **env):
    constants = {"autopr_shell.doctor.sandbox.TRIAL_SECONDS": trial_seconds}
    done = launcher.start(["doctor", "--json", *flags], repo.path, repo.env | env, "", constants).finish()
    assert done.returncode == code, done.stdout + done.stderr
    assert KEY not in done.stdout + done.stderr and TOKEN not in done.stdout + done.stderr
    result = json.loads(done.stdout)
    assert result["ok"] == (code == 0)
    assert all(check["fix"] for check in result["checks"] if check["status"] == "failed")
    return {check.pop("name"): check for check in result["checks"]}


def having(status, checks):
    return [name for name, check in checks.items() if check["status"] == status]


def counting(limit=1_000_000):
    """A server that cuts a prompt to `limit` tokens without a word."""
    return lambda request: completion("ok", min(len(request.json["messages"][0]["content"].split()), limit))


@pytest.fixture
def settings(repo, github, need):
    need("bwrap")
    repo.autopr("init", "--action", "o/autopr@v1", "--app")
    repo.commit("Add the workflows", {})
    repo.git("push", "direct", "main")
    repo.env["AUTOPR_TEST_COMMAND"] = "true"
    return RepositorySettings(github)


@pytest.fixture
def nowhere(repo):
    """Outside any repository, where only the model and the sandbox can be checked."""
    return Repo(repo.path.parent / "home", repo.env)


def test_a_good_set_up_passes_cheaply_and_nothing_is_written(repo, github, model, settings):
    repo.commit("Add the cart", cart.FILES)
    checks = doctor(repo, "--test-command", cart.TEST_COMMAND, code=0, **model.env(counting()))

    assert having("passed", checks) == [
        *["git", "repository", "settings", "sandbox", "tests", "model", "context", "gh", "login"],
        *[*ON_GITHUB[:-1], "environment autopr-model", "environment autopr"],
    ]
    assert "passed 1 test" in checks["tests"]["detail"]
    assert [len(model.prompt(number).split()) // 100 for number in range(len(model.requests))] == [0, 90]
    assert (github.writes, repo.git("status", "--porcelain", "--ignored")) == ([], "")


def test_every_fault_is_found_in_one_run_and_shown_with_its_fix(repo, model, settings):
    settings.may_open_pulls = settings.actions_enabled = settings.has_label = False
    settings.workflow_state, settings.policy = "disabled_manually", None
    env = model.env(refusal(401, f"Incorrect API key: {KEY}")) | {"AUTOPR_TEST_COMMAND": "no-such-runner"}
    shown = repo.autopr("doctor", code=1, **env).stdout

    assert shown.endswith("6 passed, 8 failed, 1 skipped\n")
    for fix in [
        "give another command with `--test-command`, or as `test_command`",
        "Set AUTOPR_API_KEY",
        "gh workflow enable autopr.yml",
        "gh label create autopr",
        "Allow GitHub Actions to create and approve pull requests",
        "open 'autopr', choose \"Selected branches and tags\", and list only main",
    ]:
        assert fix in shown
    assert KEY not in shown


def test_what_cannot_be_checked_is_neither_passed_nor_failed(repo, github, settings):
    settings.is_admin = False
    github.once("GET", "/labels/autopr", lambda _: Response(503, {"message": "Try later"}))
    checks = doctor(repo, code=0, AUTOPR_SANDBOX="none")

    assert having("skipped", checks) == ["sandbox", "model", "context", "label", "actions", "pull-requests"]
    assert "admin access" in checks["pull-requests"]["fix"]


def test_workflows_count_only_on_the_default_branch(repo, github):
    RepositorySettings(github)
    assert repo.autopr("init", "--action", "o/autopr@v1").stdout.endswith("autopr doctor\n")
    repo.write({".github/autopr.toml": "lables = []"})
    checks = doctor(repo)

    assert having("failed", checks) == ["settings", "workflows"]
    assert "Did you mean 'labels'" in checks["settings"]["detail"]
    assert "autopr-push.yml and .github/workflows/autopr.yml" in checks["workflows"]["detail"]
    assert having("skipped", checks) == ["sandbox", "tests", "model", "context", "environments"]


@pytest.mark.parametrize(
    ("env", "fix"),
    [
        ({"GH_TOKEN": ""}, "gh auth login"),
        ({"GH_TOKEN": "expired-token"}, "gh auth login"),
        ({"GITHUB_REPOSITORY": "o/other"}, "Check the remote"),
    ],
)
def test_without_a_login_the_rest_of_github_is_skipped(repo, github, env, fix):
    checks = doctor(repo, AUTOPR_SANDBOX="none", AUTOPR_TEST_COMMAND="true", **env)

    assert having("failed", checks) == ["login"]
    assert fix in checks["login"]["fix"]
    assert having("skipped", checks)[-5:] == ON_GITHUB


def test_missing_programs_are_named(repo, tmp_path):
    (tools := tmp_path / "tools").mkdir()
    without_git = json.loads(repo.autopr("doctor", "--json", code=1, cold=True, PATH=str(tools)).stdout)
    assert "git is not installed" in without_git["checks"][0]["detail"]

    (tools / "git").symlink_to(shutil.which("git"))
    checks = doctor(repo, PATH=tools)
    assert having("failed", checks) == ["sandbox", "gh"]
    assert "Install bubblewrap" in checks["sandbox"]["fix"]


def without_usage(reply):
    def respond(request):
        return Response(200, {"choices": [{"message": {"content": reply(request.json["messages"][0])}}]})

    return respond


@pytest.mark.parametrize(
    ("server", "claimed", "status", "said"),
    [
        (counting(4_096), "", "failed", "AUTOPR_CONTEXT_TOKENS=4096"),
        (counting(6_000), "", "failed", "cut a prompt of 9,000 tokens to 6,000"),
        (counting(16_384), "32768", "failed", "AUTOPR_CONTEXT_TOKENS=16384"),
        (counting(4_096), "4096", "passed", "3,584 tokens"),
        (refusal(400, "request exceeds the available context size"), "", "failed", "refused a prompt"),
        (refusal(503, "Overloaded"), "", "skipped", "Overloaded"),
        (without_usage(lambda sent: sent["content"][:20]), "", "passed", "arrived whole"),
        (without_usage(lambda _: "What code?"), "", "skipped", "counts no tokens"),
    ],
)
def test_the_context_is_measured(nowhere, model, server, claimed, status, said):
    checks = doctor(nowhere, AUTOPR_CONTEXT_TOKENS=claimed, **model.env("ok", server))

    assert (checks["model"]["status"], checks["context"]["status"]) == ("passed", status)
    assert said in str(checks["context"])


def test_the_tests_run_confined_after_their_set_up(repo, tmp_path, need):
    need("bwrap")
    (outside := tmp_path / "home" / "runner").write_text("")
    repo.commit("Set up", {".github/autopr.toml": 'setup_command = "touch installed"'})

    assert doctor(repo, "--test-command", "cat installed")["tests"]["status"] == "passed"
    assert "No such file" in doctor(repo, "--test-command", f"cat {outside}")["tests"]["detail"]
    assert not (repo.path / "installed").exists()


def test_a_long_suite_is_stopped_and_one_file_is_tried(repo, need):
    need("bwrap")
    report = """<testsuite><testcase classname="a" name="b"/></testsuite>"""
    quick = f"for word; do case $word in --junitxml=*) echo '{report}' > ${{word#*=}};; esac; done; exit"
    repo.write({"pytest": f'case "$*" in *test_a.py*) {quick};; esac; sleep 600', "test_a.py": ""})
    (repo.path / "pytest").chmod(0o755)
    repo.commit("Add slow tests", {})

    narrowed = doctor(repo, "--test-command", "./pytest", trial_seconds=1)["tests"]
    assert narrowed["detail"] == "`./pytest`, tried on test_a.py alone, passed 1 test."
    assert doctor(repo, "--test-command", "sleep 600", trial_seconds=0.1)["tests"]["status"] == "skipped"


def test_a_chain_that_fails_before_its_runner_is_tried_by_the_runner_alone(repo, need):
    need("bwrap", "npm")
    package = json.dumps({"scripts": {"test": "false && node --test"}})
    repo.commit("Add a test", {"package.json": package, "a.test.js": "require('node:test')('a', () => {})"})
    assert doctor(repo)["tests"]["detail"] == "`false; node --test` passed 1 test."
