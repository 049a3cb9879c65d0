"""Times `autopr batch` against a scripted model with a fixed delay, and watches its memory.

Every issue takes three calls, so the ideal is three delays for each round of `--jobs` issues.
Needs Linux and bubblewrap. Run it from the project's root: python -m benchmarks.batch
"""

import json
import math
import os
import re
import resource
import subprocess
import tempfile
import time
from argparse import ArgumentParser
from pathlib import Path

from tests.rig import cart
from tests.rig.model import ScriptedModel
from tests.rig.repo import AUTOPR, Repo
from tests.rig.server import serving

CALLS = 3


def project(folder, issues):
    repo = Repo(folder / "repo", {"PATH": os.environ["PATH"], "HOME": str(folder)})
    repo.write(cart.FILES)
    repo.git("init", "-b", "main")
    repo.commit("Add the cart", {})
    repo.write({f"../{n}.txt": f"{cart.TITLE} ({n})\n\n{cart.BODY}\n" for n in range(issues)})
    repo.write({"../issues.txt": "".join(f"{n}.txt\n" for n in range(issues))})
    return repo


def resident_mb(process):
    found = re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())
    return int(found[1]) / 1024


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--issues", type=int, default=100)
    parser.add_argument("--jobs", type=int, default=4)
    parser.add_argument("--delay", type=float, default=2.0, help="seconds for each call")
    parser.add_argument("--test-command", default=cart.QUICK_TESTS, help="run in the sandbox")
    args = parser.parse_args()

    def answer(request):
        time.sleep(args.delay)
        return cart.by_stage()(request)

    model = ScriptedModel()
    with tempfile.TemporaryDirectory() as folder, serving(model) as model.url:
        repo = project(Path(folder), args.issues)
        env = repo.env | model.env(answer) | {"AUTOPR_SANDBOX": "bwrap"}
        flags = ["--jobs", str(args.jobs), "--test-command", args.test_command, "--json"]
        result = Path(folder, "result.json")
        before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
        with result.open("w") as out:
            command = [AUTOPR, "batch", "../issues.txt", *flags]
            process = subprocess.Popen(command, cwd=repo.path, env=env, stdout=out, stderr=subprocess.PIPE)
            memory = [resident_mb(process) for line in process.stderr if line.startswith(b"[")]
            process.wait()
        seconds, after = time.monotonic() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
        rows = json.loads(result.read_text())["issues"]

    ends = [(row["outcome"], row["tests"], row["calls"]) for row in rows]
    assert ends == [("proposed", "passed", CALLS)] * args.issues, rows[0]
    ideal = math.ceil(args.issues / args.jobs) * CALLS * args.delay
    cpu = sum(after[:2]) - sum(before[:2])
    print(f"{args.issues} issues, {args.jobs} jobs, {args.delay:g} s a call, tested by {args.test_command}")
    print(f"{seconds:.1f} s, {seconds / ideal:.2f} times the ideal of {ideal:g} s")
    print(f"{cpu / args.issues:.2f} CPU seconds an issue, outside the sandbox")
    marks = [max(args.issues * share // 100, 1) for share in (10, 25, 50, 75, 100)]
    print("MB after " + ", ".join(f"{mark} issues: {memory[mark - 1]:.0f}" for mark in marks))


if __name__ == "__main__":
    main()
