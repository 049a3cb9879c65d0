"""`autopr generate` against real git, with no model."""

import json
import os

import pytest

from tests.rig.reading import closed_issues, pinged, visible

FIX = "fix: round totals\n\nTotals showed three decimals."


def test_prints_the_text_and_leaves_the_repository_alone(repo):
    repo.branch(FIX).write({"unsaved.txt": "mine"})
    before = repo.git("status", "--porcelain", "--ignored"), repo.git("for-each-ref")

    done = repo.autopr("generate")

    assert done.stdout.startswith("fix: round totals\n\n## Summary\n\nTotals showed three decimals.\n")
    assert (repo.git("status", "--porcelain", "--ignored"), repo.git("for-each-ref")) == before


def test_output_is_utf8_whatever_the_locale(repo):
    assert "café" in repo.branch("fix: café").autopr("generate", PYTHONIOENCODING="ascii").stdout


def test_json_holds_text_and_facts(repo):
    head = repo.branch().commit(FIX)
    result = json.loads(repo.autopr("generate", "--json").stdout)
    assert (result["title"], result["outcome"]) == ("fix: round totals", "proposed")
    assert result["head"] == {"branch": "ai/work", "sha": head}


def test_works_from_a_subfolder_and_in_a_bare_clone(repo):
    repo.branch().commit(FIX, {"lib/cart.py": "x\n", "top.py": "y\n"})
    inside = type(repo)(repo.path / "lib", repo.env)
    bare = repo.clone("bare", repo.path, "--bare")
    for place in (inside, bare):
        assert "`lib/cart.py` (new), `top.py` (new)" in place.autopr("generate", "--head", "ai/work").stdout


def test_with_no_commits_it_says_what_to_do_and_runs_nothing_of_the_repositorys(repo, tmp_path):
    repo.commit("Add", {".gitattributes": "a filter=one\nb filter=Two\n", "a": "1", "b": "1"})
    repo.git("update-ref", "refs/remotes/origin/main", "HEAD")
    assert "Switch to a topic branch" in repo.autopr("generate").stdout
    bare = repo.branch().clone("bare", repo.path, "--bare")
    plain = "Nothing to propose. ai/work has no commits that main lacks."

    trap = repo.path / ".git/hooks/post-index-change"
    repo.write({trap: f"#!/bin/sh\ntouch {tmp_path}/ran\n", "a": "1"})
    trap.chmod(0o755)
    for key in ("core.fsmonitor", "filter.one.clean", "filter.Two.process"):
        repo.git("config", key, str(trap))
    repo.git("config", "filter.one.required", "true")
    assert repo.autopr("generate").stdout == bare.autopr("generate").stdout == f"{plain}\n"

    repo.write({"b": "2"})
    assert repo.autopr("generate").stdout == f"{plain} There are uncommitted changes: commit them first.\n"
    assert "uncommitted" not in repo.autopr("generate", GITHUB_ACTIONS="true").stdout
    assert "uncommitted" not in repo.autopr("generate", "--head", "main").stdout
    assert not (tmp_path / "ran").exists()


def test_shallow_clone_is_refused_with_the_fix(repo):
    repo.branch(FIX, "fix: more")
    shallow = repo.clone("shallow", f"file://{repo.path}", "--depth=1", "--no-single-branch")
    assert "fetch-depth: 0" in shallow.autopr("generate", "--base", "main", code=1).stderr


def test_detached_head_takes_its_name_from_the_flag_or_the_event_only(repo):
    head = repo.branch().commit(FIX)
    repo.git("switch", "--detach")
    push = repo.event("push", {"ref": "refs/heads/ai/pushed", "after": head})

    assert repo.generate().facts["head"]["branch"] is None
    assert repo.generate("--head", "ai/work").facts["head"]["branch"] == "ai/work"
    assert repo.generate(**push).facts["head"]["branch"] == "ai/pushed"


def test_pull_request_checkout_describes_the_branch_and_not_the_trial_merge(repo):
    head = repo.branch().commit(FIX)
    repo.git("switch", "--detach", "main")
    repo.git("merge", "--no-ff", "-m", "Trial merge", "ai/work")
    event = repo.event("pull_request", {"pull_request": {"head": {"ref": "ai/work", "sha": head}}})
    assert repo.generate(**event, GITHUB_REF_NAME="7/merge").facts["head"] == {
        "branch": "ai/work",
        "sha": head,
    }


@pytest.mark.parametrize(
    "payload", [{"ref": "refs/tags/v1"}, {"ref": "refs/heads/ai/work", "deleted": True, "head_commit": None}]
)
def test_tag_push_and_deleted_branch_propose_nothing(repo, payload):
    done = repo.branch(FIX).autopr("generate", **repo.event("push", payload))
    assert done.stdout.startswith("Nothing to propose.")


