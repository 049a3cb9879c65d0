"""The speed targets. What is compared is timed in turns, so that a busy moment costs each alike."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.stage import run, seconds, staged
from tests.rig import cart
from tests.rig.repo import AUTOPR, OFFLINE_PIP, PROJECT, Repo

NEEDED = "import git, markdown_it, platformdirs, returns.result"
WITH_SETTINGS = f"{NEEDED}, pydantic_settings"


def make_repository(folder: Path, commits: int) -> None:
    def entry(ref: str, message: str, path: str, parent: str = "") -> str:
        return (
            f"commit {ref}\ncommitter Dev <dev@example.com> 0 +0000\ndata {len(message)}\n{message}\n{parent}"
            f"M 644 inline {path}\ndata {len(message)}\n{message}\n\n"
        )

    base = "refs/remotes/origin/main"
    stream = entry(base, "Start", "README.md")
    for number in range(commits):
        message = f"fix(cart): handle case {number}\n\nThis case was wrong, and a line\nor two says why."
        parent = "" if number else f"from {base}\n"
        stream += entry("refs/heads/ai/work", message, f"src/{number % 40}/{number % 400}.py", parent)
    subprocess.run(["git", "init", "--quiet", "-b", "ai/work", folder], check=True)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=folder, input=stream.encode(), check=True)
    subprocess.run(["git", "remote", "add", "origin", "https://example.com/o/r"], cwd=folder, check=True)


def in_turns(works, rounds):
    times = [{name: seconds(work) for name, work in works.items()} for _ in range(rounds + 1)][1:]
    return {name: median(each[name] for each in times) for name in works}


def start_up(peer, rounds):
    with tempfile.TemporaryDirectory() as scratch:
        env = {"PATH": os.environ["PATH"], "HOME": scratch}
        few, many = (Repo(Path(scratch, name), env) for name in ("few", "many"))
        make_repository(few.path, 5)
        make_repository(many.path, 2_000)
        works = {
            "Importing the libraries that it needs": partial(run, few, [sys.executable, "-c", NEEDED]),
            "`generate`, 5 commits": partial(run, few, [AUTOPR, "generate"]),
            "Importing those and pydantic-settings": partial(run, few, [sys.executable, "-c", WITH_SETTINGS]),
            "`generate`, 5 commits, a setting given": partial(
                run, few, [AUTOPR, "generate"], {"AUTOPR_DRAFT": "1"}
            ),
            "`generate`, 2,000 commits": partial(run, many, [AUTOPR, "generate"]),
            "`--help`": partial(run, few, [AUTOPR, "--help"]),
            "`--version`": partial(run, few, [AUTOPR, "--version"]),
        }
        if peer:
            works["The peer, 5 commits"] = partial(run, few, ["sh", "-c", peer])
            works["The peer, 2,000 commits"] = partial(run, many, ["sh", "-c", peer])
        return in_turns(works, rounds)


def solving(django, rounds, delay):
    """What `solve` adds to three calls that each take `delay`. The test command is one assertion."""

    def answer(request):
        time.sleep(delay)
        return cart.by_stage()(request)

    with staged(django, 1) as (repo, _, model):
        solve = partial(
            run, repo, [AUTOPR, "solve", 1, "--test-command", cart.QUICK_TESTS], model.env(answer)
        )
        forget = partial(shutil.rmtree, repo.path.parent / ".cache/autopr/index", ignore_errors=True)
        times = in_turns({"no index yet": lambda: (forget(), solve()), "indexed": solve}, rounds)
    return {
        f"`solve` on Django, {state}, beyond {delay} s a call": times[state] - 3 * delay for state in times
    }


def installed_megabytes(lock):
    with tempfile.TemporaryDirectory() as folder:
        pip = [
            sys.executable,
            "-m",
            "pip",
            "install",
            "--quiet",
            "--no-compile",
            "--no-deps",
            "--target",
            folder,
        ]
        subprocess.run([*pip, "-r", PROJECT / lock], env=OFFLINE_PIP, check=True)
        return sum(path.stat().st_blocks * 512 for path in Path(folder).rglob("*")) / 1e6


def report(django, peer, rounds):
    times = start_up(peer, rounds)
    for delay in (0, 2) if django else ():
        times |= solving(django, rounds // 5, delay)
    print("\n| Run | Median ms |\n| --- | --: |")
    for name, took in times.items():
        print(f"| {name} | {took * 1_000:,.0f} |")
    for lock in ("requirements.txt", "requirements-create.txt"):
        print(f"The action installs {installed_megabytes(lock):.0f} MB from {lock}.")
