"""`autopr solve` and `autopr diff` on an issue in a file, with real git and a real sandbox."""

import json
import re
import shutil
import sys
import time

import pytest

from tests.rig import cart
from tests.rig.cart import DESCRIPTION, FIX, REGRESSION_TEST, edit, plan
from tests.rig.model import KEY, refusal
from tests.rig.reading import closed_issues, pinged

MISS = edit("cart.py", "    return sum(costs)", "    return 0")
BREAKS = edit("cart.py", "    return sum(prices)", "    return round(sum(prices), 2) or None")


@pytest.fixture
def solve(repo, model, need):
    need("bwrap")
    repo.commit("Add the cart", cart.FILES)
    repo.write({"../issue.txt": f"{cart.TITLE}\n\n{cart.BODY}\n"})
    repo.env["AUTOPR_TEST_COMMAND"] = cart.TEST_COMMAND

    def run(*script, code=0, flags=(), **env):
        model.requests.clear()
        done = repo.autopr(
            "solve", "../issue.txt", "--out", repo.out, *flags, code=code, **model.env(*script) | env
        )
        done.facts = json.loads((repo.out / "proposal.json").read_text())
        done.body = "" if code else (repo.out / "pr-body.md").read_text()
        return done

    return run


def applied(repo):
    """A clone with the proposal's patch applied by git itself."""
    clone = repo.clone("applied", repo.path)
    clone.git("apply", str(repo.out / "changes.patch"))
    return clone.path


def last_message(model, number):
    return model.requests[number].json["messages"][-1]["content"]


def test_an_easy_issue_takes_three_calls_and_carries_evidence(solve, repo, model):
    before = (
        repo.git("status", "--porcelain", "--ignored"),
        repo.git("for-each-ref"),
        repo.git("count-objects"),
    )
    done = solve(plan(), FIX + REGRESSION_TEST, DESCRIPTION)

    assert (done.facts["tokens"]["calls"], done.facts["draft"]) == (3, False)
    assert done.facts["evidence"]["verdict"] == "passed"
    assert "warning" not in done.stderr
    assert done.body.startswith("## Summary\n\nTotals are now rounded.")
    for text in ("test_cents", "pytest -q", "Round in total.", "3 calls, 360 tokens"):
        assert text in done.body
    assert "round(sum" in (applied(repo) / "cart.py").read_text()
    assert "+    return round(sum(prices), 2)" in done.stdout
    assert (
        repo.git("status", "--porcelain", "--ignored"),
        repo.git("for-each-ref"),
        repo.git("count-objects"),
    ) == before
    assert "return sum(prices)" in model.prompt(0)
    assert cart.BODY in model.prompt(2)
    assert "regression test" in last_message(model, 1)
    assert repo.autopr("diff", "../issue.txt").stdout == repo.autopr("diff").stdout == done.stdout


def test_hidden_text_is_stripped_and_the_guide_is_read(solve, repo, model):
    repo.commit("Guide", {"AGENTS.md": "Use tabs.\n" + "Padding. " * 50_000})
    repo.write({"../issue.txt": "Total\n\nShown <!-- unseen --> ![unseen](a.png) `<!-- code -->`"})
    solve(plan(confidence="low"), code=1)
    assert "unseen" not in model.prompt()
    assert "`<!-- code -->`" in model.prompt()
    assert "Use tabs." in model.prompt()
    assert len(model.prompt()) < 10_000


def test_lookups_reach_tracked_text_only_and_see_the_edits(solve, repo, model):
    (repo.path / "link").symlink_to("../issue.txt")
    repo.commit("More", {".env": "X=private"})
    repo.write({"ignored.txt": "private"})
    forbidden = "".join(
        f"LOOKUP read {path}\n" for path in ("ignored.txt", ".env", "../issue.txt", "link", ".git/config")
    )
    script = (
        'LOOKUP run\n```\necho "key=$AUTOPR_API_KEY."; cat .env\ngrep round cart.py; touch left.txt\n```\n'
    )
    allowed = "LOOKUP search round\\(|private\nLOOKUP read test_cart.py::test_empty\nLOOKUP read ."
    solve(forbidden, plan(), FIX + script + allowed, "Done.", DESCRIPTION)

    assert [
        text for text in ("=private", "private\n", "0.3000", "[core]") if text in last_message(model, 1)
    ] == []
    results = last_message(model, 3)
    for text in (
        "key=.",
        "    return round(",
        "cart.py:2: return round(",
        "assert total([])",
        "app.py\ncart.py",
    ):
        assert text in results
    assert "X=private" not in results
    assert b"left.txt" not in (repo.out / "changes.patch").read_bytes()
    histories = [request.json["messages"] for request in model.requests[:4]]
    assert all(histories[-1][: len(history)] == history for history in histories)


