"""Finds a project's test command from its files."""

import json
import re
from collections.abc import Collection

_PYTHON_PROJECT = {"pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", "requirements.txt"}
PYTHON_TEST = re.compile(r"(^|/)(test_[^/]*|[^/]*_test|tests)\.py$")
_BY_FILE = {
    "go.mod": "go test ./...",
    "Cargo.toml": "cargo test --offline --no-fail-fast",
    "pom.xml": "mvn --batch-mode --offline test",
    **dict.fromkeys(["build.gradle", "build.gradle.kts"], "gradle --offline --continue cleanTest test"),
}
_WRAPPERS = {"mvn": "mvnw", "gradle": "gradlew"}


def choose_command(files: Collection[str], *, package: str, makefile: str, python: str) -> str | None:
    """`package` and `makefile` are the texts of package.json and the Makefile, if there are any."""
    has_tests = any(PYTHON_TEST.search(path) for path in files)
    pytest = f"{python} -m pytest"
    is_python = not _PYTHON_PROJECT.isdisjoint(files)
    if is_python and has_tests:
        return pytest
    if npm := _npm_command(package):
        return npm
    for name, command in _BY_FILE.items():
        if name in files:
            program, _, arguments = command.partition(" ")
            return f"./{_WRAPPERS[program]} {arguments}" if _WRAPPERS.get(program, "") in files else command
    for target in ("test", "check"):
        if re.search(rf"(?m)^{target} *:(?!=)", makefile):
            return f"make {target}"
    return pytest if any(path.endswith(".py") for path in files) else None


def npm_scripts(package: str) -> dict[str, str]:
    scripts = _manifest(package).get("scripts")
    entries = scripts.items() if isinstance(scripts, dict) else ()
    return {name: script for name, script in entries if isinstance(script, str)}


def npm_script(package: str) -> str:
    script = npm_scripts(package).get("test", "")
    return "" if "no test specified" in script else script


def _npm_command(package: str) -> str | None:
    if npm_script(package):
        return "npm test"
    return "npm test --workspaces --if-present" if _manifest(package).get("workspaces") else None


def _manifest(package: str) -> dict[str, object]:
    try:
        manifest = json.loads(package.removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return {}
    return manifest if isinstance(manifest, dict) else {}
