"""One tiny call to the model, and one long enough to show a small context."""

import time
from secrets import token_hex

from autopr_core.doctor.context import filler, judge_refusal, judge_reply, probe_size
from autopr_core.doctor.findings import Checks, Finding, from_problem, passed, skipped, waiting_for
from autopr_core.errors.model import ModelUnavailable, PromptTooLong, QuotaExhausted, RequestRefused
from autopr_shell.authoring import endpoint_of, no_model
from autopr_shell.doctor.attempt import attempt
from autopr_shell.failure import Failed
from autopr_shell.model import CHARACTERS_PER_TOKEN, Model, message, size_of
from autopr_shell.progress import Progress, Report
from autopr_shell.prompts import render
from autopr_shell.settings import Settings


def check_model(settings: Settings, report: Report) -> Checks:
    answers = attempt(lambda: _call(settings, report))
    if answers.status != "passed":
        return {"model": answers} | waiting_for("model", ["context"])
    return {
        "model": answers,
        "context": attempt(lambda: _probe(settings), (ModelUnavailable, QuotaExhausted)),
    }


def _model(settings: Settings) -> Model | None:
    if not (endpoint := endpoint_of(settings)):
        return None
    return Model(endpoint, time.monotonic() + settings.model_timeout, settings.headers)


def _call(settings: Settings, report: Report) -> Finding:
    if not (model := _model(settings)):
        return skipped("None is named. Branches need none; issues do.", from_problem(no_model()).fix)
    name = f"{model.endpoint.model} at {model.endpoint.host}"
    report(Progress("doctor", f"Asking {name}"))
    model.chat([message("user", render("doctor_call"))])
    return passed(f"{name} answers.")


def _probe(settings: Settings) -> Finding:
    model = _model(settings)
    assert model
    # A new code each time also keeps the prompt out of a cache, whose tokens some servers do not count.
    code, size = token_hex(3), probe_size(model.endpoint.context_tokens)
    history = [message("user", render("doctor_context", code=code, filler=filler(size)))]
    try:
        reply = model.complete(history).text  # an unfinished reply still shows what arrived
    except Failed as failed:
        if not isinstance(failed.problem, PromptTooLong | RequestRefused):
            raise
        if not model.usage.prompt:  # else the client saw the cut for itself
            return judge_refusal(size)
        reply = ""
    is_our_estimate = model.usage.prompt == size_of(history) // CHARACTERS_PER_TOKEN
    return judge_reply(size, None if is_our_estimate else model.usage.prompt, recalled=code in reply)
