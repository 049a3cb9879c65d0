"""Very large inputs, and the memory that a command takes on them. For the tests and the benchmark."""

import json
from dataclasses import dataclass, field

from tests.rig import cart
from tests.rig.model import ANSWER

MEGABYTE = 1_000_000
LINE = ("total = fee(price, [tax]) + `rate` " * 30_000)[: MEGABYTE - 100]
ISSUE = f"{cart.TITLE}\n\n{cart.BODY}"
GENERATE, SOLVE, LOCATE = ["generate"], ["solve", "../issue.md"], ["locate", "../issue.md"]
_FIXING = [cart.plan(), cart.FIX, cart.DESCRIPTION]


@dataclass
class Scenario:
    commits: list  # each a message and its files, on top of the cart
    says: str  # in what `generate` prints
    code: int = 0
    work_tree: dict = field(default_factory=dict)
    issue: str = ISSUE
    answer: str = ANSWER
    fixing: list = field(default_factory=lambda: _FIXING)

    def build(self, repo):
        """Equal contents are stored once, though git still compares each file by itself."""
        stream, marks = [], {}
        for number, (message, files) in enumerate([("Add the cart", cart.FILES), *self.commits]):
            for text in (text for text in files.values() if text not in marks):
                marks[text] = len(marks) + 1
                stream += [f"blob\nmark :{marks[text]}\ndata {len(text)}\n", text, "\n"]
            stream.append(f"commit refs/heads/{'ai/work' if number else 'main'}\n")
            stream.append(f"committer Dev <dev@example.com> 0 +0000\ndata {len(message)}\n{message}\n")
            stream.append("from refs/heads/main\n" * (number == 1))
            stream += [f"M 644 :{marks[text]} {path}\n" for path, text in files.items()]
        options = ("--quiet", "--force", "--depth=0")
        repo.git("-c", "pack.compression=1", "fast-import", *options, stdin="".join(stream).encode())
        repo.git("symbolic-ref", "HEAD", "refs/heads/ai/work")
        repo.write({"../issue.md": self.issue, **self.work_tree})

    def runs(self, model):
        """Each command by name, as its arguments and a function that gives its variables."""
        return {
            "generate": (GENERATE, dict),
            "generate, model": (GENERATE, lambda: _scripted(model, [self.answer])),
            "locate": (LOCATE, dict),
            "solve, model": (SOLVE, lambda: _scripted(model, self.fixing)),
        }


def _scripted(model, replies):
    model.requests.clear()
    return model.env(*replies) | {"AUTOPR_TEST_COMMAND": "true"}


def _code(size):
    line = "    total_{0:07} = price * rate + fees[{0:07}]  # the token count\n"
    different = size // len(line.format(0)) + 1 if size < 10 * MEGABYTE else 100  # else storing it is slow
    lines = "".join(map(line.format, range(different)))
    return (lines * (size // len(lines) + 1))[: size - 1] + "\n"


def _diff_of(files, size):
    text = _code(size)
    commits = [("feat: add the tables", {f"tables/t{n}.py": text for n in range(files)}), _SMALL]
    return Scenario(commits, f"Source ({files + 1:,})")


def _many_commits():
    message = "fix(cart): handle case {0}\n\nThis case was wrong, and a line\nor two says why.\n\nFixes #{0}"
    commits = [(message.format(n + 1), {f"src/{n % 5}.py": f"x = {n}\n"}) for n in range(5_000)]
    return Scenario(commits, "more commits, left out to fit")


def _many_files():
    files = {f"src/{n % 200}/part{n}.py": f"def part{n % 50}():\n    pass\n" for n in range(20_000)}
    return Scenario([("feat: add the parts", files), _SMALL], "Source (20,001)")


def _long_source_line():
    lookups = "LOOKUP read cart.py\nLOOKUP search total"
    files = {"cart.py": f"{cart.FILES['cart.py']}# {LINE}\n"}
    return Scenario([("feat: add a table", files)], "`cart.py`", fixing=[lookups, *_FIXING])


def _long_reply():
    answer = json.dumps({"title": "fix: round totals", "description": LINE})
    return Scenario(
        [_SMALL], "Source (1)", answer=answer, fixing=[cart.plan(), f"{LINE}\n\n{cart.FIX}", answer]
    )


_SMALL = ("fix: charge the fee", {"fee.py": "SMALL_CHANGE = 1\n"})
SCENARIOS = {
    "5,000 commits": _many_commits,
    "20,000 changed files": _many_files,
    "200 MB diff in 80 files": lambda: _diff_of(80, 2_500_000),
    "200 MB diff in 1 file": lambda: _diff_of(1, 200 * MEGABYTE),
    "1 MB line in a source file": _long_source_line,
    "1 MB line in commit messages": lambda: Scenario(
        [(LINE, _SMALL[1]), (f"feat: add\n\n{LINE}", {})], "total = fee"
    ),
    "1 MB line in a template": lambda: Scenario(
        [_SMALL], "template", code=1, work_tree={"pull_request_template.md": LINE}
    ),
    "1 MB line in a reply": _long_reply,
    "65,536-character issue": lambda: Scenario(
        [_SMALL], "Source (1)", issue=f"{ISSUE}\n{_code(70_000)}"[:65_536]
    ),
}
