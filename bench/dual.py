"""How many steps a second `ac15 dual explore` takes on the example, with SQL on both sides."""

import statistics
import tempfile
import time
import tomllib
from pathlib import Path
from typing import Any

from fixture.dual import DualRun
from fixture.files import toml_pairs

BENCH = Path(__file__).resolve().parent
EXAMPLE = BENCH.parent / "ddl" / "dual"
SEEDS = (1, 2, 3)
STEPS = 2000


def with_procedures() -> dict[str, Any]:
    """The example's file with no scenarios, and a procedure of dual_new.sql for each request."""
    document = tomllib.loads((EXAMPLE / "dual.toml").read_text("utf-8"))
    del document["service"], document["scenarios"]
    document["sample"] = str(EXAMPLE / "sample")
    document["setup"] = str(BENCH / "dual_new.sql")
    document["transactions"] = {"new": "rollback_on_error"}
    document["outcomes"] = {"deadlock": {"new": {"code": 1213}, "retry": True}}
    document["operations"]["statement"]["new"]["returns"] = {"entries": "$[*]"}
    for name, operation in document["operations"].items():
        new = operation["new"]
        del new["http"]
        new["sql"] = f"CALL new_{name}({', '.join(map(str, new.pop('json').values()))})"
        for outcome in operation.get("outcomes", {}).values():
            del outcome["new"]["status"]
    return document


def steps_a_second() -> float:
    """The rate includes the resets between scenarios, but not the start of the servers."""
    document, rates = with_procedures(), []
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "dual.toml")
        file.write_text("\n".join(toml_pairs(document)), "utf-8")
        with DualRun(file) as dual:
            dual.explore(0, steps=1)
            for seed in SEEDS:
                started = time.monotonic()
                report = dual.explore(seed, steps=STEPS)
                rates.append(STEPS / (time.monotonic() - started))
                assert report.passed, report.findings
    return statistics.median(rates)


if __name__ == "__main__":
    print(f"With SQL on both sides, a dual run explores {steps_a_second():.0f} steps a second.")
