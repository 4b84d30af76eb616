"""Every command, run with --json: its status, fields, findings and cases."""

import json
import re
import shutil
from contextlib import closing
from itertools import islice

from pytest import MonkeyPatch
from released_data import DATA, FIRST, INPUTS, SECOND, read, restore, unmapped_club
from saving import files

from fixture import Migration
from fixture.sandbox.sample import fill_legacy

SMALL = """
[tables.t]
from = "t"
key = ["id"]
columns = { id = "id", cost = { rule = "money", from = "cost" } }

[[checks]]
name = "no cost is 13"
on = "target"
tables = ["t"]
sql = "SELECT id FROM t WHERE cost = 13"
"""
SAMPLE = DATA / SECOND / "sample"
MEMBERS = ("--param", "member=1", "--param", "member=2")
MASK_KEY = "no secret: the rows are made up"
UNLISTED_CODE = "UPDATE payment SET kind = 9 WHERE id = 3"
# Of `follow --final`, only what docs/cut-over.md shows.
FINAL_FIELDS = (
    "stood_still",
    "last_round",
    "tables",
    "checks",
    "rests_on",
    "cannot_see",
    "not_covered",
    "reconciliation",
)
FINAL_TABLE_FIELDS = ("rows", "target_rows", "money", "whole_pass_at")


def fields(path, value):
    """Yields the path and type of each JSON field. For a null it yields only the path."""
    if value is not None:
        yield f"{path}: {type(value).__name__}", {}
    if isinstance(value, list):
        for item in value:
            yield from fields(f"{path}[]", item)
    if isinstance(value, dict):
        for key, member in value.items():
            if member is None:  # the report classes say which fields may be null
                yield f"{path}.{key}", {}
            else:
                yield from fields(f"{path}.{key}", member)


class Runs(dict):
    def __init__(self, site):
        self.site = site

    def record(self, command, when, *arguments):
        outcome = self.site.run(*command.split(), *arguments, "--json")
        document = outcome.json
        self[f"{command}, {when}"] = {"status": outcome.code, "passed": document.get("passed")}
        self.update(fields(f"{command} --json ", document))
        for level in ("findings", "warnings"):
            self.update(
                (f"{command}, {when} > {level} > {f['kind']}", {}) for f in document.get(level, ())
            )
        return document

    def record_cases(self, table):
        for column in self.record("explain", table, table)["columns"]:
            for case in column["cases"]:
                self[f"case {case['case']}"] = {"severity": case["severity"]}


def shop(site):
    runs = Runs(restore(site, "shop", FIRST))
    for command in ("check", "plan", "count", "verify", "map", "idem", "clean"):
        runs.record(command, "as released")
    for command in ("count2", "verify2", "map2", "idem2", "clean2"):
        runs[f"{command} > scope"] = {"is": runs.record(command, "as released")["scope"]}
    site.target("UPDATE id_map SET new_id = '01KDVDNA000000000000000000' WHERE old_id = '9'")
    runs.record("verify", "an id that the mint does not give")
    runs.record("plan", "covering", "--cover")
    for table in ("currency", "account", "posting", "rate", "fees"):
        runs.record_cases(table)
    runs.record("explain", "no such table", "nothing")
    runs.record("map", "no such flag", "--nothing")
    runs.record("verify", "no such owner", "--param", "owner=404")
    return runs


