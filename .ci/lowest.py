"""Prints pip constraints that pin each of a user's dependencies to its lowest allowed version."""

import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
extras = (listed for extra, listed in project["optional-dependencies"].items() if extra != "dev")
for listed in (project["dependencies"], *extras):
    for requirement in listed:
        package, _, versions = requirement.partition(">=")
        if not versions:
            raise SystemExit(f"pyproject.toml: give {requirement} a lowest version, with >=.")
        print(f"{package.partition('[')[0]}=={versions.partition(',')[0]}")
