"""Finishing a step before Ctrl-C or SIGTERM takes effect."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def held_interrupts(hold: bool = True) -> Iterator[threading.Event]:
    """Inside, either signal only sets the event. On the way out, it becomes a KeyboardInterrupt."""
    interrupted = threading.Event()
    signals = (signal.SIGINT, signal.SIGTERM) if hold and threading.current_thread() is threading.main_thread() else ()
    usual = {number: signal.signal(number, lambda *_: interrupted.set()) for number in signals}
    try:
        yield interrupted
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
    if interrupted.is_set():
        raise KeyboardInterrupt