def faults(site):
    runs = Runs(site)
    site.use_mapping(SMALL)
    site.legacy("CREATE TABLE t (id INT PRIMARY KEY, cost DECIMAL(9,3))")
    site.legacy("INSERT INTO t VALUES (1, 1.005), (2, -2)")
    runs.record("check", "no target table")
    script = site.folder / "elsewhere.sql"
    script.write_text("SET @a = 1; CREATE TABLE t (id SERIAL, cost DECIMAL(5,2))")
    site.setenv(AC15_CORE_DDL=script)
    runs.record("ddl", "AC15_CORE_DDL names the script")
    runs.record("ddl", "again")
    runs.record(
        "init", "from schemas", "a.toml", "--legacy", site.legacy.name, "--target", site.target.name
    )
    runs.record("init", "built in", "b.toml", "--builtin")
    runs.record("mutate", "sound")
    runs.record("map", "another count", "--expect", "t=9")
    site.target("INSERT INTO t VALUES (1, 13), (3, 0)")
    runs.record("verify", "wrong rows")
    runs.record("map", "their row")
    runs.record("map", "overwriting", "--overwrite")
    site.target("UPDATE t SET cost = 7 WHERE id = 2")
    for command in ("map", "idem", "clean"):
        runs.record(command, "an edited row")
    site.target("UPDATE t SET cost = -2 WHERE id = 2")
    site.target("CREATE TABLE child (id BIGINT UNSIGNED, FOREIGN KEY (id) REFERENCES t (id))")
    site.target("INSERT INTO child VALUES (2)")
    runs.record("clean", "a row in use")
    site.legacy("INSERT INTO t VALUES (50, 50)")
    runs.record("verify", "a higher id in legacy")
    site.target(
        "CREATE TRIGGER picky BEFORE INSERT ON t FOR EACH ROW "
        "IF NEW.cost >= 50 THEN SIGNAL SQLSTATE '45000'; END IF"
    )
    runs.record("map", "a constraint")
    site.legacy("UPDATE t SET cost = 99999")
    for command in ("plan", "map", "mutate"):
        runs.record(command, "too large")
    site.use_mapping('[tables.u]\nfrom = "u"\nkey = ["name"]\ncolumns = { name = "name" }')
    site.legacy("CREATE TABLE u (name VARCHAR(9) CHARSET gbk); INSERT INTO u VALUES ('a'), ('a')")
    site.target("CREATE TABLE u (name CHAR(9) CHARSET latin1 PRIMARY KEY)")
    runs.record_cases("u")
    runs.record("map", "one key twice")
    return runs


def backfills(site):
    runs, file = Runs(site), INPUTS / "backfill.toml"
    url = site.server.url(site.target.name)
    site.setenv(AC15_BACKFILL_URL=url.render_as_string(hide_password=False))
    site.target(read("backfill_before.sql"))
    runs.record("backfill plan", "AC15_BACKFILL_URL names the database", file)
    runs.record("backfill apply", "rehearsed", file, "--rehearse")
    runs.record("backfill apply", "as expected", file)
    site.target("UPDATE invoice SET note = 'edited', cents = 1 WHERE id = -1")
    runs.record("backfill undo", "an edited row", file)
    runs.record("backfill undo", "forced", file, "--force")
    site.target("DELETE FROM invoice WHERE id = -1")
    runs.record("backfill plan", "another count", file)
    runs.record("backfill apply", "another count", file)
    runs.record("backfill undo", "no such file", "nothing.toml")
    return runs


def sandboxes(site):
    runs, state = Runs(site), site.folder / "state"
    site.setenv(XDG_STATE_HOME=state)
    # The size of the generated ledger changes no field, and takes most of the time.
    with MonkeyPatch.context() as patch:
        patch.setattr(fill_legacy, "__defaults__", ("finance_bk", 52))
        runs.record("demo", "whole")
        path = runs.record("sandbox up", "in XDG_STATE_HOME")["password_file"]
    assert path.startswith(str(state))  # or `down` would stop the developer's own sandbox
    runs.record("sandbox down", "running")
    site.setenv(AC15_MYSQLD=site.folder / "no-mysqld")
    error = runs.record("demo", "AC15_MYSQLD names no program")["error"]
    runs["AC15_MYSQLD"] = {"is read": "no-mysqld" in error}
    return runs


NOW_LISTED = ("payment.kind", "payment.paid", "setting.amount")


