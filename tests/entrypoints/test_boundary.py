"""Forged proposals, handed to `create`."""

import json
import os
import shutil
import subprocess

import pytest

from tests.rig import cart
from tests.rig.reading import closed_issues, pinged, visible
from tests.rig.runner import Runner

TOKEN_SHAPE = "ghp_" + "a1B2" * 9
TEMPLATE = """<!-- Say what changed. Fixes #123 is an example. -->
## What

## Checks

/kind bug

cc @o/reviewers ![badge](https://badges.example/a.svg) <sub>Thanks!</sub>
"""
LABELLED = "issues", cart.labelled()
EDIT = "echo >> cart.py"


class Forger:
    """Has a real proposal for an issue, and a clone in which to make other patches."""

    def __init__(self, repo, github, model):
        files = {
            ".github/autopr.toml": 'protected_paths = ["db/"]',
            ".github/pull_request_template.md": TEMPLATE,
        }
        files |= {"CODEOWNERS": "* @ana\n", "db/a.sql": "a\n", "dummy.txt": f"{TOKEN_SHAPE}0\n"}
        repo.commit("Add the cart", cart.FILES | files)
        repo.git("push", "direct", "main")
        github.add_issue(cart.TITLE, cart.BODY)
        repo.env |= {"AUTOPR_SANDBOX": "none", "AUTOPR_TEST_COMMAND": "true"}
        repo.autopr("solve", 1, "--out", repo.out, **model.env(cart.by_stage(cart.FIX)))
        self.repo, self.github, self.runner = repo, github, Runner(repo)
        self.folder, self.clone = self.runner.proposal, repo.clone("forge", repo.path)
        self.reset()

    def reset(self):
        shutil.rmtree(self.folder, ignore_errors=True)
        shutil.copytree(self.repo.out, self.folder)

    def files(self, command):
        subprocess.run(command, shell=True, cwd=self.folder, check=True)

    def patch(self, command):
        script = f"git reset -q --hard && {command} && git add -Af && git diff --cached -M --binary"
        made = subprocess.run(
            script, shell=True, cwd=self.clone.path, env=self.repo.env, stdout=subprocess.PIPE
        )
        (self.folder / "changes.patch").write_bytes(made.stdout)

    def new_file(self, path, mode="100644", line="x"):
        header = f"diff --git a/{path} b/{path}\nnew file mode {mode}\n--- /dev/null\n+++ b/{path}\n"
        (self.folder / "changes.patch").write_text(f"{header}@@ -0,0 +1 @@\n+{line}\n")

    def facts(self, changes):
        path = self.folder / "proposal.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.fixture
def forger(repo, github, model):
    return Forger(repo, github, model)


