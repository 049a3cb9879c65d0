"""A real git repository, and the real `autopr` command run inside it."""

import json
import subprocess
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from tests.rig import launcher

AUTOPR = launcher.AUTOPR
PROJECT = Path(__file__).parents[2]
OFFLINE_PIP = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(PROJECT / ".venv" / "wheels")}
_numbers = count()


@dataclass
class Generated:
    title: str
    body: str
    facts: dict
    stderr: str


@dataclass
class Repo:
    path: Path
    env: dict

    def git(self, *args, stdin=None):
        who = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
        done = subprocess.run(
            ["git", *who, *args], cwd=self.path, env=self.env, input=stdin, capture_output=True
        )
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode(errors="replace").strip()

    def write(self, files):
        for name, content in files.items():
            path = self.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)

    def commit(self, message, files=None):
        self.write({f"part{next(_numbers)}.py": "x = 1\n"} if files is None else files)
        self.git("add", "-A")
        flags = ["--allow-empty", "--allow-empty-message", "--cleanup=verbatim"]
        self.git("commit", *flags, "-F", "-", stdin=message.encode())
        return self.git("rev-parse", "HEAD")

    def branch(self, *messages, name="ai/work"):
        self.git("switch", "-c", name)
        for message in messages:
            self.commit(message)
        return self

    def clone(self, name, source, *flags):
        self.git("clone", *flags, str(source), str(self.path.parent / name))
        return Repo(self.path.parent / name, self.env)

    def autopr(self, *args, code=0, stdin="", cold=False, **env):
        """`cold` starts the installed program, as a terminal for `stdin` or a PYTHON variable also does."""
        if cold or not isinstance(stdin, str) or any(name.startswith("PYTHON") for name in env):
            source = {"input": stdin} if isinstance(stdin, str) else {"stdin": stdin}
            done = subprocess.run(
                [AUTOPR, *map(str, args)],
                cwd=self.path,
                env=self.env | env,
                capture_output=True,
                text=True,
                timeout=300,
                **source,
            )
        else:
            done = launcher.start(args, self.path, self.env | env, stdin).finish()
        assert done.returncode == code, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    @property
    def out(self):
        return self.path.parent / "out"

    def generate(self, *args, **env):
        done = self.autopr("generate", "--out", self.out, *args, **env)
        title, body, facts = (
            (self.out / name).read_text() for name in ("pr-title.txt", "pr-body.md", "proposal.json")
        )
        return Generated(title.removesuffix("\n"), body, json.loads(facts), done.stderr)

    def event(self, name, payload):
        """The variables with which Actions announces an event."""
        path = self.path.parent / "event.json"
        path.with_suffix(".new").write_text(json.dumps(payload))
        path.with_suffix(".new").replace(path)  # a racing run may be reading it
        return {"GITHUB_EVENT_NAME": name, "GITHUB_EVENT_PATH": str(path)}
