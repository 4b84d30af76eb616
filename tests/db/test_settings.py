"""Where the servers are, and which of them may be used."""

import json
import os
import socket

import pytest
from sites import HEADER, LEGACY, TARGET

from fixture import Ac15Error, Endpoint, Migration, Settings
from fixture.cli.main import main

COMMANDS = ("ddl", "map", "verify", "idem", "clean", "count", "map2", "clean2")
NOTES = '[tables.note]\nfrom = "note"\nkey = ["id"]\ncolumns = { id = "id" }\n'


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("AC15_")]:
        if not name.startswith(("AC15_TEST", "AC15_MYSQLD")):
            monkeypatch.delenv(name)
    (tmp_path / "config").mkdir()
    return tmp_path


@pytest.fixture
def attempts(folder, monkeypatch):
    """Notes every look-up of a name and every connection, and lets none happen."""
    noted = []

    def note(*arguments, **_):
        noted.append(arguments[0])
        raise OSError("this test has no network")

    for function in ("create_connection", "getaddrinfo", "gethostbyname", "socket"):
        monkeypatch.setattr(socket, function, note)
    return noted


def write_dsn(folder, dsn):
    (folder / "config/dev.json").write_text(json.dumps({"db": {"dsn": dsn}, "other": 1}))


def test_legacy_follows_the_target_unless_it_has_its_own_variables(folder):
    default = Endpoint("127.0.0.1", 3306, "root", "")
    assert Settings.from_env({}) == Settings(default, default, None, None)
    settings = Settings.from_env(
        {"AC15_DB_PORT": "1", "AC15_DB_USER": "u", "AC15_DB_PASS": "hunter2"}
        | {"AC15_LEGACY_PORT": "2", "AC15_LEGACY_DB": "old", "AC15_TARGET_DB": "new"}
    )
    assert settings == Settings(
        Endpoint("127.0.0.1", 1, "u", "hunter2"),
        Endpoint("127.0.0.1", 2, "u", "hunter2"),
        "new",
        "old",
    )
    assert "hunter2" not in f"{settings!r} {settings.target}"
    for port in ("0", "65536", "http", "-1"):
        with pytest.raises(Ac15Error, match="AC15_DB_PORT must be a whole number"):
            Settings.from_env({"AC15_DB_PORT": port})


@pytest.mark.parametrize(
    ("dsn", "endpoint"),
    [
        ("app:pw@tcp(localhost:3307)/db?parseTime=true", ("localhost", 3307, "app", "pw")),
        ("app:p@ss:w/o(r)d?@tcp(127.0.0.1:1)/db", ("127.0.0.1", 1, "app", "p@ss:w/o(r)d?")),
        ("app:密码%40@tcp([::1]:2)/db?loc=Asia%2FShanghai", ("::1", 2, "app", "密码%40")),
        ("app@tcp(localhost)/", ("localhost", 3306, "app", "")),
        ("app:pw@/db", ("127.0.0.1", 3306, "app", "pw")),
    ],
)
def test_dev_json_holds_a_go_dsn_whose_database_is_not_used(folder, dsn, endpoint):
    write_dsn(folder, dsn)
    assert Settings.from_env({}) == Settings(Endpoint(*endpoint), Endpoint(*endpoint))


def test_variables_win_over_dev_json_and_a_password_makes_it_ignored(folder):
    write_dsn(folder, "app:pw@tcp(localhost:3307)/db")
    assert Settings.from_env({"AC15_DB_PORT": "9"}).target == Endpoint("localhost", 9, "app", "pw")
    assert Settings.from_env({"AC15_DB_PASS": ""}).target == Endpoint()


def test_a_broken_dev_json_is_named_and_never_quoted(folder, attempts, capsys):
    for text in (
        '{"db": {"dsn": "app:hunter2@tcp(localhost:1)/db"',
        '{"db": {"dsn": "mysql://app:hunter2@localhost:1/db"}}',
        '{"db": {"dsn": "app:hunter2@tcp(localhost:99999)/db"}}',
        '{"db": {"dsn": ["hunter2"]}}',
        '{"db": "hunter2"}',
        "",
    ):
        (folder / "config/dev.json").write_text(text)
        assert main(["map", "--json"]) == 2
        out, err = capsys.readouterr()
        assert err.startswith("config/dev.json must be JSON whose db.dsn reads"), text
        assert "hunter2" not in out + err
    assert attempts == []


