"""The files that the first release read and wrote."""

from pathlib import Path

DATA = Path(__file__).with_name("data")


def read(name):
    return (DATA / name).read_text(encoding="utf-8")


def restore(site, name):
    """Both databases of `ac15` or `shop`, as the release left them."""
    site.legacy(read(f"{name}_legacy.sql"))
    site.target(read(f"{name}_target.sql"))
    site.setenv(AC15_MAPPING=DATA / f"{name}.toml")
    return site


def execute(engine, script):
    """Commits each statement, and returns the rows of the last."""
    with engine.begin() as connection:
        for sql in script.strip().split(";\n"):
            result = connection.exec_driver_sql(sql)
        return [tuple(row) for row in result] if result.returns_rows else None