@pytest.mark.parametrize(
    ("reply", "outcome", "named"),
    [
        (plan(confidence="low", questions=["Up or down?"]), "unsure", "- Up or down?"),
        (plan(".GitHub/workflows/ci.yml"), "failed", "which is protected"),
        (plan("db/schema.sql"), "failed", "db/schema.sql"),
    ],
    ids=["unsure", "workflow", "configured"],
)
def test_a_plan_can_end_the_run_before_more_is_spent(solve, model, reply, outcome, named):
    done = solve(reply, code=1, AUTOPR_PROTECTED_PATHS="*.sql")
    assert (done.facts["outcome"], done.facts["stage"], len(model.requests)) == (outcome, "plan", 1)
    assert named in done.stderr


def test_a_miss_goes_back_with_the_real_lines_and_then_whole_files_are_asked_for(solve, repo, model):
    whole = "```python\ndef total(prices):\n    return round(sum(prices), 2)\n```"
    solve("Not a plan.", plan(), MISS, MISS, whole, DESCRIPTION)

    assert "return sum(prices)" in last_message(model, 3)
    assert "whole new text of cart.py" in last_message(model, 4)
    assert "round(sum" in (applied(repo) / "cart.py").read_text()


@pytest.mark.parametrize("command", ["DELETE app.py", "RENAME app.py -> main.py", "DELETE app.py (unused)"])
def test_whole_files_are_not_asked_for_where_they_would_drop_a_command(solve, repo, model, command):
    missing = f"{command}\n\n{MISS}"
    solve(plan(), missing, missing, f"DELETE app.py\n\n{FIX}", DESCRIPTION)

    assert "whole new text" not in last_message(model, 3)
    assert not (applied(repo) / "app.py").exists()


def test_a_new_failure_is_fed_back_and_an_old_one_is_not_blamed(solve, repo, model):
    repo.commit("Known failure", {"test_old.py": "def test_was_broken():\n    assert False\n"})
    repair = edit("cart.py", "    return round(sum(prices), 2) or None", "    return round(sum(prices), 2)")
    done = solve(plan(), BREAKS, repair + REGRESSION_TEST, DESCRIPTION)

    assert "test_empty" in last_message(model, 2)
    assert (done.facts["tokens"]["calls"], done.facts["draft"]) == (4, False)
    assert "test_was_broken" in done.body


def test_after_three_repairs_it_is_a_draft_that_says_so_first(solve):
    repairs = [edit(f"note{number}.py", "", "x = 1") for number in range(3)]
    done = solve(plan(), BREAKS, *repairs, DESCRIPTION)

    assert (done.facts["tokens"]["calls"], done.facts["draft"]) == (6, True)
    assert done.body.startswith("> [!WARNING]\n")
    assert "test_empty" in done.body


