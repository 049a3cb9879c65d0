"""Decides whether a model writes the text, and falls back to the commits when it cannot."""

import json
import os
import threading
import time
from dataclasses import asdict, dataclass, field, replace
from hashlib import sha256
from importlib import import_module
from typing import TYPE_CHECKING

from autopr_core.changes.branch import Branch
from autopr_core.describe.conversation import read_answer
from autopr_core.describe.description import Answer, needs_model
from autopr_core.describe.title import Habit, habit_of, style_examples
from autopr_core.errors import Problem
from autopr_core.errors.model import ModelSetback
from autopr_core.errors.solving import NoModel
from autopr_core.markdown.links import without_new_links
from autopr_core.markdown.prose import tidy
from autopr_core.model.providers import Endpoint, advise_on_keys, choose_endpoint
from autopr_core.proposal import Usage
from autopr_shell.branch import recent_subjects
from autopr_shell.failure import Failed, explain, require
from autopr_shell.files import cache_dir, read_text, write_text
from autopr_shell.git import Git
from autopr_shell.progress import Progress, Report
from autopr_shell.settings import Settings

if TYPE_CHECKING:
    from autopr_shell.model import Model

_NAME_A_MODEL = "Set AUTOPR_PROVIDER and AUTOPR_API_KEY, or AUTOPR_BASE_URL and AUTOPR_MODEL."


@dataclass(frozen=True)
class Authorship:
    answer: Answer | None = None
    habit: Habit | None = None
    model: str | None = None
    fallback: str | None = None
    usage: Usage = field(default_factory=Usage)
    seconds: float = 0.0


def endpoint_of(settings: Settings) -> Endpoint | None:
    endpoint = require(
        choose_endpoint(settings.provider, settings.base_url, settings.model, settings.api_key, os.environ)
    )
    return endpoint and replace(endpoint, context_tokens=settings.context_tokens or endpoint.context_tokens)


def no_model() -> NoModel:
    return NoModel(advise_on_keys(os.environ) or _NAME_A_MODEL)


def load_client_early() -> None:
    """openai takes a second to import, which can pass while git works."""
    threading.Thread(target=import_module, args=("openai",), daemon=True).start()


def consult_model(
    git: Git, branch: Branch, settings: Settings, endpoint: Endpoint | None, report: Report, *, reuse: bool
) -> Authorship:
    """With `reuse`, the same commits get the same answer again, so that a second run changes nothing."""
    if not endpoint or not needs_model(branch):
        return Authorship()
    inputs = repr([branch.merge_base, branch.head, endpoint, settings.language, settings.instructions])
    remembered = cache_dir() / "answers" / f"{sha256(inputs.encode()).hexdigest()}.json"
    if reuse and remembered.is_file() and (known := read_answer(read_text(remembered)).value_or(None)):
        return Authorship(known, habit_of(recent_subjects(git, branch.base)), endpoint.model)

    from autopr_shell.model import Model

    report(Progress("describe", f"Asking {endpoint.model} at {endpoint.host}"))
    model = Model(endpoint, time.monotonic() + settings.model_timeout, settings.headers)
    author = ask_model(git, branch, settings, model, report)
    if reuse and author.answer:
        write_text(remembered, json.dumps(asdict(author.answer)))
    return author


def ask_model(
    git: Git,
    branch: Branch,
    settings: Settings,
    model: "Model",
    report: Report,
    or_else: tuple[type[Problem], ...] = (),
) -> Authorship:
    """`or_else` are further problems to fall back from, where stopping would lose work."""
    from autopr_shell.describing import Describer  # a run with no model needs none of its libraries

    started, subjects = time.monotonic(), recent_subjects(git, branch.base)
    habit = habit_of(subjects)
    describer = Describer(git, branch, settings, model, report)
    try:
        answer = describer.ask(habit, style_examples(subjects, habit))
    except Failed as failed:
        if not isinstance(failed.problem, (ModelSetback, *or_else)):
            raise
        why = " ".join(explain(failed.problem).split("\n"))
        report(Progress("describe", f"Falling back to text written without the model. {why}", warning=True))
        return Authorship(fallback=why, usage=model.usage, seconds=time.monotonic() - started)
    answer = replace(answer, description=without_new_links(tidy(answer.description), describer.known_links))
    return Authorship(answer, habit, model.endpoint.model, None, model.usage, time.monotonic() - started)
