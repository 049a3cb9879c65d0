"""The user's untracked files and git objects that a command in the sandbox can and cannot read."""

import pytest

from autopr_shell.git import Git
from autopr_shell.sandbox.choose import choose_sandbox
from autopr_shell.sandbox.commit import RECENT_COMMIT_COUNT
from autopr_shell.sandbox.workspace import open_workspace

SECRET = 'password = "private-marker-1"\n'
MANIFESTS = {"package.json": "{}", "Cargo.toml": "", "go.mod": "", "src/index.ts": "", "config/base.yml": ""}
PRIVATE_PATHS = """
    .aws/credentials .ssh/config .idea/dataSources.xml .terraform/state .envrc .direnv/variables notes.txt
    local_settings.py __pycache__/local_settings.cpython-311.pyc config/database.yml src/config.ts
    dist/config.js dist/settings.json build/.env web/dist/app.js env/production.py venv/notes db.sqlite3
    docs/target/dump.sql docs/vendor/keys.txt src/env.generated.ts node_modules/.cache/babel.json
    node_modules/a/.env node_modules/a/.npmrc node_modules/a/.git/config tools/pip.conf tools/bin/activate
""".split()  # noqa: SIM905
BUILD_PATHS = """
    node_modules/a/index.js src/node_modules/b/index.js tools/pyvenv.cfg tools/lib/site.py .tox/py/pyvenv.cfg
    target/debug/build vendor/modules.txt src/app.egg-info/PKG-INFO src/_version.py src/fast.cpython-311.so
    src/api_pb2.py src/generated/client.ts dist/index.js Cargo.lock .pnp.cjs .yarn/cache/a.zip
""".split()  # noqa: SIM905


@pytest.fixture
def run_in_sandbox(repo, need):
    need("bwrap")

    def run(script, sandbox="bwrap", **options):
        with open_workspace(
            Git.open(repo.path), "HEAD", choose_sandbox(sandbox, None), **options
        ) as workspace:
            return workspace.run_tool_call(script, {}, 60).output

    return run


@pytest.mark.parametrize("ignore_rule", ["*", ""], ids=["ignored", "untracked"])
def test_only_dependencies_and_generated_files_are_copied(repo, run_in_sandbox, ignore_rule):
    repo.commit("Add", MANIFESTS)
    repo.write({".git/info/exclude": ignore_rule, "config/base.yml": SECRET})
    repo.write(dict.fromkeys(PRIVATE_PATHS, SECRET) | dict.fromkeys(BUILD_PATHS, "public-marker\n"))
    assert run_in_sandbox("grep -rl private-marker . /.autopr") == ""
    assert set(run_in_sandbox("grep -rl public-marker .").split()) == {f"./{path}" for path in BUILD_PATHS}


def test_the_machine_can_ask_for_more_files(repo, run_in_sandbox):
    repo.write(dict.fromkeys(["data/a/big.csv", "data/key.txt", "check.sh", "other.sh"], "marker"))
    options = {"copy_patterns": ["data/*", "!*.txt"], "command": "sh ./check.sh"}
    assert run_in_sandbox("grep -rl marker . | sort", **options).split() == ["./check.sh", "./data/a/big.csv"]


def test_a_submodule_brings_only_its_committed_files(repo, run_in_sandbox):
    library = repo.clone("library", repo.path)
    library.commit("Add", {"code.py": "marker", ".gitignore": "local.py"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", str(library.path), "library")
    repo.commit("Add the library", {})
    repo.write({"library/local.py": "marker"})
    assert run_in_sandbox("grep -rl marker .").split() == ["./library/code.py"]


@pytest.mark.parametrize("sandbox", ["bwrap", "none"])
def test_only_objects_reachable_from_the_base_are_exposed(repo, run_in_sandbox, sandbox):
    repo.commit("Old", {"app.py": "public-marker\n"})
    repo.git("tag", "-a", "v1", "-m", "Release")
    for index in range(RECENT_COMMIT_COUNT + 1):
        repo.commit("Change", {"app.py": f"x = {index}\n"})
    repo.branch(name="unpushed").commit("private-marker", {"app.py": SECRET})
    repo.git("tag", "-a", "private-marker", "-m", "private-marker")
    repo.git("switch", "main")
    repo.write({"app.py": f"stashed {SECRET}"})
    repo.git("stash")
    repo.write({"staged.py": f"staged {SECRET}"})
    repo.git("add", "staged.py")
    repo.git("gc", "--quiet")
    output = run_in_sandbox("git cat-file --batch-all-objects --batch; git for-each-ref; git fsck", sandbox)
    assert "private-marker" not in output
    assert "public-marker" in output
    assert "missing" not in output
    assert run_in_sandbox("git describe", sandbox).startswith(f"v1-{RECENT_COMMIT_COUNT + 1}-g")


@pytest.mark.parametrize("option", ["--shared", "--filter=blob:none"])
def test_git_works_in_a_clone_that_lacks_objects_of_its_own(repo, run_in_sandbox, option):
    repo.commit("Second", {"app.py": "x = 2\n"})
    repo.git("config", "uploadpack.allowFilter", "true")
    source = repo.path if option == "--shared" else repo.path.as_uri()
    repo.path = repo.clone("clone", source, option).path
    assert (
        run_in_sandbox("git status --short; git log --format=%s; git show HEAD:app.py")
        == "Second\nStart\nx = 2\n"
    )


def test_everything_that_a_tool_call_changes_is_restored(repo, need, tmp_path):
    need("bwrap")
    repo.commit("Add", {"Cargo.toml": "", "web/package.json": "{}"})
    repo.write({"web/node_modules/a.js": "a", "web/node_modules/b.js": "b"})
    (tmp_path / "outside/node_modules").mkdir(parents=True)
    (tmp_path / "outside/node_modules/own.js").touch()
    listing = "grep -r '' . ~ --exclude-dir=.git | sort"
    with open_workspace(Git.open(repo.path), "HEAD", choose_sandbox("bwrap", None)) as workspace:
        workspace.set_up("echo setup > ~/tool", 10)
        expected = workspace.run(listing, 10).output
        for script in (
            "echo x | tee web/node_modules/a.js web/node_modules/c.js ~/tool ~/new; rm web/node_modules/b.js",
            "mkdir target __pycache__; echo x | tee target/a __pycache__/app.pyc",
            f"rm -r web; ln -s {tmp_path}/outside web",
        ):
            assert workspace.run_tool_call(script, {}, 10).exit_code == 0
            workspace.show({})
            assert workspace.run(listing, 10).output == expected
    assert [path.name for path in (tmp_path / "outside/node_modules").iterdir()] == ["own.js"]
