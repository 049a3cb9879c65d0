"""Renders the jinja2 files in `prompts/`."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

_IN_WHEEL = Path(__file__).parent / "prompt_files"
_IN_CHECKOUT = Path(__file__).parents[2] / "prompts"


def render(name: str, **values: object) -> str:
    return _environment().get_template(f"{name}.j2").render(values).strip()


@cache
def _environment() -> Environment:
    loader = FileSystemLoader(_IN_WHEEL if _IN_WHEEL.is_dir() else _IN_CHECKOUT)
    return Environment(loader=loader, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
