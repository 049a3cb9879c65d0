"""The requests around a run on an issue or a pull request: who may start it, its one comment, its label."""

import os
from dataclasses import dataclass
from urllib.parse import quote

from autopr_core.github.events import LABEL
from autopr_core.github.status import StatusComment, as_status, read_status
from autopr_shell.credentials import fit_to_show
from autopr_shell.github.api import GitHub, persistently, unless_refused


def may_write(github: GitHub, login: str) -> bool:
    """Triage can label but not push, an issue form can label for anyone, and anyone can comment."""
    with unless_refused(404):
        path = f"/collaborators/{quote(login, safe='')}/permission"
        return github.request(
            "GET", path, read=lambda data: data["permission"] in ("admin", "maintain", "write")
        )
    return False


@dataclass(frozen=True)
class Status:
    github: GitHub
    issue: int

    @property
    def run_url(self) -> str:
        return f"{self.github.repository.url}/actions/runs/{os.environ.get('GITHUB_RUN_ID', '')}"

    def say(self, news: str, *, replace: bool = True) -> None:
        """Each attempt looks first, so that a post whose reply was lost is not made twice."""
        body = as_status(fit_to_show(news), self.run_url)

        def attempt() -> None:
            if not (found := self._find()):
                self.github.request_once("POST", f"/issues/{self.issue}/comments", {"body": body})
            elif replace and found[0].body != body:
                self.github.request_once("PATCH", f"/issues/comments/{found[0].id}", {"body": body})
            for twin in (each for each in found[1:] if each.by_bot):  # from two runs that began at once
                with unless_refused():
                    self.github.request_once("DELETE", f"/issues/comments/{twin.id}", None)

        persistently(attempt)

    def is_taken_over(self) -> bool:
        """A newer run, which cancelled this one, has put its own address in the comment."""
        return bool((found := self._find()) and f"({self.run_url})" not in found[-1].body)

    def take_label_off(self) -> None:
        """So that adding it again starts another run."""
        with unless_refused(404):
            self.github.request("DELETE", f"/issues/{self.issue}/labels/{LABEL}")

    def _find(self) -> list[StatusComment]:
        return list(filter(None, self.github.listing(f"/issues/{self.issue}/comments", read_status)))
