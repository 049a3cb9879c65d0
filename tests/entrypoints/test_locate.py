"""`autopr locate` and `autopr map`, on real repositories."""

import json
import os
import runpy
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from autopr_core.locate import words
from autopr_shell import index

ISSUE = "Coupon is applied twice\n\nCalling `apply_coupon` again lowers the total.\n"
COUPONS = "RATE = 1\n\n\ndef apply_coupon(total):\n    return total - RATE\n"
SHOP = {
    "README.md": "# Shop\n",
    "shop/coupons.py": COUPONS,
    "shop/users.py": "def log_in(user):\n    return user\n",
    "tests/test_coupons.py": "def test_once():\n    assert apply_coupon(2) == 1\n",
}


@pytest.fixture
def issue(repo, tmp_path):
    repo.commit("Add a shop", SHOP)
    repo.env["AUTOPR_CACHE_DIR"] = str(tmp_path / "cache")
    (tmp_path / "issue.txt").write_text(ISSUE)
    return tmp_path / "issue.txt"


def files(repo, issue, *args, **env):
    return json.loads(repo.autopr("locate", issue, "--json", *args, **env).stdout)["files"]


def paths(repo, issue, *args):
    return [file["path"] for file in files(repo, issue, *args)]


def test_it_shows_the_file_with_its_reason_lines_and_tests(repo, issue):
    place, why, lines, tests = repo.autopr("locate", issue, "--top", 1).stdout.splitlines()
    assert place.startswith(" 1. shop/coupons.py")
    assert "mentions" in why
    assert "4-5 apply_coupon" in lines
    assert tests.endswith("tests/test_coupons.py")


def test_it_reads_the_commit_and_changes_nothing(repo, issue):
    before = files(repo, issue)
    repo.commit("Coupon applied twice: move it", {"shop/later.py": COUPONS})
    repo.write({"shop/users.py": COUPONS * 3, "untracked.py": COUPONS})
    state = repo.git("status", "--porcelain"), (repo.path / ".git/index").read_bytes()
    assert "shop/later.py" in paths(repo, issue)
    assert files(repo, issue, "--rev", "HEAD~") == before
    assert (repo.path / ".git/index").read_bytes() == state[1]
    assert repo.git("status", "--porcelain") == state[0]


def test_a_bare_clone_and_a_subfolder_give_the_same(repo, issue):
    expected = files(repo, issue)
    assert files(repo.clone("bare", repo.path, "--bare"), issue) == expected
    repo.path /= "shop"
    assert files(repo, issue) == expected


def test_a_shallow_clone_ranks_without_history_until_it_has_some(repo, issue):
    shallow = repo.clone("shallow", repo.path.as_uri(), "--depth=1")
    first = files(shallow, issue)[0]
    assert first["path"] == "shop/coupons.py"
    shallow.git("fetch", "--unshallow")
    assert files(shallow, issue) == files(repo, issue)


@pytest.mark.parametrize("missing", ["blob:none", "tree:0"])
def test_a_partial_clone_downloads_nothing(repo, issue, missing):
    repo.commit("Change the rate", {"shop/coupons.py": COUPONS.replace("1", "2")})
    repo.git("config", "uploadpack.allowFilter", "true")
    partial = repo.clone("partial", repo.path.as_uri(), f"--filter={missing}")
    objects = partial.git("count-objects", "-v")
    assert paths(partial, issue)[0] == "shop/coupons.py"
    if missing == "blob:none":
        assert "Skipped 1 file whose content" in partial.autopr("locate", issue, "--rev", "HEAD~").stderr
    assert partial.git("count-objects", "-v") == objects


def test_what_nobody_edits_is_left_out(repo, issue):
    (repo.path / "link.py").symlink_to("shop/coupons.py")
    left_out = {
        "vendor/coupons.py": COUPONS,
        "made.py": f"# @generated\n{COUPONS}",
        "marked.py": COUPONS,
        "coupon.bin": b"\0" + COUPONS.encode(),
        "huge.py": COUPONS * 30_000,
        ".env": "COUPON=1\n",
    }
    repo.commit("More", left_out | {".gitattributes": "marked.py linguist-generated\n"})
    assert set(paths(repo, issue, "--top", 99)) == {*SHOP, "app.py", ".gitattributes"}
    repo.commit("Generate the marks", {".gitattributes": "# @generated\nmarked.py linguist-generated\n"})
    assert set(paths(repo, issue, "--top", 99)) == {*SHOP, "app.py"}


def test_odd_names_and_bytes_stay_text(repo, issue):
    odd = ["coupon \x1b[31m\n.py", "купон.py", os.fsdecode(b"coupon\xff.py")]
    repo.commit("", dict.fromkeys(odd, b"# caf\xe9\r\n" + COUPONS.encode()))
    assert set(odd) <= set(paths(repo, issue))
    assert "\x1b" not in repo.autopr("locate", issue).stdout + repo.autopr("map").stdout


