"""The action's Python step on its own, for what would be slow to reach through act."""

from tests.rig import launcher


class Runner:
    def __init__(self, repo):
        self.repo, self.temp = repo, repo.path.parent
        self.proposal = self.temp / "autopr-proposal"
        self.files = {name: self.temp / name for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}

    def start(self, phase, event, payload, constants=None, **inputs):
        for file in self.files.values():
            file.write_text("")
        env = self.repo.env | self.repo.event(event, payload) | self.files
        env |= {"GITHUB_ACTIONS": "true", "GITHUB_REPOSITORY": "o/r", "RUNNER_TEMP": self.temp}
        env |= {f"AUTOPR_INPUT_{name.upper()}": value for name, value in (inputs | {"phase": phase}).items()}
        return launcher.start(None, self.repo.path, env, constants=constants)

    def __call__(self, phase, event, payload, code=0, **inputs):
        """Returns the outputs, the summary and the log."""
        done = self.start(phase, event, payload, **inputs).finish()
        assert done.returncode == code, done.stdout + done.stderr
        outputs = dict(line.split("=", 1) for line in self.files["GITHUB_OUTPUT"].read_text().splitlines())
        return outputs, self.files["GITHUB_STEP_SUMMARY"].read_text(), done.stdout + done.stderr
