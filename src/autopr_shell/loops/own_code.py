"""What `eval` measures is autopr itself, so whoever changes it must not be shown the old score."""

from functools import cache
from pathlib import Path
from zlib import crc32

import autopr_core
import autopr_shell


@cache
def code_version() -> int:
    core, shell = (Path(package.__path__[0]) for package in (autopr_core, autopr_shell))
    prompts = [*shell.rglob("*.j2"), *shell.parents[1].glob("prompts/*.j2")]  # in a wheel, or in a checkout
    return crc32(
        b"".join(map(Path.read_bytes, sorted([*core.rglob("*.py"), *shell.rglob("*.py"), *prompts])))
    )
