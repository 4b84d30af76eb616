"""Loading a saved sample as users do, and reading its files."""

import json
import tomllib
from contextlib import contextmanager
from pathlib import Path

from sites import Database

from fixture.db.settings import Settings


@contextmanager
def loaded(site, folder="sample"):
    """Loads the folder into a sandbox, points the site at that, and yields its legacy database."""
    site.setenv(XDG_STATE_HOME=site.folder / "state")
    try:
        up = site.passes("sandbox", "up", "--from", folder, "--json").json
        password = Path(up["password_file"]).read_text()
        legacy = Path(up.get("legacy_password_file", up["password_file"])).read_text()
        site.setenv(**up["env"], AC15_DB_PASS=password, AC15_LEGACY_PASS=legacy)
        copy = Database(Settings.from_env().legacy)
        copy(f"USE `{up['env']['AC15_LEGACY_DB']}`")
        with copy.connection:
            yield copy
    finally:
        site.passes("sandbox", "down")


def add_to_mapping(site, text):
    site.use_mapping((site.folder / "mapping.toml").read_text(encoding="utf-8") + text)


def saved_as_suggested(site, *scope):
    """Adds the masks that `save` suggests, and saves. Returns them, and all that was printed."""
    refused = site.run("save", "sample", *scope)
    assert refused.err.startswith("Nothing was saved: these columns"), refused.out + refused.err
    lines = refused.err.split("\n\n")[1]
    add_to_mapping(site, f"\n{lines}")
    saved = site.passes("save", "sample", *scope)
    return tomllib.loads(lines.removeprefix("[save.mask]")), refused.err + saved.out + saved.err


def saved_rows(table, folder="sample"):
    lines = Path(folder, "rows", f"{table}.jsonl").read_text(encoding="utf-8").split("\n")
    return [json.loads(line, parse_float=str) for line in lines[1:-1]]


def files(folder="sample"):
    paths = (path for path in Path(folder).rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}