def test_a_bom_and_crlf_change_nothing(repo, issue):
    clean = files(repo, issue)
    issue.write_bytes(b"\xef\xbb\xbf\r\n# " + ISSUE.replace("\n", "\r\n").encode())
    assert files(repo, issue) == clean


def test_a_new_commit_reads_only_what_changed(repo, issue):
    files(repo, issue)
    repo.commit("Add refunds", {"shop/refunds.py": "refund = 1\n"})
    blob = repo.git("rev-parse", "HEAD:shop/users.py")
    (repo.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert {"shop/users.py", "shop/refunds.py"} <= set(paths(repo, issue))
    assert "shop/users.py" not in str(files(repo, issue, AUTOPR_CACHE_DIR=str(issue.parent / "cold")))


@pytest.mark.parametrize("damage", [lambda data: data[:40], lambda data: data.replace(b"coupon", b"xxxxxx")])
def test_a_damaged_cache_is_rebuilt(repo, issue, damage):
    expected = files(repo, issue)
    cached = list(issue.parent.glob("cache/index/*/*"))
    assert len(cached) == 2
    for file in cached:
        file.write_bytes(damage(file.read_bytes()))
    assert files(repo, issue) == expected
    assert any(b"coupon" in file.read_bytes()[40:] for file in cached)


@pytest.mark.parametrize("upgraded", ["words.py", "tree.py"])
def test_what_a_server_caches_after_an_upgrade_is_not_used_by_the_new_code(tmp_path, monkeypatch, upgraded):
    code = shutil.copytree(Path(index.__file__).parent, tmp_path / "code")
    monkeypatch.setattr(words, "__file__", shutil.copy(words.__file__, tmp_path))

    def start():
        return runpy.run_path(str(code / "store.py"))["Store"](tmp_path / "cache", print)

    server = start()
    next(tmp_path.rglob(upgraded)).write_text("# a new version")
    assert server.get("files", ["key"], lambda _: {"key": "old"}) == {"key": "old"}
    assert start().get("files", ["key"], lambda _: {"key": "new"}) == {"key": "new"}
    assert start().get("files", ["key"], lambda _: {"key": "again"}) == {"key": "new"}


def test_runs_at_once_agree(repo, issue):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: files(repo, issue), range(4)))
    assert results == [files(repo, issue)] * 4


def test_an_unwritable_cache_is_only_a_warning(repo, issue):
    done = repo.autopr("locate", issue, AUTOPR_CACHE_DIR=str(issue))
    assert "shop/coupons.py" in done.stdout
    assert "set AUTOPR_CACHE_DIR" in done.stderr


@pytest.mark.parametrize(
    ("content", "args", "message"),
    [
        (b" \n", [], "holds no text"),
        (b"\xff\xfe", [], "not UTF-8"),
        (b"x" * 1_000_001, [], "larger than"),
        (b"Bug", ["--rev=--nope"], "no branch or commit named '--nope'"),
        (b"Bug", ["--top", "0"], "a whole number from 1"),
    ],
    ids=["empty", "binary", "huge", "revision", "top"],
)
def test_bad_input_is_explained(repo, issue, content, args, message):
    issue.write_bytes(content)
    assert message in repo.autopr("locate", issue, *args, code=2).stderr


def test_a_missing_issue_repository_or_commit_is_explained(repo, issue):
    assert "neither an issue nor a file" in repo.autopr("locate", "a sentence " * 50, code=2).stderr
    assert "neither a folder nor" in repo.autopr("map", "nowhere", code=2).stderr
    repo.git("switch", "--orphan", "empty")
    assert "no commit yet" in repo.autopr("locate", issue, code=2).stderr
    repo.commit("Nothing", {})
    assert files(repo, issue) == []


def test_too_many_files_are_refused(repo, issue):
    blob = repo.git("rev-parse", "HEAD:app.py")
    tree = repo.git("mktree", stdin="".join(f"100644 blob {blob}\t{n}.py\n" for n in range(501)).encode())
    tree = repo.git("mktree", stdin="".join(f"040000 tree {tree}\t{n}\n" for n in range(500)).encode())
    commit = repo.git("commit-tree", tree, "-m", "Large")
    assert "more than 250,000 files" in repo.autopr("locate", issue, "--rev", commit, code=1).stderr


def test_map_takes_a_folder_and_a_budget(repo, issue):
    whole = json.loads(repo.autopr("map", "--json").stdout)["map"]
    assert "shop/ (2 files, 7 lines)\n coupons.py (5): apply_coupon\n" in whole
    folder, repo.path = repo.path, issue.parent
    assert len(repo.autopr("map", folder, "--tokens", 50).stdout.strip()) <= 150 < len(whole)