def test_dev_json_and_the_database_variables_reach_a_real_server(blank, monkeypatch):
    endpoint = blank.server.endpoint
    for name in blank.server.env():
        monkeypatch.delenv(name)
    (blank.folder / "config").mkdir()
    write_dsn(
        blank.folder,
        f"{endpoint.user}:{endpoint.password}@tcp({endpoint.host}:{endpoint.port})/unused",
    )
    assert Settings.from_env().target == endpoint
    blank.legacy("CREATE TABLE note (id int PRIMARY KEY); INSERT INTO note VALUES (1)")
    blank.target("CREATE TABLE note (id int PRIMARY KEY)")
    blank.use_mapping(
        f'format = 1\n[databases]\nlegacy = "a"\ntarget = "b"\nwritable = ["{TARGET}"]\n{NOTES}'
    )
    blank.setenv(AC15_LEGACY_DB=LEGACY, AC15_TARGET_DB=TARGET)
    blank.passes("map")
    assert blank.target("SELECT * FROM note") == [("1",)]


@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [
        ("AC15_DB_HOST", "db.invalid", "The host 'db.invalid' is not this machine."),
        ("AC15_LEGACY_HOST", "db.invalid", "list it under `hosts` in the built-in mapping"),
        ("AC15_DB_HOST", "127.0.0.1.invalid", "is not this machine"),
        ("AC15_DB_HOST", "localhost.invalid", "is not this machine"),
        ("AC15_DB_HOST", "192.0.2.1", "is not this machine"),
        ("AC15_TARGET_DB", "production", "The database 'production' may not be written."),
        ("AC15_TARGET_DB", TARGET.upper(), "list it under `writable`"),
        ("AC15_TARGET_DB", LEGACY, "may not be written"),
        ("AC15_LEGACY_DB", TARGET, "Legacy and target are the same database"),
    ],
)
def test_a_guard_refuses_before_any_connection(
    attempts, monkeypatch, capsys, variable, value, message
):
    monkeypatch.setenv(variable, value)
    for command in COMMANDS:
        assert main([command]) == 2
        out, err = capsys.readouterr()
        assert (out, err.count("\n")) == ("", 1)
        assert message in err
    assert attempts == []


def test_a_host_from_dev_json_is_guarded_until_the_mapping_lists_it(folder, attempts):
    write_dsn(folder, "app:pw@tcp(db.invalid:1)/db")
    with pytest.raises(Ac15Error, match="is not this machine"):
        Migration().count()
    assert attempts == []
    (folder / "listed.toml").write_text(f'{HEADER}hosts = ["db.invalid"]\n{NOTES}')
    with pytest.raises(Ac15Error, match="this test has no network"):
        Migration("listed.toml").count()
    assert attempts == [("db.invalid", 1)]


def test_legacy_is_not_the_target_under_another_host_name(blank):
    blank.target("CREATE TABLE note (id int PRIMARY KEY); INSERT INTO note VALUES (1)")
    blank.use_mapping(NOTES)
    blank.setenv(AC15_LEGACY_HOST="localhost", AC15_LEGACY_DB=TARGET)
    for command in ("map", "verify"):
        assert "are the same database" in blank.refuses(2, command).err


@pytest.mark.parametrize(
    ("dsn", "tls"),
    [
        ("app:pw@/db?tls=true", "verified"),
        ("app:pw@/?a=b&tls=TRUE&c=d", "verified"),
        ("app:pw@/db?tls=false&tls=1", "verified"),
        ("app:pw@/db?tls=skip-verify", "required"),
        ("app:pw@/db?tls=false", "preferred"),
        ("app:p/w?tls=true@/db", None),
    ],
)
def test_a_dsn_sets_tls_for_both_servers(folder, dsn, tls):
    write_dsn(folder, dsn)
    settings = Settings.from_env({"AC15_LEGACY_PORT": "2"})
    assert (settings.target.tls, settings.legacy.tls) == (tls, tls)


def test_a_custom_tls_config_is_refused_before_any_connection(folder, attempts, capsys):
    write_dsn(folder, "app:hunter2@/db?tls=hunter2")
    assert main(["map"]) == 2
    err = capsys.readouterr().err
    assert err.startswith("config/dev.json: `tls` in db.dsn names a custom config")
    assert ("hunter2" in err, attempts) == (False, [])


def test_a_missing_database_gets_the_advice_for_its_side(blank):
    blank.setenv(AC15_LEGACY_DB="nowhere")
    assert blank.refuses(2, "map").err.endswith(
        "Unknown database 'nowhere' (1049). Check the legacy name: "
        "`legacy` in the mapping, AC15_LEGACY_DB, or init's --legacy.\n"
    )
    blank.setenv(AC15_LEGACY_DB=LEGACY)
    blank.target(f"DROP DATABASE {TARGET}")
    assert blank.run("map").err.endswith("`ac15 ddl` creates the target database.\n")
