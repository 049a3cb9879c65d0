"""The secrets that this process holds, so that they can be kept out of all it writes."""

import os
import re

from autopr_core.secrets import redact
from autopr_core.text import printable

_SECRET_NAME = re.compile(
    r"(GH|GITHUB)(_ENTERPRISE)?_TOKEN|AUTOPR_SERVE_TOKEN|(AUTOPR|OPENAI|ANTHROPIC|OPENROUTER)_API_KEY"
)
_SECRET_HEADER = r"(?i)(?:key|token|secret|auth\w{0,20}|cookie): *(?:\w+ )?([^\s,]+)"
_SHORTEST = 8  # local servers are given keys such as "ollama", which are ordinary words


def is_secret_variable(name: str) -> bool:
    return bool(_SECRET_NAME.fullmatch(name))


def known_secrets() -> list[str]:
    values = [value.strip() for name, value in os.environ.items() if is_secret_variable(name)]
    values += re.findall(_SECRET_HEADER, os.environ.get("AUTOPR_HEADERS", ""))
    return [value for value in values if len(value) >= _SHORTEST]


def fit_to_show(text: str) -> str:
    """Or to store, or to send to a model."""
    return redact(printable(text), known_secrets())
