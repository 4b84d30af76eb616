"""Times one piece of work, and prints tables of the results."""

import os
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

AC15 = str(Path(sys.executable).with_name("ac15"))

# A disk as a real server has it, and the tables in memory.
SERVER_OPTIONS = (
    "--innodb-buffer-pool-size=4G",
    "--innodb-redo-log-capacity=2G",
    "--innodb-flush-log-at-trx-commit=1",
    "--innodb-flush-method=fsync",
)

# A process inherits its parent's peak memory, so a small one stands in between.
_WITH_PEAK = """import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print("peak", usage.ru_maxrss)
sys.exit(os.waitstatus_to_exitcode(status))"""


class Results:
    def __init__(self) -> None:
        self._seconds: dict[tuple[str, str], list[float]] = defaultdict(list)
        self._megabytes: dict[tuple[str, str], int] = {}

    def call(self, work: str, tool: str, function: Callable[[], object]) -> None:
        started = time.monotonic()
        function()
        self._note(work, tool, started)

    def command(
        self, work: str, tool: str, command: Sequence[str], env: Mapping[str, str], status: int = 0
    ) -> str:
        """Start-up is included. The memory is that of its largest process."""
        started = time.monotonic()
        finished = subprocess.run(
            [sys.executable, "-S", "-c", _WITH_PEAK, *command],
            env={**os.environ, **env},
            stdout=subprocess.PIPE,
            text=True,
        )
        self._note(work, tool, started)
        printed, _, kilobytes = finished.stdout.rpartition("peak ")
        if finished.returncode != status:
            sys.exit(f"{tool} did not end as it should in {work!r}:\n{printed}")
        megabytes = max(self._megabytes.get((work, tool), 0), int(kilobytes) // 1024)
        self._megabytes[work, tool] = megabytes
        print(f"    {int(kilobytes) // 1024} MB", file=sys.stderr)
        return printed

    def _note(self, work: str, tool: str, started: float) -> None:
        self._seconds[work, tool].append(time.monotonic() - started)
        print(f"{work}, {tool}: {self._seconds[work, tool][-1]:.1f} s", file=sys.stderr)

    def show(self, ratios: bool = True) -> None:
        """The first tool of each work is its baseline."""
        print("| Work | Tool | Seconds |" + " Ratio |" * ratios + " Peak MB |")
        print("|---|---|--:|" + "--:|" * ratios + "--:|")
        baselines: dict[str, float] = {}
        works = list(dict.fromkeys(work for work, _ in self._seconds))
        for work, tool in sorted(self._seconds, key=lambda each: works.index(each[0])):
            seconds = statistics.median(self._seconds[work, tool])
            ratio = f" {seconds / baselines.setdefault(work, seconds):.2f} |" * ratios
            megabytes = self._megabytes.get((work, tool), "")
            print(f"| {work} | {tool} | {seconds:.1f} |{ratio} {megabytes} |")
