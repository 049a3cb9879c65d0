"""A user's own branch is pushed through their hooks at a terminal. Nothing else is."""

import base64
import hashlib

import pytest

from tests.rig import cart, launcher
from tests.rig.github import TOKEN, refusal
from tests.rig.model import KEY
from tests.rig.runner import Runner
from tests.rig.server import Response

BRANCH = "ai/work"
BASIC_CREDENTIALS = base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()


@pytest.fixture
def work(repo, github):
    return repo.branch("fix: round totals")


def install_hook(repo, script, directory=".git/hooks"):
    path = repo.path / directory / "pre-push"
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def serve_lfs(github):
    """Adds Git LFS's batch API and basic transfer to `github`, and returns the uploaded objects by ID."""
    objects = {}

    def intercept(request, serve):
        if "/info/lfs/" not in request.path:
            return serve()
        if request.headers.get("Authorization") != f"Basic {BASIC_CREDENTIALS}":
            return Response(401, {}, {"LFS-Authenticate": 'Basic realm="lfs"'})
        if request.method == "PUT":
            objects[request.path.rpartition("/")[2]] = request.body
            return Response(200, b"")
        if not request.path.endswith("/objects/batch"):
            return refusal(404, "Not Found")
        requested = request.json["objects"]
        for each in requested:
            each["actions"] = {"upload": {"href": f"{github.url}/o/r.git/info/lfs/objects/{each['oid']}"}}
        return Response(200, {"objects": requested}, {"Content-Type": "application/vnd.git-lfs+json"})

    github.intercept = intercept
    return objects


@pytest.mark.parametrize("directory", [".git/hooks", "../shared-hooks", ".githooks"])
def test_a_refusing_hook_stops_the_run_with_its_output_and_is_not_retried(work, github, tmp_path, directory):
    install_hook(
        work, f"echo run >> {tmp_path}/runs; echo 'error: HTTP 503 in secrets.txt'; exit 3", directory
    )
    if directory != ".git/hooks":
        work.git("config", "core.hooksPath", directory)

    error = work.autopr("run", code=1).stderr.partition("error: The pre-push hook")[2]

    assert "exit code 3" in error
    assert "HTTP 503 in secrets.txt" in error
    assert f"git push origin {BRANCH}" in error
    assert (github.tip(BRANCH), github.pulls, (tmp_path / "runs").read_text()) == (None, [], "run\n")


def test_a_hook_gets_the_input_of_git_push_and_no_secret(work, github, model, tmp_path):
    script = f'(echo "$@"; cat) > {tmp_path}/input; (env; git config --list) > {tmp_path}/env; echo Checked'
    install_hook(work, script)
    work.git("config", "credential.helper", f"store --file {tmp_path}/stored")

    done = work.autopr("run", MY_VARIABLE="kept", **model.env())

    sha = work.git("rev-parse", "HEAD")
    ref = f"refs/heads/{BRANCH}"
    assert (tmp_path / "input").read_text() == f"origin {github.url}/o/r.git\n{ref} {sha} {ref} {'0' * 40}\n"
    environment = (tmp_path / "env").read_text()
    assert [secret for secret in (TOKEN, BASIC_CREDENTIALS, KEY) if secret in environment] == []
    assert "MY_VARIABLE=kept" in environment
    assert ("Checked" in done.stderr, github.tip(BRANCH), len(github.pulls)) == (True, sha, 1)
    assert ((tmp_path / "stored").exists(), list((tmp_path / "tmp").iterdir())) == (False, [])


def test_only_the_described_commit_is_pushed_when_the_branch_has_advanced(work, github):
    install_hook(work, "exit 0")
    work.autopr("generate")
    described = work.git("rev-parse", "HEAD")
    work.commit("Private work")
    work.autopr("create")
    assert github.tip(BRANCH) == described


