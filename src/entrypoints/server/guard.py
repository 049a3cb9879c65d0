"""Stands before the whole application: checks each request, and sets the headers of each response."""

import re
from base64 import b64encode
from hashlib import sha256
from pathlib import Path

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from autopr_core.errors.serving import NoToken
from autopr_core.runs.access import Keys, objection_to_credentials, objection_to_sender, opens
from entrypoints.server.refusals import refusal

# Its style is in the page, since whoever sees it cannot load ours.
_LOCKED = (Path(__file__).parent / "static" / "locked.html").read_text(encoding="utf-8")
_LOCKED_STYLE = b64encode(
    sha256(re.findall(r"(?s)<style>(.*)</style>", _LOCKED)[0].encode()).digest()
).decode()
_POLICY = [
    "default-src 'none'",
    "script-src 'self'",
    f"style-src 'self' 'sha256-{_LOCKED_STYLE}'",
    "img-src 'self'",
    "connect-src 'self'",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
    # With no policy allowed, innerHTML and its like throw whatever they are given.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
]
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def guarded(app: ASGIApp, keys: Keys) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (_answer_at_the_door(Request(scope), keys) or app)(scope, receive, send_with_headers)

    return guard


def _answer_at_the_door(request: Request, keys: Keys) -> Response | None:
    path, headers = request.scope["path"], request.headers
    if problem := objection_to_sender(keys, headers):
        return refusal(problem)
    if path == "/health":
        return None
    if path == "/" and "token" in request.query_params:
        if not opens(keys, request.query_params["token"]):
            return _locked(_LOCKED.replace('role="alert" hidden', 'role="alert"'))
        welcome = RedirectResponse("/", 303)  # takes the key out of the address bar
        welcome.set_cookie(keys.cookie_name, keys.cookie, httponly=True, samesite="strict")
        return welcome
    problem = objection_to_credentials(
        keys, request.method, headers, request.cookies.get(keys.cookie_name, "")
    )
    if isinstance(problem, NoToken) and path in ("/", "/docs"):
        return _locked()
    return refusal(problem) if problem else None


def _locked(page: str = _LOCKED) -> Response:
    return HTMLResponse(page, 401, {"WWW-Authenticate": "Bearer"})