def test_base_is_the_flag_then_the_event_then_the_remotes_head(repo):
    for name in ("develop", "release"):
        repo.git("branch", name)
    repo.git("switch", "develop")
    clone = repo.clone("clone", repo.path).branch(FIX)
    event = clone.event("workflow_dispatch", {"repository": {"default_branch": "release"}})

    assert clone.generate().facts["base"]["branch"] == "develop"
    assert clone.generate(**event).facts["base"]["branch"] == "release"
    assert clone.generate("--base", "origin/main", **event).facts["base"]["branch"] == "main"


def test_base_is_not_guessed_among_equals(repo):
    repo.git("branch", "master")
    assert "--base" in repo.branch(FIX).autopr("generate", code=2).stderr


def test_unpushed_commits_on_the_local_base_belong_to_the_pull_request(repo):
    clone = repo.clone("clone", repo.path)
    clone.commit("feat: only on my main")
    assert "only on my main" in clone.branch(FIX).generate("--base", "main").body


def test_rewritten_branch_is_read_again_from_the_merge_base(repo):
    before = repo.branch().commit("feat: dropped later")
    repo.git("reset", "--hard", "main")
    after = repo.commit(FIX)
    got = repo.generate(**repo.event("push", {"ref": "refs/heads/ai/work", "before": before, "after": after}))
    assert got.title == "fix: round totals"
    assert "dropped" not in got.body


def test_work_on_the_base_and_merges_of_it_are_left_out(repo):
    repo.branch(FIX).git("switch", "main")
    repo.commit("feat: merged in\n\nFixes #1", {"merged.py": "x\n"})
    repo.git("switch", "ai/work")
    repo.git("merge", "-m", "Sync up\n\nFixes #2", "main")
    repo.git("switch", "main")
    repo.commit("feat: later", {"later.py": "x\n"})

    got = repo.generate("--head", "ai/work")

    assert got.title == "fix: round totals"
    assert [text for text in ("merged", "later", "Sync", "#") if text in visible(got.body)] == []


def test_no_commits_and_no_difference_are_said_plainly(repo):
    repo.branch(FIX).generate()
    repo.git("revert", "--no-edit", "HEAD")
    assert "leave every file as it was" in repo.autopr("generate", "--out", repo.out).stdout
    assert [path.name for path in repo.out.iterdir()] == ["proposal.json"]
    assert "no commits" in repo.autopr("generate", "--head", "main", "--base", "main").stdout


def test_a_tag_with_the_branchs_name_is_not_taken_for_it(repo):
    repo.git("tag", "ai/work")
    head = repo.branch().commit(FIX)
    repo.git("tag", "main")
    for flags in ([], ["--head", "ai/work", "--base", "main"]):
        assert repo.generate(*flags).facts["head"] == {"branch": "ai/work", "sha": head}


def test_odd_paths_are_listed_as_text(repo, model):
    names = [os.fsdecode(b"caf\xe9.py"), 'a "b"\tc.py', "日本.py", "x`|@team\n<!--.py", ":(top)*.py"]
    repo.branch().commit("fix: odd names", dict.fromkeys(names, b"content \xff\n"))

    body = repo.generate(**model.env()).body

    for shown in ("caf\ufffd.py", 'a "b" c.py', "日本.py", "x`|@team <!--.py"):
        assert shown in visible(body)
    assert pinged(body) == []
    assert model.prompt().count("+content \ufffd") == len(names)


def test_the_users_git_configuration_changes_nothing(repo, model):
    repo.branch().commit("fix: café", {"app.py": "x = 1\n", ".gitattributes": "*.py diff=loud\n"})
    plain = repo.generate(**model.env())
    settings = """diff.noprefix=true diff.mnemonicPrefix=true diff.external=true diff.loud.textconv=false
        color.ui=always log.showSignature=true i18n.logOutputEncoding=ISO-8859-1 format.pretty=oneline
        diff.renames=false core.abbrev=4 grep.column=true grep.patternType=fixed log.decorate=full"""
    for setting in settings.split():
        repo.git("config", *setting.split("="))

    assert repo.generate(**model.env()).body == plain.body
    assert model.prompt(1) == model.prompt(0)
    assert "café" in model.prompt(1)


def test_dubious_ownership_is_named_and_only_the_actions_workspace_is_trusted(repo):
    repo.branch(FIX)
    foreign = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
    actions = foreign | {"GITHUB_ACTIONS": "true"}

    assert f"safe.directory {repo.path}" in repo.autopr("generate", code=1, **foreign).stderr
    repo.autopr("generate", code=1, **actions, GITHUB_WORKSPACE=str(repo.path.parent / "elsewhere"))
    assert repo.generate(**actions, GITHUB_WORKSPACE=str(repo.path)).title == "fix: round totals"
    assert not (repo.path.parent / "home" / ".gitconfig").exists()


def test_a_submodule_is_one_entry_and_dot_git_may_be_a_file(repo, model):
    repo.branch().git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},libs/dep")
    repo.git("commit", "-m", "build: bump dep")
    repo.git("worktree", "add", "--detach", "../linked", "main")
    linked = type(repo)(repo.path.parent / "linked", repo.env)

    assert "`libs/dep` (new, submodule)" in linked.generate("--head", "ai/work", **model.env()).body
    assert "Subproject" not in model.prompt()


