"""What stops a command from outside: a signal, or a reader that closes its pipe."""

import os
import select
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

_STDOUT, _STDERR = 1, 2
_received_signals: list[int] = []


def _interrupt(number: int, _: object) -> None:
    _received_signals.append(number)
    raise KeyboardInterrupt


def _restore_default_sigterm() -> None:
    """Lets SIGTERM kill a forked worker: a pool sends it that signal, and waits for it to end."""
    if signal.getsignal(signal.SIGTERM) is _interrupt:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


os.register_at_fork(after_in_child=_restore_default_sigterm)


@contextmanager
def signals_as_interrupts() -> Iterator[None]:
    """Ctrl-C and SIGTERM raise KeyboardInterrupt, unless the caller ignores or handles them."""
    default_handlers = (signal.SIG_DFL, signal.default_int_handler)
    is_main_thread = threading.current_thread() is threading.main_thread()
    with ExitStack() as stack:
        stack.callback(_received_signals.clear)
        for number in (signal.SIGINT, signal.SIGTERM):
            if is_main_thread and signal.getsignal(number) in default_handlers:
                previous = signal.signal(number, _interrupt)
                stack.callback(signal.signal, number, previous)
        yield


def raise_swallowed_interrupt() -> None:
    """Raises KeyboardInterrupt again, if a signal has come and the command is still running.

    The driver swallows a KeyboardInterrupt that comes while it closes a connection.
    """
    if _received_signals:
        raise KeyboardInterrupt


def discard_closed_output() -> bool:
    """Points stdout or stderr at /dev/null if its pipe is closed. Returns whether either was."""
    poll = select.poll()
    for descriptor in (_STDOUT, _STDERR):
        poll.register(descriptor, select.POLLERR | select.POLLHUP)
    closed = poll.poll(0)
    with open(os.devnull, "wb") as nowhere:
        for descriptor, _ in closed:
            os.dup2(nowhere.fileno(), descriptor)
    return bool(closed)