def test_without_a_sandbox_nothing_runs_and_it_is_an_untested_draft(solve, repo, model, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    ran = f"echo > {tmp_path}/ran"
    done = solve(
        f"LOOKUP run {ran}", plan(), FIX, DESCRIPTION, PATH=str(tmp_path / "bin"), AUTOPR_TEST_COMMAND=ran
    )

    assert not (tmp_path / "ran").exists()
    assert "LOOKUP run" not in model.prompt(0)
    assert (done.facts["draft"], done.facts["evidence"]["verdict"]) == (True, "untested")
    assert done.body.startswith("> [!WARNING]\n")


@pytest.mark.parametrize(
    "script",
    [
        ["I have fixed it."],
        [edit(".github/x.md", "", "x")],
        [
            FIX + "LOOKUP read cart.py",
            edit("cart.py", "    return round(sum(prices), 2)", "    return sum(prices)"),
        ],
    ],
    ids=["only claims", "protected", "undone"],
)
def test_an_empty_patch_is_never_a_success(solve, repo, script):
    assert "no change that could be applied" in solve(plan(), *script, code=1).stderr
    assert not (repo.out / "changes.patch").exists()


def test_bytes_line_ends_and_modes_are_kept_through_the_patch(solve, repo):
    repo.write({"run.sh": "#!/bin/sh\necho a\n", "old.txt": b"caf\xe9\r\nline\r\n", "gone.txt": "x\n"})
    (repo.path / "run.sh").chmod(0o755)
    repo.commit("More", {})
    reply = "RENAME run.sh -> bin/run.sh\nDELETE gone.txt\n" + edit("bin/run.sh", "echo a", "echo b")
    solve(plan(), reply + edit("old.txt", "line", "changed"), DESCRIPTION)

    result = applied(repo)
    assert (result / "old.txt").read_bytes() == b"caf\xe9\r\nchanged\r\n"
    assert (result / "bin/run.sh").stat().st_mode & 0o100
    assert [name for name in ("run.sh", "gone.txt") if (result / name).exists()] == []


def test_links_submodules_and_lfs_files_are_never_edited(solve, repo, model):
    (repo.path / "link.py").symlink_to("cart.py")
    repo.commit("More", {"big.dat": "version https://git-lfs.github.com/spec/v1\n"})
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},dep")
    repo.git("commit", "-m", "Submodule")
    for path, fault in [
        ("link.py", "symbolic link to cart.py"),
        ("dep/a.py", "submodule"),
        ("big.dat", "LFS"),
    ]:
        solve(plan(), edit(path, "", "x"), code=1, AUTOPR_MAX_CALLS="3")
        assert fault in last_message(model, 2)


@pytest.mark.parametrize(
    ("limit", "value", "calls"), [("CALLS", "4", 4), ("TOKENS", "10", 0), ("SECONDS", "4", 1)]
)
def test_caps_are_hard_and_an_outcome_of_their_own(solve, model, limit, value, calls):
    step = (lambda _: time.sleep(30)) if limit == "SECONDS" else "LOOKUP read cart.py"
    done = solve(step, code=1, **{f"AUTOPR_MAX_{limit}": value})
    assert done.facts["outcome"] == "out_of_budget"
    assert len(model.requests) <= calls
    assert f"AUTOPR_MAX_{limit}" in done.stderr


def test_a_cap_does_not_throw_away_a_fix(solve):
    done = solve(plan(), FIX, AUTOPR_MAX_CALLS="2")
    assert (done.facts["outcome"], done.facts["tokens"]["calls"]) == ("proposed", 2)
    assert "written from its plan" in done.body


def test_an_overflow_shrinks_the_first_prompt(solve, repo, model):
    repo.write({"../issue.txt": f"{cart.TITLE}\n\n{cart.BODY * 1_000}"})
    solve(refusal(400, "Too long", code="context_length_exceeded"), plan(), FIX, DESCRIPTION)
    assert len(model.prompt(1)) < len(model.prompt(0)) / 2


def test_issue_and_plan_text_cannot_close_or_ping(solve, repo):
    repo.write({"../issue.txt": "Total, fixes #8"})
    done = solve(plan(summary="Closes #9 for @octocat <!--", steps=["fixes #7 @ana"]), FIX, "No JSON.")
    assert (closed_issues(done.body), pinged(done.body)) == ([], [])
    assert "fixes #8" not in (repo.out / "pr-title.txt").read_text()


def test_a_transcript_replays_with_no_model_and_says_that_it_is_a_replay(solve, repo, model):
    first = solve(plan(summary=f"Round, {KEY}."), FIX, DESCRIPTION, flags=["--json"])
    transcript, patch = json.loads(first.stdout)["transcript"], (repo.out / "changes.patch").read_bytes()
    kept = shutil.copy(transcript, repo.path.parent / "kept.json")
    assert KEY not in kept.read_text()
    assert cart.BODY in kept.read_text()

    again = solve(flags=["--replay", kept], AUTOPR_BASE_URL="")
    assert (model.requests, again.facts["replay"]) == ([], True)
    assert "This is a replay" in again.body
    assert (repo.out / "changes.patch").read_bytes() == patch


def test_without_a_model_it_shows_the_files_and_what_to_set(solve):
    printed = solve(code=2, AUTOPR_BASE_URL="").stderr
    assert "  cart.py" in printed
    assert "AUTOPR_PROVIDER" in printed