def test_files_are_sorted_by_kind_with_attributes_and_headers(repo):
    repo.commit("Mark", {".gitattributes": "schema.py linguist-generated\ndist/** -linguist-generated\n"})
    repo.branch().git("mv", "app.py", "main.py")
    files = {
        "schema.py": "x\n",
        "dist/own.js": "x\n",
        "api.go": "// Code generated by protoc. DO NOT EDIT.\n",
        "cart_test.go": "x\n",
        "README.md": "x\n",
        "logo.png": b"\0\1",
    }
    repo.commit(FIX, files)
    assert repo.generate().body.endswith(
        "| Source (3) | +1 −0 | `dist/own.js` (new), `logo.png` (new, binary), `app.py` → `main.py` |\n"
        "| Tests (1) | +1 −0 | `cart_test.go` (new) |\n"
        "| Docs (1) | +1 −0 | `README.md` (new) |\n"
        "| Generated (2) | +2 −0 | `api.go` (new), `schema.py` (new) |\n"
    )


def import_commits(repo, number):
    entries = []
    for n in range(number):
        message = f"fix: step {n} {'of many ' * 10}\n\n```\nunclosed\n```\n\nFixes #{n + 1}"
        entries.append(
            f"commit refs/heads/ai/long{number}\ncommitter Dev <dev@example.com> {n} +0000\n"
            f"data {len(message)}\n{message}\n{'' if n else 'from refs/heads/main' + chr(10)}"
            f"M 644 inline src/file{n}.py\ndata 2\nx\n\n"
        )
    repo.git("fast-import", "--quiet", stdin="".join(entries).encode())
    return f"ai/long{number}"


def test_a_long_branch_fits_keeps_its_closings_and_needs_no_more_git_processes(repo, tmp_path):
    def processes(commits):
        trace = tmp_path / f"trace{commits}"
        got = repo.generate("--head", import_commits(repo, commits), GIT_TRACE=str(trace))
        return got, trace.read_text().count("built-in: git")

    (_, few), (got, many) = processes(5), processes(2_000)

    assert 0 < many <= few
    assert len(got.body) < 65_536
    assert "1,900 more commits, left out to fit" in got.body
    assert closed_issues(got.body) == list(range(1, 2_001))


def test_named_template_beats_the_repositorys(repo, tmp_path):
    repo.commit("Add", {".github/pull_request_template.md": "## Theirs\n"})
    (tmp_path / "mine.md").write_text("## Mine\n\n{{description}}\n")
    repo.branch(FIX)

    assert repo.generate("--template", tmp_path / "mine.md").body.startswith("## Mine\n\nTotals showed")
    assert "missing.md" in repo.autopr("generate", "--template", "missing.md", code=2).stderr


@pytest.mark.parametrize("target", ["../private.md", ".git/config", ".env"])
def test_a_repository_cannot_make_a_private_file_its_template(repo, target):
    repo.branch(FIX).write({"../private.md": "private", ".env": "private"})
    (repo.path / "pull_request_template.md").symlink_to(target)
    assert "leads out" in repo.autopr("generate", code=2).stderr

    (repo.path / "pull_request_template.md").unlink()
    repo.write({".github/autopr.toml": f'template = "{target}"'})
    assert "leads out" in repo.autopr("generate", code=2).stderr


def test_commit_text_cannot_command_a_runner_or_a_terminal(repo):
    repo.branch("fix: logs \x1b[31m\n\n```\n  ::error::a\n##[error]b\n```")
    printed = repo.autopr("generate", GITHUB_ACTIONS="true").stdout
    assert [text for text in ("::error", "##[", "\x1b") if text in printed] == []
    assert "##[" not in repo.autopr("generate", "--json").stdout


def test_usage_errors_name_cause_and_next_step(repo, tmp_path):
    repo.branch(FIX)
    outside = type(repo)(tmp_path / "home", repo.env)

    assert "not in a git repository" in outside.autopr("generate", code=2).stderr
    assert "no branch or commit named 'nope'" in repo.autopr("generate", "--base", "nope", code=2).stderr
    assert "git is not installed" in repo.autopr("generate", code=2, cold=True, PATH=str(tmp_path)).stderr
    assert "Cannot write" in repo.autopr("generate", "--out", "app.py", code=1).stderr
    repo.git("switch", "--orphan", "ai/orphan")
    repo.commit(FIX)
    assert "no commit in common" in repo.autopr("generate", code=1).stderr


def test_no_heavy_library_is_loaded_without_a_model(repo):
    repo.branch(FIX)
    loaded = repo.autopr("generate", PYTHONPROFILEIMPORTTIME="1").stderr
    assert "markdown_it" in loaded
    assert [name for name in ("openai", "pydantic", "jinja2", "tenacity") if name in loaded] == []
    assert "autopr_core" not in repo.autopr("--help", PYTHONPROFILEIMPORTTIME="1").stderr
