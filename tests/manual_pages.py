"""Runs the manual's examples, and compares their output with what the page shows."""

import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parent.parent


def blocks(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def run_as_shown(site, block):
    """Runs each `$ ac15 …` line of a console block, and checks the lines shown beneath it."""
    transcripts = re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]
    assert transcripts
    for transcript in transcripts:
        command, _, shown = transcript.partition("\n")
        program, *arguments = shlex.split(command, comments=True)
        assert program == "ac15"
        outcome = site.run(*arguments)
        assert_shows(shown, outcome.out + outcome.err)
        assert shown.strip() or outcome.code == 0, outcome.out + outcome.err


def assert_shows(shown, output):
    """The output has the shown lines, in their order. In a line, … stands for any text."""
    remaining = iter(output.splitlines())
    for line in shown.splitlines():
        if line.strip() not in ("", "…"):
            pattern = ".*".join(map(re.escape, line.rstrip().split("…")))
            is_printed = any(re.fullmatch(pattern, printed.rstrip()) for printed in remaining)
            assert is_printed, f"The page shows:\n{line}\nThe output is:\n{output}"
