"""Stopping is always by unwinding, as for Ctrl-C, so that no process or folder is left."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

POLL = 0.05
_NEVER = threading.Event()
_thread = threading.local()


def unwind_on_sigterm() -> None:
    """It is what a cancelled job gets."""
    signal.signal(signal.SIGTERM, _unwind)
    sys.unraisablehook = _interrupt_again


def interrupt() -> None:
    """From any thread."""
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)


def obey(stop: threading.Event) -> None:
    """Python delivers signals to the main thread only, so another's long waits ask `pause`."""
    _thread.stop = stop


def pause(seconds: float = 0) -> None:
    """Raises once in a thread, as Ctrl-C does, so that cleaning up is not interrupted too."""
    if getattr(_thread, "stop", _NEVER).wait(seconds):
        obey(_NEVER)
        raise KeyboardInterrupt


@contextmanager
def defer_interrupts() -> Iterator[None]:
    """Delay SIGINT and SIGTERM until the block ends. Other threads than the main one receive neither."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    received: list[int] = []
    handlers = {}
    try:
        for number in (signal.SIGINT, signal.SIGTERM):
            handlers[number] = signal.signal(number, lambda number, _: received.append(number))
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if received:
            signal.raise_signal(received[0])


def _unwind(*_: object) -> NoReturn:
    import logging

    logging.disable()  # asyncio would print the interrupt of a model call as a fault
    raise KeyboardInterrupt


def _interrupt_again(lost: "sys.UnraisableHookArgs") -> None:
    """Python drops an interrupt that lands in a finaliser, and GitPython has one for every process."""
    if lost.exc_type is KeyboardInterrupt:
        threading.Timer(POLL, interrupt).start()
    else:
        sys.__unraisablehook__(lost)