def saves(site):
    runs, state = Runs(unmapped_club(site)), site.folder / "state"
    site.setenv(AC15_MASK_KEY=MASK_KEY, XDG_STATE_HOME=state)
    # The changelog's upgrade step: the release kept these columns without their being listed.
    site.use_mapping(read("club.toml") + "".join(f'"{c}" = "keep"\n' for c in NOW_LISTED))
    runs.record("save", "masked", "sample", *MEMBERS)
    runs["AC15_MASK_KEY"] = {"gives the same rows": files("sample/rows") == files(SAMPLE / "rows")}
    site.use_mapping(read("club.toml").partition("[save.mask]")[0])
    runs.record("save", "a text that is not listed", "other")
    runs.record("save", "unmasked", "other", "--unmasked")
    runs.record("sandbox up", "from no sample", "--from", "nothing")
    path = runs.record("sandbox up", "from a sample", "--from", SAMPLE)["password_file"]
    assert path.startswith(str(state))  # or `down` would stop the developer's own sandbox
    site.passes("sandbox", "down")
    return runs


def duals(site):
    runs, file = Runs(site), INPUTS / "dual.toml"
    runs.record("dual check", "sound", file)
    runs.record("dual check", "no such file", "nothing.toml")
    runs.record("dual run", "agreeing", file)
    runs.record("dual run", "no such scenario", file, "--scenario", "nothing")
    runs.record(
        "dual explore", "too few steps for every operation", file, "--seed", 1, "--steps", 1
    )
    # What the lists hold depends on the step that the seed gives.
    for name in [key for key in runs if re.match(r"dual explore --json \.\w+[.[]", key)]:
        del runs[name]
    file = shutil.copytree(DATA, site.folder / "data") / "inputs/dual.toml"
    file.write_text(read("dual.toml").replace("balance = 0.01", "balance = 0.02"), encoding="utf-8")
    runs.record("dual run", "a cent too many", file, "--scenario", "known differences")
    return runs


def rounds(site, number):
    """The status and the lines of `follow --json`, with Ctrl-C after that many rounds."""
    follow = Migration.follow

    def interrupted(*arguments, **options):
        with closing(follow(*arguments, **options)) as endless:
            yield from islice(endless, number)
        raise KeyboardInterrupt

    with MonkeyPatch.context() as patch:
        patch.setattr(Migration, "follow", interrupted)
        outcome = site.run("follow", "--json")
    lines = [json.loads(line) for line in outcome.out.splitlines()]
    assert len(lines) > number, outcome.out + outcome.err
    return outcome.code, lines[:number]


def follows(site):
    runs = Runs(unmapped_club(site))
    site.target("DELETE FROM entry; DELETE FROM wallet")
    site.legacy(UNLISTED_CODE)
    status, lines = rounds(site, 2)
    runs["follow, stopped"] = {"status": status}
    for number, line in enumerate(lines, 1):
        facts = ("passed", "inserted", "updated", "pruned", "waiting")
        runs[f"follow, round {number}"] = {fact: line[fact] for fact in facts}
        runs.update(fields("follow --json ", line))
    runs.record("follow", "a page without --final", "--html", "page.html")

    def final(when):
        outcome = site.run("follow", "--final", "--json")
        document = outcome.json
        runs[f"follow --final, {when}"] = {"status": outcome.code, "passed": document["passed"]}
        shown = [(key, document[key]) for key in FINAL_FIELDS if key in document]
        for table in document.get("tables", ()):
            shown += ((f"tables[].{key}", table[key]) for key in FINAL_TABLE_FIELDS if key in table)
        runs.update(
            (f"follow --final --json .{key}: {type(value).__name__}", {}) for key, value in shown
        )

    final("a row waits")
    site.legacy("UPDATE payment SET kind = 1 WHERE id = 3")
    final("in step")
    return runs


# The name of the fixture that gives each scene its site.
SCENES = {
    **dict.fromkeys((shop, faults, backfills, sandboxes, saves, duals), "blank"),
    follows: "logged",
}
