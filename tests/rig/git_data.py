"""GitHub's Git Data API, over the fake's real repositories. It signs what GitHub would sign."""

import base64
import os
import subprocess
import time

from tests.rig.server import Response

SIGNATURE = "gpgsig signed by the server"


class GitData:
    def __init__(self, github):
        self.github = github
        github.bot = {
            "name": "github-actions[bot]",
            "email": "41898282+github-actions[bot]@users.noreply.github.com",
        }

    def routes(self):
        return {
            "POST /git/blobs": self._blob,
            "POST /git/trees": self._tree,
            "POST /git/commits": self._commit,
        }

    def _git(self, repository, *args, stdin=b""):
        env = {"PATH": os.environ["PATH"], "GIT_INDEX_FILE": str(self.github.root / "index")}
        folder = self.github.root / f"{repository}.git"
        done = subprocess.run(
            ["git", *args], cwd=folder, env=env, input=stdin, capture_output=True, check=True
        )
        return done.stdout.decode().strip()

    def _store(self, repository, content, kind="blob"):
        return self._git(repository, "hash-object", "-w", "-t", kind, "--stdin", stdin=content)

    def _blob(self, request, repository):
        assert request.json["encoding"] == "base64"
        return Response(201, {"sha": self._store(repository, base64.b64decode(request.json["content"]))})

    def _tree(self, request, repository):
        rows = []
        for entry in request.json["tree"]:
            sha = self._store(repository, entry["content"].encode()) if "content" in entry else entry["sha"]
            rows.append(f"{entry['mode'] if sha else 0} {sha or '0' * 40}\t{entry['path']}\0")
        self._git(repository, "read-tree", request.json["base_tree"])
        self._git(repository, "update-index", "-z", "--index-info", stdin="".join(rows).encode())
        return Response(201, {"sha": self._git(repository, "write-tree")})

    def _commit(self, request, repository):
        fields = request.json
        author = fields.get("author") or self.github.bot
        who = f"{author['name']} <{author['email']}> {int(time.time())} +0000"
        head = [f"tree {fields['tree']}", *(f"parent {sha}" for sha in fields["parents"])]
        head += [f"author {who}", f"committer {who}"]
        head += [] if fields.keys() & {"author", "committer", "signature"} else [SIGNATURE]
        text = "\n".join([*head, "", fields["message"].rstrip()])
        return Response(201, {"sha": self._store(repository, text.encode(), "commit"), "author": author})
