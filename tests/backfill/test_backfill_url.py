"""What AC15_BACKFILL_URL may name. The drivers are replaced, so nothing is connected to."""

import psycopg
import pymysql
import pytest

from fixture.cli.main import main

FILE = 'format = 1\nname = "n"\ntable = "t"\nwhere = "a"\nexpect = 1\n{}\n[set]\na = "1"\n'
POSTGRES, MYSQL = "postgresql+psycopg://u:s3cret@", "mysql+pymysql://u:s3cret@"


@pytest.fixture
def attempt(monkeypatch, capsys, tmp_path):
    """Gives the message, and whether a driver was asked to connect."""

    def run(url, hosts="", **variables):
        calls = []
        with monkeypatch.context() as patch:
            for driver in (psycopg, pymysql):

                def connect(*_, driver=driver, **options):
                    calls.append(options)
                    raise driver.OperationalError("stopped by the test")

                patch.setattr(driver, "connect", connect)
            for name in ("PGHOST", "PGHOSTADDR", "PGSERVICE"):
                patch.delenv(name, raising=False)
            for name, value in {"AC15_BACKFILL_URL": url, **variables}.items():
                patch.setenv(name, value)
            patch.chdir(tmp_path)
            (tmp_path / "b.toml").write_text(FILE.format(hosts))
            assert main(["backfill", "apply", "b.toml", "--json"]) == 2
        text = "".join(capsys.readouterr())
        assert "s3cret" not in text and "Traceback" not in text
        return text, bool(calls)

    return run


@pytest.mark.parametrize(
    ("url", "variables"),
    [
        (f"{MYSQL}db.invalid/d", {}),
        (f"{MYSQL}localhost/d?host=db.invalid", {}),
        (f"{POSTGRES}db.invalid/d", {}),
        (f"{POSTGRES}localhost/d?host=db.invalid", {}),
        (f"{POSTGRES}localhost/d?hostaddr=db.invalid", {}),
        (f"{POSTGRES}/d?host=localhost,db.invalid", {}),
        (f"{POSTGRES}/d?host=localhost:1&host=db.invalid:2", {}),
        (f"{POSTGRES}/d", {"PGHOST": "db.invalid"}),
        (f"{POSTGRES}localhost/d", {"PGHOSTADDR": "db.invalid"}),
    ],
)
def test_another_host_is_not_connected_to_unless_the_file_lists_it(attempt, url, variables):
    text, connected = attempt(url, **variables)
    assert "'db.invalid' is not this machine" in text and not connected
    assert attempt(url, 'hosts = ["db.invalid"]', **variables)[1]


def test_settings_that_could_name_any_host_are_refused(attempt):
    for text, connected in (
        attempt(f"{POSTGRES}localhost/d?service=live"),
        attempt(f"{POSTGRES}localhost/d", PGSERVICE="live"),
        attempt(f"{POSTGRES}/d?conninfo=host%3Ddb.invalid"),
        attempt(f"{MYSQL}/d?read_default_file=my.cnf"),
    ):
        assert "could lead to any host" in text and not connected


def test_this_machine_needs_no_listing(attempt):
    assert attempt("mysql://u:s3cret@[::1]/d")[1]
    assert attempt("postgresql://u:s3cret@/d?host=/no/such/folder")[1]
    assert attempt(f"{POSTGRES}localhost/d", PGHOST="db.invalid")[1]


def test_a_bad_url_is_explained_and_never_quoted(attempt, tmp_path):
    for url in ("", "s3cret", "mysql://u:s3cret/d", "mysql://u:a@s3cret@h/d", "x://u:s3cret@h"):
        text, connected = attempt(url)
        assert "Set AC15_BACKFILL_URL to" in text and not connected
    assert "no SQLite file 'typo.db'" in attempt("sqlite:///typo.db")[0]
    assert not (tmp_path / "typo.db").exists()
