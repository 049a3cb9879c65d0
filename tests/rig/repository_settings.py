"""The routes of the fake GitHub that show how a repository is set up. It starts out set up well."""

import base64

from tests.rig.github import refusal
from tests.rig.server import Response

BY_NAME = {"protected_branches": False, "custom_branch_policies": True}


class RepositorySettings:
    def __init__(self, github):
        self.github = github
        self.is_admin = self.may_open_pulls = self.actions_enabled = self.has_label = True
        self.workflow_state = "active"
        self.policy, self.branches = BY_NAME, ["main"]
        self.secrets = {"autopr-model": ["AUTOPR_API_KEY"], "autopr": ["AUTOPR_APP_PRIVATE_KEY"]}
        github.more_routes |= {
            "GET /contents/(.+)": self._file,
            "GET /labels/autopr": lambda *_: self._if(self.has_label, {"name": "autopr"}),
            "GET /branches/main": lambda *_: Response(200, {"protected": True}),
            "GET /actions/workflows/.+": lambda *_: Response(200, {"state": self.workflow_state}),
            "GET /actions/permissions": lambda *_: self._for_admin({"enabled": self.actions_enabled}),
            "GET /actions/permissions/workflow": lambda *_: self._for_admin(
                {"can_approve_pull_request_reviews": self.may_open_pulls}
            ),
            "GET /environments/([^/]+)": lambda _, __, name: self._if(
                name in self.secrets, {"name": name, "deployment_branch_policy": self.policy}
            ),
            "GET /environments/.+/deployment-branch-policies": lambda *_: self._if(
                self.policy == BY_NAME,
                {"branch_policies": [{"name": name, "type": "branch"} for name in self.branches]},
            ),
            "GET /environments/(.+)/secrets": lambda _, __, name: self._for_admin(
                {"secrets": [{"name": secret} for secret in self.secrets[name]]}
            ),
        }

    def _if(self, exists, body):
        return Response(200, body) if exists else refusal(404, "Not Found")

    def _for_admin(self, body):
        return Response(200, body) if self.is_admin else refusal(403, "Must have admin rights to Repository.")

    def _file(self, _, repository, path):
        content = self.github.git("cat-file", "blob", f"HEAD:{path}", repository=repository).encode()
        links = {"git": None, "html": None, "self": self.github.url}
        file = {
            **dict.fromkeys(["git_url", "html_url", "download_url"]),
            "type": "file",
            "name": path.rpartition("/")[2],
            "path": path,
            "sha": "0" * 40,
            "url": self.github.url,
            "_links": links,
            "size": len(content),
            "encoding": "base64",
        }
        return self._if(content, file | {"content": base64.encodebytes(content).decode()})
