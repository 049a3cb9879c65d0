"""The branch and the commit that carry a fix."""

import re
from collections.abc import Sequence

from autopr_core.live_pr.record import digest

BOT = "github-actions[bot]", "41898282+github-actions[bot]@users.noreply.github.com"
PLAIN_PUSH = "Push this patch and propose it to"  # how the usual question before publishing starts
_SEAL = "Autopr-Seal: "
_MOST_RETRIES = 20


def branch_names(number: int | None, title: str) -> list[str]:
    """In the order to try. Not under ai/, where a push would start the branch flow."""
    slug = "-".join([*re.findall(r"[a-z0-9]{1,20}", title.lower())[:6], digest(title)[:6]])
    name = f"autopr/issue-{number}" if number else f"autopr/{slug}"
    return [name, *(f"{name}-retry-{retry}" for retry in range(1, _MOST_RETRIES + 1))]


def commit_message(words: str, signer: Sequence[str] | None, sealing: str | None) -> str:
    """A seal covers the words and the tree, so a commit that a person amended is no longer ours."""
    trailers = [f"Signed-off-by: {signer[0]} <{signer[1]}>"] if signer else []
    if sealing:
        trailers.append(_SEAL + digest("\n\n".join([words, *trailers]) + sealing))
    return "\n".join([words, "", *trailers]).rstrip() + "\n"


def is_ours(message: str, tree: str) -> bool:
    words, _, seal = message.rpartition(f"\n{_SEAL}")
    return seal.strip() == digest(words.rstrip("\n") + tree)