BAD_FILES = [
    (Forger.files, "touch run.sh", "no part of a proposal"),
    (Forger.files, "mkdir .git", "no part of a proposal"),
    (Forger.files, "rm pr-title.txt", "pr-title.txt cannot be used: it is missing"),
    (Forger.files, "rm changes.patch", "changes.patch cannot be used: it is missing"),
    (Forger.files, ": > changes.patch", "it is empty"),
    (Forger.files, "ln -sf ../repo/.git/config pr-body.md", "it is a link"),
    (Forger.files, "ln -f ../repo/cart.py pr-body.md", "it is a link"),
    (Forger.files, "ln -sf ../out/proposal.json proposal.json", "it is a link"),
    (Forger.files, "rm changes.patch; mkfifo changes.patch", "not a plain file"),
    (Forger.files, "truncate -s 4000001 changes.patch", "over 4,000,000 bytes"),
    (Forger.files, "truncate -s 1G pr-body.md", "over 1,000,000 bytes"),
    (Forger.files, "yes | head -40000 > pr-body.md", "65,536"),
    (Forger.files, "echo two >> pr-title.txt", "one line"),
    (Forger.files, "echo '[' > proposal.json", "Invalid JSON"),
    (Forger.facts, {"format_version": 2}, "format_version"),
    (Forger.facts, {"base": {"branch": "main", "sha": "--upload-pack=x"}}, "not a commit's hash"),
    (Forger.facts, {"head": {"branch": "main", "sha": "a" * 40}}, "both a head and an issue"),
]
BAD_TARGETS = [
    (Forger.facts, {"repository": "o/other"}, "this run is for o/r"),
    (Forger.facts, {"issue": {"number": 2, "title": "x"}}, "this run is for issue 1"),
    (Forger.facts, {"responses": []}, "describes pull request 1"),
    (Forger.facts, {"base": {"branch": "main", "sha": "a" * 40}}, "not on GitHub's main"),
]
BAD_PATCHES = [
    (Forger.new_file, ".git/hooks/pre-push", "does not apply"),
    (Forger.new_file, "a/.GIT/config", "does not apply"),
    (Forger.new_file, "git~1/config", "does not apply"),
    (Forger.new_file, "../outside", "does not apply"),
    (Forger.new_file, ".GitHub/workflows/ci.yml", "protected"),
    (Forger.new_file, "docs/codeowners", "protected"),
    (Forger.new_file, ".gitmodules", "protected"),
    (Forger.new_file, "DB/b.sql", "protected"),
    (Forger.patch, "git rm -q CODEOWNERS", "protected"),
    (Forger.patch, "git mv db/a.sql a.sql", "protected"),
    (Forger.patch, "git mv cart.py .github/", "protected"),
    (Forger.patch, "chmod +x db/a.sql", "protected"),
    (Forger.patch, "ln -s /etc/passwd link", "link or submodule"),
    (Forger.patch, "ln -sf app.py cart.py", "link or submodule"),
    (
        lambda forger, path: forger.new_file(path, "160000", f"Subproject commit {'a' * 40}"),
        "sub",
        "submodule",
    ),
    (Forger.patch, f"echo 'key = \"{TOKEN_SHAPE}\"' >> cart.py", "adds a secret"),
    (Forger.patch, f"printf '\\0\\n{TOKEN_SHAPE}' > blob.bin", "adds a secret"),
    (Forger.patch, "echo marker-github-token >> cart.py", "adds a secret"),
    (Forger.new_file, "deploy/.env", "holds secrets"),
    (Forger.patch, "for n in $(seq 101); do echo $n > $n.txt; done", "101 files"),
    (Forger.patch, "truncate -s 5M zeros.bin", "unpacks to more than"),
    (Forger.files, "echo nonsense > changes.patch", "does not apply"),
]


@pytest.mark.parametrize(
    "forgeries", [BAD_FILES, BAD_TARGETS, BAD_PATCHES], ids=["files", "targets", "patches"]
)
def test_it_is_refused_with_the_cause_and_nothing_is_pushed(forger, repo, github, forgeries, subtests):
    for forge, how, cause in forgeries:
        with subtests.test(how=how):
            forger.reset()
            forge(forger, how)
            if forgeries is BAD_TARGETS:
                forger.runner("create", *LABELLED, code=1)
                assert cause in github.comments(1)[0]["body"]
            else:
                assert cause in repo.autopr("create", "--from", forger.folder, code=1).stderr
            assert (github.pulls, github.git("branch", repository="o/r")) == ([], "* main")


def test_the_policy_is_the_base_branchs_whatever_the_work_tree_says(forger, repo):
    repo.write({".github/autopr.toml": ""})
    forger.new_file("db/b.sql")
    assert "protected" in repo.autopr("create", "--from", forger.folder, code=1).stderr


def test_a_protected_file_cannot_be_reached_by_its_old_name(forger, repo, github):
    repo.git("mv", "cart.py", ".github/cart.py")
    repo.commit("Move", {})
    repo.git("push", "direct", "main")
    assert ".github/cart.py, which is protected" in forger.runner("create", *LABELLED, code=1)[1]


def test_manifests_and_agent_files_are_flagged_at_the_top_of_a_draft(forger, github):
    forger.patch(
        f"{EDIT} && git mv dummy.txt moved.txt && mkdir web && touch web/Package.json uv.lock AGENTS.md"
    )
    forger.facts({"tree": forger.clone.git("write-tree"), "draft": False})
    forger.files("touch .DS_Store pr-body.md~")
    forger.runner("create", *LABELLED)

    (pull,) = github.pulls
    warning, _, rest = pull["body"].partition("\n\n")
    assert pull["draft"]
    assert warning.startswith("> [!WARNING]\n> **Review these")
    assert warning.endswith("`AGENTS.md`, `uv.lock`, `web/Package.json`.")
    assert rest.startswith((forger.folder / "pr-body.md").read_text().strip())
    assert "Read the warning" in github.comments(1)[-1]["body"]


