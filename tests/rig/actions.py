"""Runs the files that `autopr init` writes under real act."""

import re
import shutil
import subprocess
import sys

import yaml

from tests.rig.github import TOKEN
from tests.rig.repo import PROJECT

ACTION = f"someone/autopr@{'a' * 40}"
WORKFLOW, SIGNAL = ".github/workflows/autopr.yml", ".github/workflows/autopr-push.yml"
_FOLDERS = ("src", "prompts")
_LOCKS = ("requirements.txt", "requirements-create.txt")


class Actions:
    """Plays GitHub's part: a fresh shallow checkout of the default branch, and act for a runner."""

    def __init__(self, repo, github, folder):
        self.repo, self.github, self.folder = repo, github, folder
        self.path_flag = ("--action-path", folder / "action")
        # Installing takes each job seconds, so unless a test asks for that, the jobs borrow our environment.
        action = yaml.safe_load((PROJECT / "action.yml").read_text())
        action["runs"]["steps"][0]["run"] = f'ln -sfn {sys.prefix} "$RUNNER_TEMP/autopr-venv"'
        for part in _FOLDERS:
            (folder / "action" / part).mkdir(parents=True)
        for name, text in {"action.yml": yaml.safe_dump(action), **dict.fromkeys(_LOCKS, "")}.items():
            (folder / "action" / name).write_text(text)

    def install_from_the_locks(self):
        for part in _FOLDERS:
            shutil.copytree(PROJECT / part, self.folder / "action" / part, dirs_exist_ok=True)
        for name in ("action.yml", *_LOCKS):
            shutil.copy(PROJECT / name, self.folder / "action")

    def after_push(self, *flags, **changes):
        run = {
            "event": "push",
            "conclusion": "success",
            "head_branch": "ai/work",
            "head_sha": self.github.tip("ai/work"),
            "head_repository": {"full_name": "o/r"},
        }
        return self.run("workflow_run", {"workflow_run": run | changes}, *flags)

    def run(self, event, payload, *flags, code=0):
        for old in ("checkout", "artifacts"):
            shutil.rmtree(self.folder / old, ignore_errors=True)
        checkout = self.repo.clone("checkout", f"file://{self.github.root}/o/r.git", "--depth=1")
        checkout.git("remote", "set-url", "origin", f"{self.github.url}/o/r.git")
        event_file = self.repo.event(event, payload | {"repository": {"default_branch": "main"}})
        stand_ins = PROJECT / "src/autopr_shell/actions/stand_ins"
        mappings = re.findall(r"uses: (actions/(\w+-artifact)@\w+)", (checkout.path / WORKFLOW).read_text())
        variables = {"GITHUB_REPOSITORY": "o/r", "AUTOPR_ARTIFACTS": self.folder / "artifacts"}
        variables |= {"GITHUB_SERVER_URL": self.github.url, "GITHUB_API_URL": self.github.url}
        command = [
            *["act", event, "-e", event_file["GITHUB_EVENT_PATH"], "-P", "ubuntu-24.04=-self-hosted"],
            *["--container-daemon-socket", "-", "--no-cache-server", "--action-offline-mode"],
            *["--cache-server-addr", "127.0.0.1", "--artifact-server-addr", "127.0.0.1"],
            *["-s", f"GITHUB_TOKEN={TOKEN}", "--local-repository", f"{ACTION}={self.folder / 'action'}"],
            *(f"--local-repository={uses}={stand_ins / name}" for uses, name in mappings),
            *(f"--env={name}={value}" for name, value in variables.items()),
            *flags,
        ]
        env = {name: value for name, value in self.repo.env.items() if name not in self.github.env()}
        done = subprocess.run(
            command, cwd=checkout.path, env=env, capture_output=True, text=True, timeout=300
        )
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout + done.stderr
