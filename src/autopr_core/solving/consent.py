"""Decides when `setup_command` needs consent: it runs the base commit's code with the network."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CodeOrigin:
    """Where the commit that a run starts from comes from."""

    repository: str | None
    revision: str
    pull_number: int | None = None  # set if the commit is a pull request's head
    is_other_repository: bool = False
    is_trusted_commit: bool = False  # checked out by the user, or on the project's own base branch


def build_setup_question(command: str | None, origin: CodeOrigin, *, is_from_file: bool) -> str | None:
    """Return the question to ask before `command` runs, or None if it needs no consent.

    Even the user's own command, such as `npm ci`, executes what the commit specifies, so `is_from_file`
    changes only the wording.
    """
    if not command:
        return None
    if origin.pull_number:
        subject = f"The code of pull request #{origin.pull_number} would be set up with this"
    elif origin.is_other_repository and is_from_file:
        subject = f"{origin.repository} wants to run this"
    elif origin.is_other_repository:
        subject = f"The code of {origin.repository} would be set up with this"
    elif origin.is_trusted_commit:
        return None
    else:
        subject = f"The code of {origin.revision}, which you have not checked out, would be set up with this"
    return f"{subject}, with the network on:\n  {command}\nRun it?"
