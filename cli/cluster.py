"""A Dask cluster as an executor that does not wait for ever."""

import threading
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager, suppress
from typing import Any

from fixture.errors import Ac15Error

WAIT_SECONDS = 10


@contextmanager
def dask_cluster(address: str) -> Iterator[tuple[Executor, int]]:
    """Yields the cluster's executor, and the total number of its workers' threads."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise Ac15Error("--scheduler needs the extra `dask`. Install ac15[dask].") from None
    try:
        client: Any = Client(address, timeout=WAIT_SECONDS)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise Ac15Error(f"The Dask scheduler at {address} cannot be used: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=WAIT_SECONDS)
            threading.Thread(
                target=_close_when_no_worker_is_left, args=[client], daemon=True
            ).start()
            yield client.get_executor(pure=False), sum(client.nthreads().values())
        except (TimeoutError, CancelledError, KilledWorker):
            raise Ac15Error(
                f"The Dask cluster at {address} has no working scheduler or worker. "
                "Start them, and run the same command again."
            ) from None


def _close_when_no_worker_is_left(client: Any) -> None:
    """Closing the client cancels its chunks, which would otherwise wait for a worker for ever."""
    with suppress(Exception):  # a timeout, or the command has ended and closed the client
        while True:
            client.wait_for_workers(1, timeout=WAIT_SECONDS)
            time.sleep(1)
    client.close()
