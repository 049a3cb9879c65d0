"""Holds a context open on another thread, so that neither entering nor leaving it keeps us waiting."""

import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from autopr_shell.interrupts import obey

T = TypeVar("T")


@dataclass(frozen=True)
class Held(Generic[T]):
    entered: Future[T] = field(default_factory=Future)
    unwanted: threading.Event = field(default_factory=threading.Event)  # set it to start leaving


@contextmanager
def in_background(context: AbstractContextManager[T]) -> Iterator[Held[T]]:
    """Ends once the context has been left. Entering is interrupted if it is still going on."""
    held = Held[T]()

    def hold() -> None:
        obey(held.unwanted)
        try:
            with context as value:
                obey(threading.Event())
                held.entered.set_result(value)
                held.unwanted.wait()
        except BaseException as error:
            if held.entered.done():
                raise
            held.entered.set_exception(error)

    with ThreadPoolExecutor(1) as thread:
        holding = thread.submit(hold)
        try:
            yield held
        finally:
            held.unwanted.set()
    holding.result()
