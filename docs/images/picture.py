"""Renews verify-report.png: the top of the ledger example's page to sign. Needs `chromium`."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from fixture.sandbox.mysql import mysql_server

IMAGES = Path(__file__).resolve().parent
LEDGER = IMAGES.parents[1] / "examples" / "ledger"
AC15 = Path(sys.executable).with_name("ac15")
# The window ends above the servers' addresses. The browser needs no network.
CHROMIUM = """chromium --headless --window-size=780,394 --hide-scrollbars --disable-lcd-text
    --disable-gpu --no-first-run --disable-background-networking --disable-component-update
    --disable-sync --user-data-dir=profile --screenshot=page.png"""
NO_LOOKUPS = "--host-resolver-rules=MAP * ~NOTFOUND"

with tempfile.TemporaryDirectory() as folder, mysql_server("8.4") as server:
    page = Path(folder, "page.html")
    env = {name: value for name, value in os.environ.items() if not name.startswith("AC15_")}
    env |= server.env() | {"AC15_MAPPING": "mapping.toml"}
    for command in (
        [sys.executable, "generate.py"],
        [AC15, "ddl"],
        [AC15, "map", "--all"],
        [AC15, "verify", "--all", "--html", page],
    ):
        subprocess.run(command, cwd=LEDGER, env=env, check=True, stdout=subprocess.DEVNULL)

    user = "nobody" if os.geteuid() == 0 else None  # Chromium's sandbox does not work for root.
    if user:
        shutil.chown(folder, user)
        shutil.chown(page, user)
    browser_env = {"PATH": os.environ["PATH"], "HOME": folder}
    command = [*CHROMIUM.split(), NO_LOOKUPS, page.as_uri()]
    subprocess.run(command, cwd=folder, env=browser_env, user=user, check=True, timeout=120)
    shutil.copyfile(Path(folder, "page.png"), IMAGES / "verify-report.png")
