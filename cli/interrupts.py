"""What stops a command from outside: a signal, or a reader that closes its pipe."""

import os
import select
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

_STDOUT, _STDERR = 1, 2
_received: list[int] = []


def _interrupt(number: int, _: object) -> None:
    _received.append(number)
    raise KeyboardInterrupt


def _release_sigterm() -> None:
    """A pool ends its forked workers with SIGTERM, and waits for them."""
    if signal.getsignal(signal.SIGTERM) is _interrupt:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


os.register_at_fork(after_in_child=_release_sigterm)


@contextmanager
def signals_interrupt() -> Iterator[None]:
    """Ctrl-C and SIGTERM raise KeyboardInterrupt, unless the caller ignores or handles them."""
    usual_handlers = (signal.SIG_DFL, signal.default_int_handler)
    is_main_thread = threading.current_thread() is threading.main_thread()
    with ExitStack() as stack:
        stack.callback(_received.clear)
        for number in (signal.SIGINT, signal.SIGTERM):
            if is_main_thread and signal.getsignal(number) in usual_handlers:
                stack.callback(signal.signal, number, signal.signal(number, _interrupt))
        yield


def raise_swallowed_interrupt() -> None:
    """The driver swallows a KeyboardInterrupt that comes while it closes a connection."""
    if _received:
        raise KeyboardInterrupt


def discard_closed_output() -> bool:
    """Sends stdout or stderr nowhere if its reader has left. Returns whether one has."""
    poll = select.poll()
    for descriptor in (_STDOUT, _STDERR):
        poll.register(descriptor, select.POLLERR | select.POLLHUP)
    closed = poll.poll(0)
    with open(os.devnull, "wb") as nowhere:
        for descriptor, _ in closed:
            os.dup2(nowhere.fileno(), descriptor)
    return bool(closed)
