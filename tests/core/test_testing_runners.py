"""Finding a test command, running part of it, and reading what it reports."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autopr_core.testing.confinement import Job, Mount, container_arguments, variables
from autopr_core.testing.detection import choose_command
from autopr_core.testing.reports import read_results
from autopr_core.testing.runners import recognise
from autopr_core.testing.values import Ran
from autopr_core.testing.visibility import installation
from autopr_core.text import CUT, clip


@pytest.mark.parametrize(
    ("files", "script", "command"),
    [
        ("pyproject.toml tests/test_a.py", "jest", "py -m pytest"),
        ("pyproject.toml tool.py", "jest", "npm test"),
        ("go.mod", "echo Error: no test specified", "go test ./..."),
        ("Cargo.toml", 7, "cargo test --offline --no-fail-fast"),
        ("pom.xml", "", "mvn --batch-mode --offline test"),
        ("build.gradle.kts gradlew", "", "./gradlew --offline --continue cleanTest test"),
        ("Makefile a.c", "", "make check"),
        ("a.py", "", "py -m pytest"),
        ("README.md", "", None),
    ],
)
def test_detection(files, script, command):
    package = json.dumps({"scripts": {"test": script}})
    makefile = "test := 1\ncheck: a\n" * ("Makefile" in files)
    assert choose_command(files.split(), package=package, makefile=makefile, python="py") == command


FILES = [
    "src/a.py",
    "tests/unit/test_a.py",
    "tests/slow/test_b.py",
    "tests/conftest.py",
    "p/a_test.go",
    "a.test.js",
]


@pytest.mark.parametrize(
    ("command", "start", "end"),
    [
        ("python -m pytest -q", "python -m pytest -q --c", "R ./tests/slow/test_b.py ./tests/unit/test_a.py"),
        (
            "uv run pytest --cov src -q tests/unit/",
            "uv run pytest --cov src -q --c",
            "R ./tests/unit/test_a.py",
        ),
        ("go test ./...", "go test -v", "-v ./p"),
        ("npm test", "npm test -- --json", "R ./a.test.js"),
    ],
)
def test_a_known_runner_is_narrowed_within_what_it_covers(command, start, end):
    runner = recognise(command, "jest", FILES)
    invocation = runner.invocation(runner.select(FILES), "R")
    assert invocation.startswith(start)
    assert invocation.endswith(end)


@pytest.mark.parametrize(
    "command", ["make pytest", "tox -e pytest", "pytest && mypy", "sh -c 'cd a; pytest'"]
)
def test_any_other_command_runs_as_it_stands(command):
    runner = recognise(command, "", FILES)
    assert runner.select(FILES) == ()
    assert runner.invocation((), "R").endswith(f"--junitxml=R'\n{command}")


def read(text):
    is_file = text.startswith(("<", "{"))
    return read_results(Ran(0, "" if is_file else text, 1, False), [text] * is_file, "/p")


GO = "--- PASS: TestA (0s)\n--- FAIL: TestB (0s)\nFAIL\nFAIL\tm\t0.1s\nFAIL\tm/x [build failed]\n"
UNITTEST = "a (m.T.a)\nDoc. ... noise\nok\nb (m.T.b) ... FAIL\nc (m.T.c) ... skipped 'x'\n"
JEST = [{"fullName": "a", "status": "passed", "failureMessages": []}]


@pytest.mark.parametrize(
    ("text", "passed", "failed", "skipped"),
    [
        (GO, "m::TestA", "m::TestB m/x", ""),
        ("test a ... ok\ntest b ... FAILED\ntest c ... ignored, slow\n", "a", "b", "c"),
        (
            "ok 1 - a\nnot ok 2 b\nok 3 - c # SKIP\nok 4 - s\n  ---\n  type: 'suite'\n  ...\n1..4\n",
            "a",
            "b",
            "c",
        ),
        (
            "▶ s\n  ✔ a (1ms)\n✔ s (2ms)\n✖ b (1.5ms)\nℹ tests 2\n✖ failing tests:\n✖ b (1.5ms)\n",
            "a",
            "b",
            "",
        ),
        (f"{UNITTEST}FAIL: b (m.T.b)\nRan 3 tests in 0s\n", "m.T.a", "m.T.b", "m.T.c"),
        (
            '<testsuite><testcase classname="p.T" name="a"/>'
            '<testcase classname="p.T" name="b"><error/></testcase></testsuite>',
            "p.T::a",
            "p.T::b",
            "",
        ),
        (
            json.dumps({"testResults": [{"name": "/p/f", "status": "passed", "assertionResults": JEST}]}),
            "f::a",
            "",
            "",
        ),
        (f"{GO}{CUT}", "", "", ""),
        ('{"testResults": [7]}', "", "", ""),
        ("<testsuite><testcase", "", "", ""),
    ],
)
def test_reports(text, passed, failed, skipped):
    found = [read(text).named(outcome) for outcome in ("passed", "failed", "skipped")]
    assert found == [set(names.split()) for names in (passed, failed, skipped)]


def test_an_old_failure_does_not_hide_its_namesake():
    assert read("not ok 1 - a\nnot ok 2 - a\n1..2\n").named("failed") == {"a", "a (2)"}


@pytest.mark.parametrize("text", ["1..0\n# tests 0\n", "?   \tm\t[no test files]\n", "running 0 tests\n"])
def test_an_empty_suite_is_noticed(text):
    assert read(text).found_nothing
    assert not read(f"{text}ok  \tm/x\t0.1s\n").found_nothing


@given(st.lists(st.sampled_from([*GO.split(" "), *"\n <>{}", "ok 1 ", "\n1..1\n"]) | st.text()).map("".join))
def test_any_output_can_be_read_and_bounded(text):
    assert all(name == case.name for name, case in read(text).cases.items())
    assert len(clip(text, 40)) <= 40


def test_only_a_set_up_gets_download_settings_and_never_with_a_password():
    host = {
        "PATH": "/bin",
        "GH_TOKEN": "t",
        "PIP_INDEX_URL": "http://index",
        "https_proxy": "http://u:p@proxy",
        "PIP_CERT": "/etc/ssl/certs/all.crt",
        "SSL_CERT_FILE": "/h/unseen.crt",
    }

    def passed(network, host_tools):
        return variables(host, "/h", network=network, host_tools=host_tools).keys() & host.keys()

    assert passed(network=False, host_tools=True) == {"PATH"}
    assert passed(network=True, host_tools=False) == {"PIP_INDEX_URL"}
    assert passed(network=True, host_tools=True) == {"PATH", "PIP_INDEX_URL", "PIP_CERT"}


@pytest.mark.parametrize(
    ("programs", "beside", "mounted"),
    [
        ("/h/.pyenv/shims", ["libexec", ".git"], "/h/.pyenv"),
        ("/opt/node/bin", ["lib"], "/opt/node"),
        ("/h/bin", ["lib"], "/h/bin"),
        ("/h/.local/bin", ["lib"], "/h/.local/bin"),
        ("/h/other/bin", ["lib", ".git"], "/h/other/bin"),
        ("/h/code/bin", ["lib"], "/h/code/bin"),
    ],
)
def test_only_an_installation_is_mounted_whole(programs, beside, mounted):
    assert installation(programs, beside, "/h", "/h/code/project") == mounted


def test_a_container_is_confined():
    job = Job("make", "/p", (Mount("/copy", "/p", writable=True), Mount("/git", "/p/.git")), {})
    arguments = container_arguments(job, "podman", "image", "name", "1000:1000")
    options = set(arguments[: arguments.index("image")])
    assert {"--network=none", "--cap-drop=ALL", "--read-only", "--pull=never", "--userns=keep-id"} <= options
    assert {"--volume=/copy:/p:rw", "--volume=/git:/p/.git:ro", "--env=HTTPS_PROXY="} <= options
