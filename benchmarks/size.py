"""Prints the time, the CPU time and the peak memory of each command on very large inputs. Needs Linux.

python -m benchmarks.size [WORD]

With WORD, only the inputs that have it in their name are run.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.rig.github import FakeGitHub
from tests.rig.model import ScriptedModel
from tests.rig.processes import peak_megabytes
from tests.rig.repo import AUTOPR, PROJECT, Repo
from tests.rig.server import serving
from tests.rig.sizes import SCENARIOS, Scenario


def cpu_seconds() -> float:
    return os.times().children_user + os.times().children_system


def measure(repo: Repo, args: list[str], env: dict[str, str]) -> str:
    with tempfile.TemporaryDirectory() as cache:  # so that no run finds an index
        env = repo.env | env | {"AUTOPR_CACHE_DIR": cache}
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        started, used = time.perf_counter(), cpu_seconds()
        process = subprocess.Popen([AUTOPR, *args], cwd=repo.path, env=env, **quiet)
        peak = peak_megabytes(process.pid, lambda: process.poll() is None)
        seconds = f"{time.perf_counter() - started:.1f} s ({cpu_seconds() - used:.1f})"
        return f"{seconds}, {peak:.0f} MB{', refused' * bool(process.returncode)}"


def row(scenario: Scenario, model: ScriptedModel) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        env = {"PATH": f"{PROJECT / '.tools/bin'}:{os.environ['PATH']}", "HOME": scratch}
        repo = Repo(Path(scratch, "repo"), env | {"GH_TELEMETRY": "false"})
        repo.path.mkdir()
        repo.git("init", "-b", "main")
        scenario.build(repo)
        cells = [measure(repo, args, env()) for args, env in scenario.runs(model).values()]
        return [*cells, publishing(repo, Path(scratch))]


def publishing(repo: Repo, folder: Path) -> str:
    """The branch is pushed too, as GitHub has only its base."""
    github = FakeGitHub(folder)
    with serving(github) as github.url:
        repo.git("push", str(github.add_repository("o/r")), "main")
        repo.git("remote", "add", "origin", f"{github.url}/o/r.git")
        measure(repo, ["generate", "--base", "main", "--out", str(repo.out)], github.env())
        return measure(repo, ["create", "--yes", "--from", str(repo.out)], github.env())


def main() -> None:
    model = ScriptedModel()
    print("| Input |", " | ".join(Scenario([], "").runs(model)), "| create |")
    with serving(model) as model.url:
        for name, make in SCENARIOS.items():
            if "".join(sys.argv[1:]) in name:
                print(f"| {name} |", " | ".join(row(make(), model)), "|", flush=True)


if __name__ == "__main__":
    main()