def test_a_failing_set_up_command_is_named_before_edits_are_paid_for(solve, model):
    printed = solve(plan(), FIX, code=1, AUTOPR_SETUP_COMMAND="echo no such tool; false").stderr
    assert "no such tool" in printed
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    ("command", "setup", "lacks"),
    [
        ("no-such-runner -v", "", "no-such-runner"),
        ("npm test", "", "no-such-jest"),
        ("npm test", "install -D /bin/true node_modules/.bin/no-such-jest", None),
        ("bare/bin/python -m pytest", "python3 -m venv --without-pip bare", "pytest"),
    ],
    ids=["program", "npm script", "installed by the set-up", "pytest"],
)
def test_a_missing_runner_is_named_before_edits_are_paid_for(solve, repo, command, setup, lacks):
    repo.commit("Add a script", {"package.json": '{"scripts": {"test": "no-such-jest"}}'})
    env = {"AUTOPR_TEST_COMMAND": command, "AUTOPR_SETUP_COMMAND": setup, "AUTOPR_MAX_CALLS": "1"}
    printed = solve(plan(), code=1, **env).stderr
    assert re.findall(r"The sandbox lacks (\S+),", printed) == [lacks] * bool(lacks)
    assert "Asking for the edits" in printed


@pytest.mark.parametrize("fix", [FIX, BREAKS], ids=["at describe", "at repair"])
def test_a_fix_is_kept_when_the_credit_runs_out(solve, fix):
    assert solve(plan(), fix, refusal(402, "No credit")).facts["outcome"] == "proposed"


def test_a_fix_cannot_pass_on_a_file_that_the_patch_lacks(solve, repo):
    repo.write({"money.py": "cents = round\n"})
    reply = edit("cart.py", "def total(prices):", "import money\ndef total(prices):")
    assert solve(plan(), reply, AUTOPR_MAX_CALLS="2").facts["evidence"]["verdict"] == "failed"


def test_removing_a_test_makes_a_draft(solve):
    done = solve(
        plan(), FIX + REGRESSION_TEST.replace("\n\ndef test_empty():", "\n\ndef test_other():"), DESCRIPTION
    )
    assert done.facts["draft"]
    assert done.body.startswith("> [!WARNING]\n> **This change removes or skips 1 existing test.**")


def test_an_import_error_proves_nothing_for_a_command_that_names_no_tests(solve):
    reply = edit("cart.py", "def total(prices):", "unused = 1\ndef total(prices):")
    reply += edit("test_cart.py", "from cart import total", "from cart import total, unused")
    done = solve(plan(), reply, DESCRIPTION, AUTOPR_TEST_COMMAND=f"{sys.executable} test_cart.py")
    assert done.facts["evidence"]["regression"] == "unloadable"


def test_a_file_that_cannot_be_shown_exactly_is_never_asked_for_whole(solve, repo, model):
    repo.commit("Colour", {"cart.py": cart.FILES["cart.py"] + "RESET = '\x1b[0m'\n"})
    solve(plan(), MISS, MISS, FIX, DESCRIPTION)
    assert "whole new text" not in model.prompt(3)
    assert "\x1b[0m" in (applied(repo) / "cart.py").read_text()


def test_a_fix_whose_tests_never_load_is_an_untested_draft(solve, repo):
    needy = "import not_installed\n" + cart.FILES["test_cart.py"]
    repo.commit("Need more", {"test_cart.py": needy, "test_other.py": "def test_other():\n    pass\n"})
    done = solve(plan(), FIX + REGRESSION_TEST, DESCRIPTION)

    assert (done.facts["evidence"]["verdict"], done.facts["draft"]) == ("untested", True)
    assert "do not load" in done.body.partition("## Summary")[0]


def test_a_command_that_names_a_new_file_does_not_make_every_test_an_added_one(solve):
    new = edit("test_new.py", "", "def test_new():\n    pass")
    done = solve(
        plan(), FIX + new, DESCRIPTION, AUTOPR_TEST_COMMAND=f"{cart.TEST_COMMAND} test_cart.py test_new.py"
    )
    assert done.facts["evidence"]["added"]["first"] == ["test_new.py::test_new"]


def test_a_repair_that_never_applies_is_told_in_a_persons_words(solve):
    missing = f"DELETE app.py\n\n{MISS}"
    warnings = solve(plan(), BREAKS, *[missing] * 5, DESCRIPTION).body.partition("## Summary")[0]
    assert (
        "further edits could not be applied: Edit 2 of 2, 'cart.py': SEARCH matches no lines. Check"
        in warnings
    )
