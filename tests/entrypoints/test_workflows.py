"""The files that `autopr init` writes: as text, under the linters, and run by real act."""

import json
import re
import subprocess

import pytest
import yaml

from autopr_shell.actions import installation
from autopr_shell.failure import Failed
from autopr_shell.settings import NAMES
from tests.rig import cart, openapi
from tests.rig.actions import ACTION, SIGNAL, WORKFLOW, Actions
from tests.rig.git_data import SIGNATURE
from tests.rig.github import TOKEN
from tests.rig.model import KEY
from tests.rig.repo import OFFLINE_PIP, PROJECT
from tests.rig.review import Reviews, commented

OPTIONS = {
    None: [],
    "autopr": ["--app"],
    "pull: requests": ["--app-for-issues", "--environment", "pull: requests"],
}
FIX = "fix: round totals\n\nTotals showed three decimals."


def init(repo, *flags, code=0):
    return repo.autopr("init", "--action", ACTION, *flags, code=code)


@pytest.mark.parametrize("flags", OPTIONS.values())
def test_linters_are_clean_and_every_action_is_pinned(repo, need, flags):
    need("actionlint", "zizmor")
    init(repo, *flags)
    for command in (["actionlint"], ["zizmor", "--offline", "."]):
        done = subprocess.run(command, cwd=repo.path, env=repo.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    text = (repo.path / WORKFLOW).read_text()
    assert text.count("zizmor: ignore") == 1
    assert all(re.search("@[0-9a-f]{40}$", uses) for uses in re.findall(r"uses: (\S+)", text))


def test_this_repositorys_own_workflows_are_clean_and_current(repo, need):
    need("actionlint", "zizmor")
    for command in (["actionlint"], ["zizmor", "--offline", ".github", "action.yml"]):
        done = subprocess.run(command, cwd=PROJECT, env=repo.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    repo.autopr("init", "--action", "./")
    for name in (WORKFLOW, SIGNAL):
        assert (PROJECT / name).read_text() == (repo.path / name).read_text()


@pytest.mark.parametrize(("environment", "flags"), OPTIONS.items())
def test_no_job_holds_both_the_model_key_and_the_right_to_write(repo, environment, flags):
    """act gives every job the same token, so the split can be checked only in the text."""
    init(repo, *flags)
    signal, workflow = ((repo.path / name).read_text() for name in (SIGNAL, WORKFLOW))
    gate, generate, create = yaml.safe_load(workflow)["jobs"].values()

    assert yaml.safe_load(signal)["permissions"] == yaml.safe_load(workflow)["permissions"] == {}
    assert "secrets." not in signal
    assert set(generate["permissions"].values()) == {"read"}
    assert re.findall(r"secrets\.(\w+)", json.dumps(generate)) == ["AUTOPR_API_KEY"]
    assert re.findall(r"secrets\.(\w+)", json.dumps(create)) == ["AUTOPR_APP_PRIVATE_KEY"] * bool(flags)
    assert (gate["permissions"], len(gate["steps"])) == ({"issues": "write", "pull-requests": "write"}, 1)
    assert ("write" in create["permissions"].values()) == ("--app-for-issues" not in flags)
    assert ("!= 'admitted'" in json.dumps(create["steps"])) == ("--app" in flags)
    assert create.get("environment") == environment
    for job, cancelled in [(generate, True), (create, False)]:
        assert "head_branch" in job["concurrency"]["group"]
        assert job["concurrency"]["cancel-in-progress"] is cancelled
        assert "ref" not in job["steps"][0]["with"]
        assert job["steps"][0]["with"]["persist-credentials"] is False


def test_every_action_input_reaches_a_setting():
    action = yaml.safe_load((PROJECT / "action.yml").read_text())
    env = action["runs"]["steps"][-1]["env"]
    for name in action["inputs"].keys() - {"token"}:
        setting = name.replace("-", "_")
        assert env[f"AUTOPR_INPUT_{setting.upper()}"] == f"${{{{ inputs.{name} }}}}"
        assert setting in {*NAMES, "phase", "proposal"}


def test_init_never_overwrites_silently(repo):
    repo.write({WORKFLOW: "mine"})
    assert "--force" in init(repo, code=1).stderr
    assert (repo.path / WORKFLOW).read_text() == "mine"
    assert not (repo.path / SIGNAL).exists()

    steps = init(repo, "--force").stdout
    environment = yaml.safe_load((repo.path / WORKFLOW).read_text())["jobs"]["generate"]["environment"]
    for text in (
        "Allow GitHub Actions to",
        f"AUTOPR_API_KEY --env {environment}\n",
        "Free",
        "comment /autopr",
    ):
        assert text in steps
    assert "up to date" in init(repo).stdout


def test_init_checks_the_action_and_warns_of_a_ref_that_can_move(repo):
    assert "OWNER/REPO@REF" in repo.autopr("init", "--action", "o/autopr@v1\nrun: x", code=2).stderr
    assert "`--action octocat/autopr@main`" in repo.autopr("init", "--action", "o/autopr", code=2).stderr
    assert "Pin o/autopr@v1" in repo.autopr("init", "--action", "o/autopr@v1").stdout


def test_init_says_why_it_cannot_pin_the_clone_that_it_came_from(repo, monkeypatch):
    sha = repo.commit("Add the action", {"action.yml": ""})
    monkeypatch.setattr(installation, "_origin", lambda: {"url": repo.path.as_uri()})
    for url, expected in [
        ("", f"no remote named origin.*OWNER/REPO@{sha}`"),
        ("https://git.example/me/autopr", f"origin is not on github.com.*OWNER/REPO@{sha}`"),
        ("https://github.com/me/autopr", f"not pushed.*me/autopr@{sha}`"),
    ]:
        repo.git("config", "remote.origin.url", url)
        with pytest.raises(Failed, match=f"(?s){expected}"):
            installation.installed_action()
    repo.git("update-ref", "refs/remotes/origin/main", sha)
    assert installation.installed_action() == f"me/autopr@{sha}"


@pytest.fixture
def actions(repo, github, need, tmp_path):
    need("act", openapi.DESCRIPTION)
    repo.env |= OFFLINE_PIP | {
        "ACT_DISABLE_VERSION_CHECK": "1",
        "DOCKER_HOST": f"unix://{tmp_path}/none.sock",
    }
    init(repo)
    template = "## What\n\n## Changes\n\n## Checks\n\n- [ ] I read it\n"
    repo.commit(
        "Set up", {".github/pull_request_template.md": template, ".github/autopr.toml": 'labels = ["ai"]'}
    )
    repo.git("push", "direct", "main")
    return Actions(repo, github, tmp_path)


def test_push_opens_a_pull_request_and_a_second_push_keeps_a_persons_edits(repo, github, model, actions):
    from_the_branch = {".github/autopr.toml": 'labels = ["x"]', ".github/pull_request_template.md": "Forged"}
    repo.branch().commit(FIX, {"app.py": "x = 1\n", **from_the_branch})
    repo.git("push", "direct", "ai/work")
    assert "Job succeeded" in actions.run("push", {"ref": "refs/heads/ai/work"})
    assert github.requests == []

    log = actions.after_push()

    (pull,) = github.pulls
    assert (pull["title"], pull["labels"]) == ("fix: round totals", [{"name": "ai"}])
    assert pull["body"].startswith("## What\n\nTotals showed three decimals.")
    for output in ("operation=created", "number=1", f"url={pull['html_url']}", "outcome=proposed"):
        assert output in log

    pull.update(
        title="My title", body=pull["body"].replace("[ ]", "[x]").replace("\n", "\r\n") + "\r\nMy note."
    )
    repo.commit("feat: show currency")
    repo.git("push", "direct", "ai/work")
    env = model.env()
    actions.install_from_the_locks()
    log = actions.after_push(
        *(f"--var={name}={env[name]}" for name in ("AUTOPR_BASE_URL", "AUTOPR_MODEL")),
        f"-sAUTOPR_API_KEY={KEY}",
    )

    assert (len(github.pulls), pull["title"]) == (1, "My title")
    for text in ("The model wrote this.", "- feat: show currency", "- [x] I read it", "My note."):
        assert text in pull["body"]
    assert "operation=updated" in log
    assert model.requests[0].headers["Authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize(
    "change",
    [
        {"head_repository": {"full_name": "stranger/r"}},
        {"event": "pull_request"},
        {"conclusion": "failure"},
        {"head_branch": "main"},
    ],
    ids=lambda change: next(iter(change)),
)
def test_any_other_signal_starts_no_job(repo, actions, change):
    repo.branch(FIX).git("push", "direct", "ai/work")
    assert "Install autopr" not in actions.after_push(**change)


def test_autopr_act_is_a_dry_run_until_told_to_create(repo, github, actions):
    repo.branch(FIX)
    repo.git("rm", "-r", ".github/workflows")

    done = repo.autopr("act", *actions.path_flag)
    assert "what `autopr init` would write" in done.stderr
    assert not (repo.path / WORKFLOW).exists()
    assert done.stdout.startswith("fix: round totals\n\n## What\n")
    assert "Dry run: would open" in done.stderr
    jobs = [line for line in done.stderr.splitlines() if line.startswith("Job ")]
    assert jobs == [f"Job {name}: success" for name in ("signal", "generate", "create")]
    assert len(done.stderr.splitlines()) < 10
    assert (github.requests, github.tip("ai/work")) == ([], None)

    init(repo, "--app")  # an uncommitted workflow is the one that runs
    log = repo.autopr("act", "--create", *actions.path_flag, AUTOPR_DEBUG="1").stderr
    assert "create-github-app-token" in log
    assert TOKEN not in log
    assert [pull["title"] for pull in github.pulls] == ["fix: round totals"]


def test_autopr_act_says_what_is_missing(repo, github, need):
    need("act")
    init(repo)
    (repo.path / WORKFLOW).unlink()
    assert "autopr init" in repo.autopr("act", code=2).stderr
    init(repo)
    assert "under ai/" in repo.branch(FIX, name="topic").autopr("act", code=2).stderr
    assert "unknown flag: --no-such" in repo.branch().autopr("act", "--", "--no-such", code=1).stderr


@pytest.fixture
def label(repo, github, model, actions, need):
    """Labels an issue about the cart, and returns the status comment that the run leaves."""
    need("bwrap")
    repo.commit("Add the cart", cart.FILES)
    repo.git("push", "direct", "main")
    github.add_issue(cart.TITLE, cart.BODY, labels=["autopr"])

    def run(*script, sender="maintainer", code=0, flags=()):
        env = model.env(*script) | {"AUTOPR_TEST_COMMAND": cart.TEST_COMMAND}
        variables = [f"--env={name}={value}" for name, value in env.items() if name != "AUTOPR_API_KEY"]
        actions.run("issues", cart.labelled(sender), *variables, *flags, code=code)
        issue, (comment,) = github.issues[0]
        assert issue["labels"] == []
        return comment["body"]

    return run


def test_a_label_becomes_a_tested_pull_request_that_a_comment_revises(label, repo, github, model, actions):
    reviews = Reviews(github)
    status = label(cart.plan(), cart.FIX + cart.REGRESSION_TEST, cart.DESCRIPTION)

    (pull,) = github.pulls
    assert (pull["head"]["ref"], pull["draft"]) == ("autopr/issue-1", False)
    assert "Closes #1" in pull["body"]
    assert pull["html_url"] in status
    assert "round(" in github.git("show", "autopr/issue-1:cart.py", repository="o/r")

    person = repo.clone("person", github.root / "o/r.git", "--branch", "autopr/issue-1")
    person.commit("Their own")
    person.git("push")
    pull["body"] += "\nTheir note."
    reviews.note("Use three decimals.")
    env = model.env(cart.by_stage(cart.REVISION)) | {"AUTOPR_TEST_COMMAND": cart.TEST_COMMAND}
    variables = [f"--env={name}={value}" for name, value in env.items() if name != "AUTOPR_API_KEY"]
    before = len(github.writes), len(model.requests)

    actions.run("issue_comment", commented(sender="triager"), *variables)
    assert (len(github.writes), len(model.requests)) == before

    actions.run("issue_comment", commented(), *variables)
    commits = github.git("log", "--format=raw", "main..autopr/issue-1", repository="o/r").split("\n\ncommit ")
    assert [(re.search("\n    (.+)", each)[1], SIGNATURE in each) for each in commits] == [
        ("Address review", True),
        ("Their own", False),
        ("Round cart totals to cents", True),
    ]
    assert github.pulls == [pull]
    assert [
        text
        for text in ("Their note.", "Closes #1", "## Plan", "## The latest revision", "fail without the fix")
        if text not in pull["body"]
    ] == []
    assert "**Done.** It rounds to three." in reviews.status


def test_a_sender_without_write_access_starts_nothing(label, github, model):
    assert "triager does not have it" in label(sender="triager")
    assert (github.pulls, model.requests) == ([], [])


def test_a_low_confidence_plan_ends_with_its_questions(label, github):
    status = label(cart.plan(confidence="low", questions=["Round up or down?"]), code=1)
    assert "stopped at: plan" in status
    assert "- Round up or down?" in status
    assert github.pulls == []


def test_a_crash_in_generate_is_reported_on_the_issue(label, repo, github):
    text = (repo.path / WORKFLOW).read_text()
    repo.commit("Crash", {WORKFLOW: text.replace("# For issues, set up", "- run: kill -9 $$\n      #")})
    repo.git("push", "direct", "main")
    assert "ended without a proposal" in label(code=1)
    assert github.pulls == []


def test_autopr_act_can_try_an_issue(label, repo, github, model, actions):
    env = model.env(cart.plan(), cart.FIX, cart.DESCRIPTION) | {"AUTOPR_TEST_COMMAND": cart.TEST_COMMAND}
    assert "+    return round(" in repo.autopr("act", "--issue", 1, *actions.path_flag, **env).stdout
    assert github.writes == []
