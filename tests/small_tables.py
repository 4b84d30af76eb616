"""Small tables with their mapping, made in one line, and the usual checks on them."""

import json
import re

import pytest

SCOPES = pytest.mark.parametrize("scope", [(), ("--all",)], ids=["sample", "all"])


def section(site, legacy, target=None, rows=None, *, name="t", key=("id",), more="", **rules):
    """Creates the table on both sides, and returns its section of a mapping.

    Each column is copied, unless `rules` gives it a rule, or None to leave it out.
    """
    site.legacy(f"DROP TABLE IF EXISTS {name}; CREATE TABLE {name} ({legacy})")
    site.target(f"DROP TABLE IF EXISTS {name}; CREATE TABLE {name} ({target or legacy})")
    if rows:
        site.legacy(f"INSERT INTO {name} VALUES {rows}")
    copies = dict.fromkeys(site.target.column_names(name), "")
    columns = "".join(
        f'{column} = {{ from = "{column}", {rule} }}\n' if rule else f'{column} = "{column}"\n'
        for column, rule in (copies | rules).items()
        if rule is not None
    )
    head = f'[tables.{name}]\nfrom = "{name}"\nkey = {json.dumps(key)}\n{more}\n'
    return f"{head}[tables.{name}.columns]\n{columns}"


def one_table(site, *arguments, **options):
    site.target("DROP TABLE IF EXISTS ac15_journal, ac15_scopes")
    site.use_mapping(section(site, *arguments, **options))


def fails(site, *arguments):
    """The (column, kind, rows) of each finding of a command that must exit 1."""
    outcome = site.run(*arguments, "--json")
    assert outcome.code == 1, outcome.out + outcome.err
    return sorted((finding[1:] for finding in outcome.findings), key=repr)


def cannot_run(site, *arguments):
    outcome = site.run(*arguments)
    assert (outcome.code, outcome.out) == (2, ""), outcome.out + outcome.err
    assert "Traceback" not in outcome.err
    return outcome.err


def migrates(site, *scope):
    site.passes("map", *scope)
    return site.passes("verify", "--json", *scope).json


def small_chunks(monkeypatch, rows=2):
    monkeypatch.setattr("fixture.load.schedule.CHUNK_ROWS", rows)
    monkeypatch.setattr("fixture.verify.slices.SLICE_ROWS", rows)
    monkeypatch.setattr("fixture.db.session.BLOCK_ROWS", rows)


def warned(site, *arguments):
    """The (table, kind) of each warning of a command that must pass."""
    return [(w["table"], w["kind"]) for w in site.passes(*arguments, "--json").json["warnings"]]


def edit_mapping(site, old, new):
    text = (site.folder / "mapping.toml").read_text(encoding="utf-8")
    assert old in text
    site.use_mapping(text.replace(old, new))


def without_questions(mapping):
    """Answers yes to every question that `init` has asked in a section."""
    return re.sub(r"(?ms)^questions = \[.*?^\]\n", "", mapping)
