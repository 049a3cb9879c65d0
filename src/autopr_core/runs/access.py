"""Decides whether a request may reach the server."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from hmac import compare_digest

from autopr_core.errors import Problem
from autopr_core.errors.serving import ForeignRequest, NoToken, RequestTooLarge

MAX_REQUEST_BYTES = 1_000_000


@dataclass(frozen=True)
class Keys:
    port: int
    token: str = field(repr=False)
    link: str = field(repr=False)  # is printed, so it is the token only if we made that up
    # A browser sends a cookie to every port of a host, so this is not the token, and ends with the server.
    cookie: str = field(repr=False)

    @property
    def cookie_name(self) -> str:
        return f"autopr-{self.port}"


def objection_to_sender(keys: Keys, headers: Mapping[str, str]) -> Problem | None:
    """Keeps out pages of other origins, and names that were pointed at the loopback address."""
    host = headers.get("host", "").lower()
    name, _, port = host.partition(":")
    if name not in ("127.0.0.1", "localhost") or (port or "80") != str(keys.port):
        return ForeignRequest("Host")
    if headers.get("origin") not in (None, f"http://{host}"):
        return ForeignRequest("Origin")
    if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > MAX_REQUEST_BYTES:
        return RequestTooLarge(MAX_REQUEST_BYTES)
    return None


def objection_to_credentials(
    keys: Keys, method: str, headers: Mapping[str, str], cookie: str
) -> Problem | None:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer" and _same(token.strip(), keys.token):
        return None
    if not _same(cookie, keys.cookie):
        return NoToken()
    # To SameSite, a page on another port is the same site.
    is_ours = headers.get("sec-fetch-site", "none") in ("none", "same-origin")
    return None if is_ours and (method == "GET" or "origin" in headers) else ForeignRequest("Origin")


def opens(keys: Keys, given: str) -> bool:
    """Whether a link earns the cookie."""
    return _same(given.strip(), keys.link) or _same(given.strip(), keys.token)


def _same(given: str, secret: str) -> bool:
    return compare_digest(given.encode(errors="replace"), secret.encode())
