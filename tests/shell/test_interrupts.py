import signal

import pytest

from autopr_shell.interrupts import defer_interrupts


def test_an_interrupt_is_raised_when_the_outermost_block_ends():
    original_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    completed = []
    try:
        with pytest.raises(KeyboardInterrupt), defer_interrupts():
            with defer_interrupts():
                signal.raise_signal(signal.SIGINT)
                completed.append("inner")
            completed.append("outer")
        assert completed == ["inner", "outer"]
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, original_handler)
