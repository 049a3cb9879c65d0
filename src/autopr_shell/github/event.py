"""The event that started this Actions run; an empty one anywhere else."""

import json
import os
from pathlib import Path

from autopr_core.github.events import Event, read_event
from autopr_shell.files import read_text

_LARGEST_PAYLOAD = 25_000_000  # GitHub's own cap


def current_event() -> Event:
    if not (path := os.environ.get("GITHUB_EVENT_PATH")):
        return Event()
    payload = json.loads(read_text(Path(path), _LARGEST_PAYLOAD))
    return read_event(
        os.environ.get("GITHUB_EVENT_NAME", ""), payload, os.environ.get("GITHUB_REPOSITORY", "")
    )
