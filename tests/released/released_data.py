"""The files that the releases read and wrote."""

from pathlib import Path

DATA = Path(__file__).with_name("data")
INPUTS = DATA / "inputs"
FIRST, SECOND = "ceecebf", "92a42d1"
RELEASES = (FIRST, SECOND)


def path(name, release=None):
    """The file of that name that the release wrote, or else the input of that name."""
    return DATA / release / name if release and (DATA / release / name).exists() else INPUTS / name


def read(name, release=None):
    return path(name, release).read_text(encoding="utf-8")


def restore(site, name, release):
    """Loads both databases of a mapping, as the release left them."""
    site.legacy(read(f"{name}_legacy.sql", release))
    site.target(read(f"{name}_target.sql", release))
    site.setenv(AC15_MAPPING=path(f"{name}.toml", release))
    return site


def unmapped_club(site):
    site.legacy(read("club_legacy.sql"))
    site.target(read("club_tables.sql") + read("club_before.sql"))
    site.setenv(AC15_MAPPING=INPUTS / "club.toml")
    return site


def users_rows(site):
    return {name: rows for name, rows in site.target.contents().items() if name[:5] != "ac15_"}


def counts(site, fields, *command):
    """Runs the command, and returns those fields of each table where any is not zero."""
    tables = site.passes(*command, "--json").tables(*fields)
    return {table: values for table, values in tables.items() if any(values)}


def written(site, *command):
    return counts(site, ("inserted", "updated", "pruned"), *command)


def undone(site, *command):
    return counts(site, ("deleted", "restored"), *command)


def execute(engine, script):
    """Commits each statement, and returns the rows of the last."""
    with engine.begin() as connection:
        for sql in script.strip().split(";\n"):
            result = connection.exec_driver_sql(sql)
        return [tuple(row) for row in result] if result.returns_rows else None
