"""GitHub on loopback: the API routes that autopr uses, over real repositories served by real git."""

import base64
import os
import re
import subprocess
import threading
from collections import defaultdict

from tests.rig.server import Response

TOKEN = "marker-github-token"


def refusal(status, message, *errors, headers=None):
    return Response(status, {"message": message, "errors": [{"message": e} for e in errors]}, headers or {})


class FakeGitHub:
    def __init__(self, root):
        self.root, self.url = root, None
        self.pulls, self.issues = [], []
        self.first_pull_number = 1  # on GitHub, a pull request never has an issue's number
        self.talk = defaultdict(list)  # the comments under each pull request that is no issue here
        self.page_size = 100
        self.public = False
        self.can_push = True
        self.graphql_exchanges = []
        self.permissions = {"maintainer": "write", "triager": "read"}
        self.exchanges = []  # every REST request, with its response
        self.more_routes = {}  # as in `_serve_rest`
        self.intercept = lambda _, serve: serve()  # sees git's requests too
        self._faults = []
        self._lock = threading.Lock()

    def env(self):
        return {"GITHUB_API_URL": self.url, "GITHUB_SERVER_URL": self.url, "GH_TOKEN": TOKEN}

    def add_repository(self, name, default_branch="main"):
        """Returns an address that the test itself can push to."""
        self.git("init", "--bare", "-b", default_branch, f"{name}.git")
        return self.root / f"{name}.git"

    def git(self, *args, repository=""):
        directory = self.root / f"{repository}.git" if repository else self.root
        return subprocess.run(["git", *args], cwd=directory, capture_output=True, text=True).stdout.strip()

    def tip(self, branch, repository="o/r"):
        return (
            self.git("rev-parse", "--verify", "--quiet", f"refs/heads/{branch}", repository=repository)
            or None
        )

    def add_pull(
        self, head, *, title="Their title", body=None, base="main", source="o/r", state="open", **more
    ):
        number = len(self.pulls) + self.first_pull_number
        pull = {
            "number": number,
            "node_id": f"PR_{number}",
            "draft": False,
            "html_url": f"{self.url}/o/r/pull/{number}",
            "state": state,
            "title": title,
            "body": body,
            "user": {"login": "author"},
            "head": {"ref": head, "repo": {"full_name": source}},
            "base": {"ref": base, "repo": {"full_name": "o/r"}},
            "labels": [],
            "assignees": [],
            "requested_reviewers": [],
            "requested_teams": [],
            **more,
        }
        self.pulls.append(pull)
        return pull

    def add_issue(self, title, body, comments=(), labels=()):
        number = len(self.issues) + 1
        issue = {
            "number": number,
            "html_url": f"{self.url}/o/r/issues/{number}",
            "state": "open",
            "title": title,
            "body": body,
            "user": {"login": "reporter"},
            "labels": [{"name": name} for name in labels],
        }
        said = {"user": {"login": "commenter"}, "created_at": "2024-05-06T07:08:09Z"}
        self.issues.append((issue, [said | {"body": text} for text in comments]))

    def once(self, method, path, respond):
        """Answers one matching request with `respond(serve)`, where `serve()` is the normal handling."""
        self._faults.append((method, path, respond))

    @property
    def requests(self):
        return [request for request, _ in self.exchanges]

    @property
    def writes(self):
        return [request for request in self.requests if request.method != "GET"]

    def __call__(self, request):
        return self.intercept(request, lambda: self._serve(request))

    def _serve(self, request):
        if request.path == "/graphql":
            response = self.serve_graphql(request)
            self.graphql_exchanges.append((request, response))
            return response
        if not request.path.startswith("/repos/"):
            return self._serve_git(request)
        with self._lock:
            fault = next(
                (f for f in self._faults if f[0] == request.method and request.path.endswith(f[1])), None
            )
            if fault:
                self._faults.remove(fault)
            response = fault[2](lambda: self._serve_rest(request)) if fault else self._serve_rest(request)
            self.exchanges.append((request, response))
            return response

    def serve_graphql(self, request):
        """Serves `convertPullRequestToDraft`. As on GitHub, an error in a query has status 200."""
        if request.headers.get("Authorization") != f"token {TOKEN}":
            return refusal(401, "Bad credentials")
        mutation = re.search(
            r"convertPullRequestToDraft\(input: \{pullRequestId: \$(\w+)\}\)", request.json["query"]
        )
        node_id = request.json["variables"][mutation[1]]
        for pull in self.pulls:
            if pull["node_id"] == node_id:
                pull["draft"] = True
                result = {"convertPullRequestToDraft": {"pullRequest": {"isDraft": True}}}
                return Response(200, {"data": result})
        return Response(200, {"errors": [{"type": "NOT_FOUND", "message": "Could not resolve to a node"}]})

    def _serve_rest(self, request):
        visiting = self.public and request.method == "GET" and "Authorization" not in request.headers
        if request.headers.get("Authorization") != f"token {TOKEN}" and not visiting:
            return refusal(401, "Bad credentials")
        repository, rest = re.fullmatch(r"/repos/([^/]+/[^/]+)(.*)", request.path).groups()
        routes = {
            "GET ": self._repository,
            "GET /pulls": self._list_pulls,
            "POST /pulls": self._open_pull,
            r"GET /pulls/(\d+)": self._show_pull,
            r"PATCH /pulls/(\d+)": self._change_pull,
            r"POST /(?:issues|pulls)/(\d+)/(labels|assignees|requested_reviewers)": self._add,
            r"GET /issues/(\d+)(/comments)?": self._issue,
            r"POST /issues/(\d+)/comments": self._comment,
            r"(?:PATCH|DELETE) /issues/comments/(\d+)": self._edit_comment,
            r"DELETE /issues/(\d+)/labels/(.+)": self._unlabel,
            "GET /collaborators/(.+)/permission": self._permission,
            "POST /forks": self._fork,
            "GET /git/trees/(.+)": self._tree,
            "GET /git/blobs/(.+)": self._blob,
        }
        for pattern, handle in (routes | self.more_routes).items():
            match = re.fullmatch(pattern, f"{request.method} {rest}")
            if match and (self.root / f"{repository}.git").exists():
                return handle(request, repository, *match.groups())
        return refusal(404, "Not Found")

    def _repository(self, _, repository):
        default = self.git("symbolic-ref", "--short", "HEAD", repository=repository)
        return Response(200, {"default_branch": default, "permissions": {"push": self.can_push}})

    def _fork(self, _, repository):
        self.git("clone", "--bare", f"{repository}.git", "me/r.git")
        return Response(202, {"full_name": "me/r"})

    def _permission(self, _, __, login):
        level = self.permissions.get(login)
        return Response(200, {"permission": level}) if level else refusal(404, f"{login} is not a user")

    def _pull(self, number):
        return next((pull for pull in self.pulls if pull["number"] == int(number)), None)

    def _show_pull(self, _, __, number):
        if not (pull := self._pull(number)):
            return refusal(404, "Not Found")
        return Response(200, pull | {"head": pull["head"] | {"sha": self.tip(pull["head"]["ref"]) or ""}})

    def comments(self, number):
        return self.issues[number - 1][1] if number <= len(self.issues) else self.talk[number]

    def page(self, request, items):
        size, page = (
            min(int(request.query.get("per_page", 30)), self.page_size),
            int(request.query.get("page", 1)),
        )
        link = {"Link": f'<{self.url}/elsewhere>; rel="next"'} if len(items) > page * size else {}
        return Response(200, items[(page - 1) * size : page * size], link)

    def _comment(self, request, _, number):
        comments = self.comments(number := int(number))
        identity = {"id": number * 1_000 + len(self.writes), "user": {"login": "github-actions[bot]"}}
        comments.append(request.json | identity | {"created_at": "2024-06-01T00:00:00Z"})
        return Response(201, comments[-1])

    def _edit_comment(self, request, _, identity):
        comments = self.comments(int(identity) // 1_000)
        if not (comment := next((each for each in comments if each.get("id") == int(identity)), None)):
            return refusal(404, "Not Found")
        if request.method == "DELETE":
            comments.remove(comment)
            return Response(204, b"")
        comment.update(request.json)
        return Response(200, comment)

    def _unlabel(self, _, __, number, name):
        labels = self.issues[int(number) - 1][0]["labels"]
        if {"name": name} not in labels:
            return refusal(404, "Label does not exist")
        labels.remove({"name": name})
        return Response(200, labels)

    def _issue(self, request, _, number, wants_comments):
        if wants_comments:
            return self.page(request, self.comments(int(number)))
        if not 0 < int(number) <= len(self.issues):
            return refusal(404, "Not Found")
        issue, comments = self.issues[int(number) - 1]
        return Response(200, issue | {"comments": len(comments)})

    def _list_pulls(self, request, _):
        # `head` is ignored, as Gitea ignores it, so that the client's own filter is what is tested.
        return self.page(request, [pull for pull in self.pulls if pull["state"] == request.query["state"]])

    def _open_pull(self, request, repository):
        fields = request.json
        owner, _, branch = fields.pop("head").rpartition(":")
        source = f"{owner}/r" if owner else repository
        head = {"ref": branch, "repo": {"full_name": source}}
        if not (self.tip(branch, source) and self.tip(fields["base"], repository)):
            return refusal(422, "Validation Failed", "head or base is invalid")
        if any(pull["head"] == head and pull["state"] == "open" for pull in self.pulls):
            return refusal(422, "Validation Failed", f"A pull request already exists for o:{branch}.")
        return self._too_long(fields) or Response(201, self.add_pull(branch, source=source, **fields))

    def _change_pull(self, request, _, number):
        fields, pull = request.json, self._pull(number)
        if refused := self._too_long(fields):
            return refused
        pull.update(fields | ({"base": pull["base"] | {"ref": fields["base"]}} if "base" in fields else {}))
        return Response(200, pull)

    def _too_long(self, fields):
        if len(fields.get("body", "")) > 65_536 or len(fields.get("title", "")) > 256:
            return refusal(422, "Validation Failed", "body is too long")
        return None

    def _add(self, request, _, number, kind):
        pull = self._pull(number)
        if {"author", "outsider"} & set(request.json.get("reviewers", [])):
            return refusal(422, "Reviews may only be requested from collaborators.")
        places = {
            "labels": ("labels", "name"),
            "assignees": ("assignees", "login"),
            "reviewers": ("requested_reviewers", "login"),
            "team_reviewers": ("requested_teams", "slug"),
        }
        for key, names in request.json.items():
            place, field = places[key]
            pull[place] += [{field: name} for name in names if {field: name} not in pull[place]]
        return (
            Response(200, pull["labels"]) if kind == "labels" else Response(201, {"number": pull["number"]})
        )

    def _tree(self, _, repository, name):
        rows = re.findall(r"\d+ (\w+) (\w+)\t(.+)", self.git("ls-tree", "-r", name, repository=repository))
        return Response(200, {"tree": [{"type": kind, "sha": sha, "path": path} for kind, sha, path in rows]})

    def _blob(self, _, repository, sha):
        content = self.git("cat-file", "blob", sha, repository=repository).encode()
        return Response(200, {"content": base64.encodebytes(content).decode(), "encoding": "base64"})

    def _serve_git(self, request):
        expected = "basic " + base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()
        given = request.headers.get_all("Authorization", [])
        if len(given) > 1:
            return Response(400, b"Duplicate header: Authorization")
        if [header.lower() for header in given] != [expected.lower()]:
            return Response(401, b"", {"WWW-Authenticate": 'Basic realm="git"'})
        env = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
            "REMOTE_USER": "bot",
            "REQUEST_METHOD": request.method,
            "PATH_INFO": request.path,
            "QUERY_STRING": request.query_string,
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
            "CONTENT_LENGTH": str(len(request.body)),
            "HTTP_CONTENT_ENCODING": request.headers.get("Content-Encoding", ""),
        }
        output = subprocess.run(
            ["git", "http-backend"], input=request.body, env=env, capture_output=True
        ).stdout
        head, _, body = output.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return Response(int(headers.pop("Status", "200")[:3]), body, headers)