def test_a_slow_hook_has_its_own_timeout(work, github):
    install_hook(work, "sleep 4")

    def run(constants):
        return launcher.start(["run"], work.path, work.env, constants=constants).finish()

    timed_out = run({"autopr_shell.publishing.hook_push.HOOK_TIMEOUT": 1})
    assert (timed_out.returncode, github.tip(BRANCH)) == (1, None)
    assert "did not finish within 1 s" in timed_out.stderr

    done = run(
        {"autopr_shell.github.remote.TRANSFER_TIMEOUT": 3, "autopr_shell.github.remote.STALL_SECONDS": 2}
    )
    assert (done.returncode, len(github.pulls)) == (0, 1), done.stderr


def test_a_server_fault_is_retried_and_a_server_refusal_is_not_blamed_on_the_hook(work, github):
    install_hook(work, "echo 'rate limit tests: ok'")
    server_hook = github.root / "o/r.git/hooks/pre-receive"
    server_hook.write_text("#!/bin/sh\necho 'GH013: Repository rule violations found'; exit 1\n")
    server_hook.chmod(0o755)
    error = work.autopr("run", code=1).stderr
    assert ("Rulesets" in error, "pre-push hook" in error) == (True, False)

    server_hook.unlink()
    faults = [refusal(503, "Unavailable")]

    def fail_first_upload(request, serve):
        if faults and request.path.endswith("/git-receive-pack"):
            return faults.pop()
        return serve()

    github.intercept = fail_first_upload
    work.autopr("run")
    assert (faults, len(github.pulls)) == ([], 1)


@pytest.mark.parametrize("hooks_path", [None, "../shared-hooks"])
def test_git_lfs_objects_are_uploaded(work, github, need, hooks_path):
    need("git-lfs")
    objects = serve_lfs(github)
    content = b"\x89PNG\0" * 1_000
    if hooks_path:
        work.git("config", "core.hooksPath", hooks_path)
    work.git("lfs", "install", "--local")
    work.git("lfs", "track", "*.png")
    work.commit("Add the logo", {"logo.png": content})

    work.autopr("run")

    object_id = hashlib.sha256(content).hexdigest()
    assert object_id in github.git("show", f"{BRANCH}:logo.png", repository="o/r")
    assert (objects, len(github.pulls)) == ({object_id: content}, 1)


def test_a_failed_lfs_upload_pushes_no_pointer(work, github, need):
    need("git-lfs")
    github.intercept = lambda request, serve: (
        refusal(403, "Over quota") if "/batch" in request.path else serve()
    )
    work.git("lfs", "install", "--local")
    work.git("lfs", "track", "*.png")
    work.git("config", "lfs.locksverify", "false")
    work.commit("Add the logo", {"logo.png": b"\x89PNG\0"})

    assert "Over quota" in work.autopr("run", code=1).stderr
    assert (github.tip(BRANCH), github.pulls) == (None, [])


def test_no_hook_runs_in_actions(work, github, tmp_path):
    install_hook(work, f"touch {tmp_path}/ran")
    work.autopr("run", GITHUB_ACTIONS="true")

    event = "push", {"ref": f"refs/heads/{BRANCH}", "after": github.tip(BRANCH)}
    for phase in ("generate", "create"):
        Runner(work)(phase, *event)

    assert (len(github.pulls), (tmp_path / "ran").exists()) == (1, False)


def test_no_hook_runs_on_a_model_written_patch(repo, github, model, tmp_path):
    install_hook(repo, f"touch {tmp_path}/ran", ".githooks")
    repo.commit("Add the cart", cart.FILES)
    repo.git("push", "direct", "main")
    repo.git("config", "core.hooksPath", ".githooks")
    github.add_issue(cart.TITLE, cart.BODY)
    hook_edit = cart.edit(".githooks/pre-push", "#!/bin/sh", f"#!/bin/sh\ntouch {tmp_path}/ran")
    planned = cart.plan("cart.py", "test_cart.py", ".githooks/pre-push")
    repo.env |= model.env(cart.by_stage(cart.FIX + cart.REGRESSION_TEST + hook_edit, planned))
    repo.env |= {"AUTOPR_SANDBOX": "none", "AUTOPR_TEST_COMMAND": cart.TEST_COMMAND}

    repo.autopr("solve", 1, "--create", "--yes")

    assert ".githooks/pre-push" in github.git(
        "diff", "--name-only", "main", "autopr/issue-1", repository="o/r"
    )
    assert not (tmp_path / "ran").exists()
