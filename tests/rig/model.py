"""A chat-completions endpoint that answers from a script."""

import json

from tests.rig.server import Response

KEY = "marker-model-key"
ANSWER = json.dumps({"title": "fix: round totals to cents", "description": "The model wrote this."})


def completion(content, prompt_tokens=100):
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": 20}
    return Response(
        200, {"choices": [{"message": {"role": "assistant", "content": content}}], "usage": usage}
    )


def refusal(status, message, headers=None, **error):
    return Response(status, {"error": {"message": message, **error}}, headers or {})


class ScriptedModel:
    """Each step is a reply's text, a Response, or a function of the request. The last one repeats."""

    def __init__(self):
        self.script, self.requests, self.url = [ANSWER], [], None
        self.intercept = lambda _, serve: serve()

    def __call__(self, request):
        return self.intercept(request, lambda: self._answer(request))

    def _answer(self, request):
        self.requests.append(request)
        step = self.script[min(len(self.requests), len(self.script)) - 1]
        step = step(request) if callable(step) else step
        return step if isinstance(step, Response) else completion(step)

    def env(self, *script):
        self.script = list(script) or self.script
        return {"AUTOPR_BASE_URL": f"{self.url}/v1", "AUTOPR_MODEL": "scripted", "AUTOPR_API_KEY": KEY}

    def prompt(self, number=0):
        return "\n".join(message["content"] for message in self.requests[number].json["messages"])
