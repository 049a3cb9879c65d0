"""Reviews and checks for the fake GitHub, and the event of a `/autopr` comment."""

from tests.rig.server import Response

BEFORE, TRIGGER, AFTER = (f"2024-07-0{day}T00:00:00Z" for day in (1, 2, 3))
PULL = 2


def commented(body="/autopr", sender="maintainer"):
    return {
        "action": "created",
        "issue": {"number": PULL, "pull_request": {"url": "somewhere"}},
        "comment": {"body": body, "created_at": TRIGGER},
        "sender": {"login": sender},
        "repository": {"default_branch": "main"},
    }


class Reviews:
    """Of the first pull request, which gets the number after the first issue's."""

    def __init__(self, github):
        self.github, self.notes, self.verdicts, self.checks, self.annotations = github, [], [], [], {}
        github.first_pull_number = PULL
        github.more_routes |= {
            r"GET /pulls/\d+/comments": lambda request, _: github.page(request, self.notes),
            r"GET /pulls/\d+/reviews": lambda request, _: github.page(request, self.verdicts),
            r"GET /commits/\w+/check-runs": lambda *_: Response(200, {"check_runs": self.checks}),
            r"GET /check-runs/(\d+)/annotations": lambda request, _, n: github.page(
                request, self.annotations[n]
            ),
        }

    def note(self, body, by="maintainer", **more):
        place = {"id": len(self.notes) + 1, "path": "cart.py", "line": 2}
        self.notes.append({k: v for k, v in (place | _said(body, by) | more).items() if v is not None})

    def verdict(self, body, by="maintainer", state="CHANGES_REQUESTED"):
        self.verdicts.append({"body": body, "user": {"login": by}, "state": state, "submitted_at": BEFORE})

    def talk(self, body, by="maintainer"):
        self.github.comments(PULL).append(_said(body, by))

    def check(self, name, message, conclusion="failure"):
        number = len(self.checks) + 1
        self.checks.append(
            {"id": number, "name": name, "conclusion": conclusion, "output": {"annotations_count": 1}}
        )
        annotation = {
            "path": "test_cart.py",
            "start_line": 4,
            "annotation_level": "failure",
            "message": message,
        }
        self.annotations[str(number)] = [annotation]

    @property
    def status(self):
        (ours,) = (each for each in self.github.comments(PULL) if each["user"]["login"].endswith("[bot]"))
        return ours["body"]


def _said(body, by):
    return {"body": body, "user": {"login": by}, "created_at": BEFORE, "updated_at": BEFORE}
