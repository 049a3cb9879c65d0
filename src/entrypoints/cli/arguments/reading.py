"""The commands that only read an issue or a repository."""

from entrypoints.cli.arguments.shared import Commands, add_issue, whole_number


def add_to(commands: Commands) -> None:
    locate = commands.add(
        "locate", "rank the files that an issue is about, with no model", "123", "bug.txt --top 5"
    )
    add_issue(locate)
    locate.add_argument(
        "--top", type=whole_number(1), default=10, metavar="N", help="files to show (default: 10)"
    )
    locate.add_argument("--semantic", action="store_true", help="also use embeddings (the semantic extra)")

    add_issue(commands.add("fetch", "show an issue with its comments", "123", "owner/repo#123 --json"))

    map_ = commands.add(
        "map", "print a repository's tree and main definitions", "", "owner/repo --tokens 500"
    )
    map_.add_argument("repo", nargs="?", default=".", metavar="REPO", help="a folder, owner/repo or a URL")
    map_.add_argument("--tokens", type=whole_number(50), default=2_000, metavar="N", help="default: 2000")
    for reads_commit in (locate, map_):
        reads_commit.add_argument("--rev", default="HEAD", metavar="REF", help="the commit (default: HEAD)")
