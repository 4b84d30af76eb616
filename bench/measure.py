"""Times one piece of work, and prints tables of the results."""

import os
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from fixture.sandbox.mysql import MySQLServer
from fixture.sandbox.postgres import PostgresServer

AC15 = str(Path(sys.executable).with_name("ac15"))

# A disk as a real server has it, and the tables in memory.
SERVER_OPTIONS = (
    "--innodb-buffer-pool-size=4G",
    "--innodb-redo-log-capacity=2G",
    "--innodb-flush-log-at-trx-commit=1",
    "--innodb-flush-method=fsync",
)

LOGGING = (*SERVER_OPTIONS, "--log-bin=binlog")

# A process inherits its parent's peak memory, so a small one stands in between.
_WITH_PEAK = """import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print("peak", usage.ru_maxrss)
sys.exit(os.waitstatus_to_exitcode(status))"""


class Seconds(NamedTuple):
    wall: float
    cpu: float


class Results:
    """CPU seconds are those of this process, of the commands that it runs, and of `servers`.

    The first tool of each work is its baseline, and a tool's nth run is compared with the
    baseline's nth. So run them in turns.
    """

    def __init__(self, *servers: MySQLServer | PostgresServer) -> None:
        self._servers = servers
        self._runs: dict[str, dict[str, list[Seconds]]] = defaultdict(lambda: defaultdict(list))
        self._megabytes: dict[tuple[str, str], int] = {}

    def call(self, work: str, tool: str, function: Callable[[], object]) -> None:
        with self.timing(work, tool):
            function()

    def command(
        self, work: str, tool: str, command: Sequence[str], env: Mapping[str, str], status: int = 0
    ) -> str:
        """Start-up is included. The memory is that of its largest process."""
        with self.timing(work, tool):
            finished = subprocess.run(
                [sys.executable, "-S", "-c", _WITH_PEAK, *command],
                env={**os.environ, **env},
                stdout=subprocess.PIPE,
                text=True,
            )
        printed, _, kilobytes = finished.stdout.rpartition("peak ")
        if finished.returncode != status:
            sys.exit(f"{tool} did not end as it should in {work!r}:\n{printed}")
        megabytes = max(self._megabytes.get((work, tool), 0), int(kilobytes) // 1024)
        self._megabytes[work, tool] = megabytes
        print(f"    {int(kilobytes) // 1024} MB", file=sys.stderr)
        return printed

    @contextmanager
    def timing(self, work: str, tool: str) -> Iterator[None]:
        """A child process counts only if it is waited for within the block."""
        wall, cpu = time.monotonic(), self._cpu_seconds()
        yield
        took = Seconds(time.monotonic() - wall, self._cpu_seconds() - cpu)
        self._runs[work][tool].append(took)
        print(f"{work}, {tool}: {took.wall:.1f} s, {took.cpu:.1f} s of CPU", file=sys.stderr)

    def as_baseline(self, work: str, of_work: str, of_tool: str) -> None:
        """Takes the last run of another work as this one's baseline."""
        self._runs[work][f"{of_work}, {of_tool}"].append(self._runs[of_work][of_tool][-1])

    def walls(self, work: str) -> list[float]:
        """The median seconds of each tool."""
        return [statistics.median(run.wall for run in runs) for runs in self._runs[work].values()]

    def await_idle(self) -> None:
        """A server purges deleted rows after the commit, which would count against the next run."""
        before = 0.0
        while (now := self._cpu_seconds()) - before > 0.03:
            before = now
            time.sleep(0.3)

    def _cpu_seconds(self) -> float:
        return sum(os.times()[:4]) + sum(_cpu_seconds_of(server.pid) for server in self._servers)

    def show(self, ratios: bool = True) -> None:
        """Prints the median times, and the median ratio of a run to its baseline's run."""
        ratio = ["Ratio"] if ratios else []
        heads = ["Seconds", *ratio, "CPU seconds", *ratio, "Peak MB"]
        print(f"| Work | Tool | {' | '.join(heads)} |\n|---|---|{'--:|' * len(heads)}")
        for work, tools in self._runs.items():
            baseline = next(iter(tools.values()))
            for tool, runs in tools.items():
                cells = [work, tool]
                for clock in range(len(Seconds._fields)):
                    cells.append(f"{statistics.median(run[clock] for run in runs):.1f}")
                    if ratios:
                        pairs = zip(runs, baseline, strict=True)
                        cells.append(
                            f"{statistics.median(a[clock] / b[clock] for a, b in pairs):.2f}"
                        )
                print(f"| {' | '.join(cells)} | {self._megabytes.get((work, tool), '')} |")


def _cpu_seconds_of(pid: int) -> float:
    """With its children, whether they run or have ended: PostgreSQL has one for each connection."""
    server = psutil.Process(pid)
    seconds = 0.0
    for process in (server, *server.children()):
        with suppress(psutil.NoSuchProcess):
            seconds += sum(process.cpu_times()[:4])
    return seconds
