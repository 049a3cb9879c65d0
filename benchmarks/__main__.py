"""Times every command through every door, and then the speed targets. Needs Linux and `.ci/run`'s tools.

    python -m benchmarks SMALL USUAL LARGE [--django CLONE] [--peer 'COMMAND']

The three are clones, whose last 5, 50 and 500 commits are the branch. GitHub is the tests' stand-in, and the
model answers at once, so what is timed is autopr.
"""

from argparse import ArgumentParser
from pathlib import Path

from benchmarks import doors, targets


def main():
    parser = ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("clones", nargs="*", type=Path)
    parser.add_argument("--django", type=Path, help="a clone, for the time that solve adds")
    parser.add_argument("--peer", help="a shell command that describes the branch against origin/main")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", default="", help="a pattern for the rows to time")
    args = parser.parse_args()
    if args.clones:
        doors.report(args.clones, args.rounds, args.only)
    if not args.only:
        targets.report(args.django, args.peer, args.rounds * 5)


main()
