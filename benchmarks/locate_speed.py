"""Times `autopr locate` beside bm25s on a checkout, as whole processes, and again on ten times its size.

Needs bm25s. Linux or macOS.
"""

import os
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser
from pathlib import Path
from statistics import median

BASELINE = """
import sys, pathlib, bm25s
kinds = {".py", ".js", ".txt", ".rst", ".md", ".toml", ".cfg", ".yml"}
paths = [path for path in pathlib.Path().rglob("*") if path.suffix in kinds and path.is_file()]
index = bm25s.BM25()
index.index(bm25s.tokenize([path.read_text(errors="replace") for path in paths]))
index.retrieve(bm25s.tokenize(pathlib.Path(sys.argv[1]).read_text()), k=10)
"""


def timed(command, directory, cache):
    """Wall seconds, CPU seconds with git's, and peak megabytes."""
    env = os.environ | {"AUTOPR_CACHE_DIR": str(cache)}
    start = time.perf_counter()
    child = subprocess.Popen(
        command, cwd=directory, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"Failed in {directory}: {command}")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes


def enlarge(checkout, folder, copies):
    """A commit on top of the checkout's history, with copies of its files of which no two share a blob."""
    subprocess.run(["git", "clone", "--quiet", "--bare", "--shared", checkout, folder], check=True)
    head = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=checkout).strip()
    paths = subprocess.check_output(["git", "ls-files", "-z"], cwd=checkout).split(b"\0")
    with subprocess.Popen(["git", "fast-import", "--quiet"], cwd=folder, stdin=subprocess.PIPE) as git:
        git.stdin.write(
            b"commit refs/heads/large\ncommitter B <b@example.com> 0 +0000\ndata 0\nfrom %s\n" % head
        )
        for copy in range(1, copies):
            for path in paths:
                if (file := checkout / os.fsdecode(path)).is_file():
                    data = file.read_bytes() + b"\n# copy %d\n" % copy
                    git.stdin.write(b"M 644 inline copy%d/%s\ndata %d\n%s\n" % (copy, path, len(data), data))


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=lambda text: Path(text).resolve())
    parser.add_argument("issue", type=lambda text: Path(text).resolve(), help="a text file")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--copies", type=int, default=10, help="1 leaves the large repository out")
    args = parser.parse_args()

    locate = [Path(sys.executable).with_name("autopr"), "locate", args.issue]
    runs = {}
    with tempfile.TemporaryDirectory() as scratch:
        large = Path(scratch, "large")
        steps = [
            ("bm25s", [sys.executable, "-c", BASELINE, args.issue], args.checkout),
            ("Cold", [*locate, "--rev", "HEAD~"], args.checkout),
            ("One commit later", locate, args.checkout),
            ("Warm", locate, args.checkout),
        ]
        if args.copies > 1:
            enlarge(args.checkout, large, args.copies)
            steps += [
                (f"{args.copies} times, {state}", [*locate, "--rev", "large"], large)
                for state in ("cold", "warm")
            ]
        for number in range(args.rounds):
            for label, command, directory in steps:
                runs.setdefault(label, []).append(timed(command, directory, Path(scratch, f"cache{number}")))

    print("| Run | Seconds | Against bm25s | CPU seconds | Peak MB |\n|---|--:|--:|--:|--:|")
    for label, rounds in runs.items():
        wall, cpu, megabytes = map(median, zip(*rounds, strict=True))
        ratio = median(ours[0] / theirs[0] for ours, theirs in zip(rounds, runs["bm25s"], strict=True))
        print(f"| {label} | {wall:.2f} | {ratio:.2f} | {cpu:.2f} | {megabytes:.0f} |")


if __name__ == "__main__":
    main()