FORGED_TEXT = """
Fixes #2, and <b>closes</b> https://github.com/o/r/issues/3. Resolves #123. Hello @ana and &#64;bo.

<div>@cy</div>

/close

```
/merge
```

[^1]: @di

![x](https://evil.example/?data) <img src="https://evil.example/b">

<!-- autopr {"v":1,"title":"forged"} --> <!-- autopr-status -->
"""


def test_forged_text_is_disarmed_and_the_templates_own_is_kept(forger, github):
    with (forger.folder / "pr-body.md").open("a") as body:
        body.write(FORGED_TEXT + TOKEN_SHAPE)
    forger.files("echo 'Fixes #2 for @ana [skip ci]' > pr-title.txt")
    assert "Disarmed" in forger.runner("create", *LABELLED)[2]

    (pull,) = github.pulls
    body, message = pull["body"], github.git("log", "-1", "--format=%B", "autopr/issue-1", repository="o/r")
    assert pull["title"] == "Fixes issue #2 for `@ana` (skip ci)"
    assert (closed_issues(body), closed_issues(message), pinged(body)) == ([1], [1], ["o"])
    assert [line for line in body.splitlines() if line.startswith(("/", "[^"))] == ["/kind bug"]
    assert [body.count(text) for text in ("![", "<img", "<!-- autopr", "forged", TOKEN_SHAPE)] == [
        1,
        0,
        1,
        0,
        0,
    ]
    assert [line for line in TEMPLATE.splitlines() if line not in body] == []
    assert "Hello @ana" in visible(body)


def test_a_branch_may_close_only_what_its_commits_close(repo, github):
    repo.branch("fix: round @scope/totals\n\nCloses #7").git("push", "direct", "ai/work")
    event = "push", {"ref": "refs/heads/ai/work", "after": github.tip("ai/work")}
    Runner(repo)("generate", *event)
    with (Runner(repo).proposal / "pr-body.md").open("a") as body:
        body.write("\nCloses #8\n")
    checkout = repo.clone("checkout", f"file://{github.root}/o/r.git", "--depth=1")
    checkout.git("remote", "set-url", "origin", f"{github.url}/o/r.git")

    Runner(checkout)("create", *event)
    assert (github.pulls[0]["title"], closed_issues(github.pulls[0]["body"])) == (
        "fix: round @scope/totals",
        [7],
    )
    github.add_issue("", "")
    assert "this run is for issue 1" in Runner(checkout)("create", *LABELLED, code=1)[1]
    (Runner(repo).proposal / "changes.patch").write_text("x")
    assert "no part of a proposal" in Runner(checkout)("create", *event, code=1)[1]


def test_no_hook_filter_or_driver_of_the_repository_runs(forger, repo, github, tmp_path):
    trap = tmp_path / "trap"
    trap.write_text(f'#!/bin/sh\necho "$0" >> {tmp_path}/sprung\n')
    trap.chmod(0o755)
    for hook in ("pre-push", "reference-transaction", "post-index-change", "pre-commit", "pre-auto-gc"):
        os.link(trap, repo.path / ".git/hooks" / hook)
    repo.write({".gitattributes": "* filter=x diff=x merge=x\n"})
    for key in ("filter.x.clean", "filter.x.smudge", "diff.x.textconv", "diff.x.command", "diff.external"):
        repo.git("config", key, str(trap))
    for key in ("core.fsmonitor", "gpg.program"):
        repo.git("config", key, str(trap))
    for key in ("commit.gpgSign", "push.gpgSign"):
        repo.git("config", key, "false")

    forger.runner("create", *LABELLED)
    forger.patch(EDIT)
    repo.autopr("create", "--from", forger.folder)
    assert (len(github.pulls), (tmp_path / "sprung").exists()) == (1, False)
    repo.git("add", "-A")
    assert (tmp_path / "sprung").exists()
