"""Real servers, started once for each test process.

AC15_TEST_SERVER and AC15_TEST_POSTGRES pick their versions. With AC15_TEST_TARGET=postgresql, every
site has a PostgreSQL target.
"""

import gc
import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from postgres_sites import PostgresSite
from sites import ON_POSTGRES, Site

from fixture.sandbox.mysql import mysql_server
from fixture.sandbox.postgres import PostgresServer, postgres_server

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")

RAM_DISK, RAM_DISK_BYTES = Path("/dev/shm"), 4 * 2**30
SERVER_FIXTURES = {"server", "second_server", "postgres", "make_site", "pg"}


def pytest_configure():
    """The servers' data goes on a RAM disk, if there is a large one that may hold programs."""
    if "TMPDIR" not in os.environ and RAM_DISK.is_dir():
        disk = os.statvfs(RAM_DISK)
        if disk.f_bavail * disk.f_frsize >= RAM_DISK_BYTES and not disk.f_flag & os.ST_NOEXEC:
            os.environ["TMPDIR"] = tempfile.tempdir = str(RAM_DISK)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for test in items:
        if not needs_server(test):
            test.add_marker("quick")


def pytest_collection_finish():
    gc.freeze()  # else each full collection walks every imported module and collected test


def needs_server(test):
    parameters = test.callspec.params.values() if hasattr(test, "callspec") else ()
    return (
        not SERVER_FIXTURES.isdisjoint(test.fixturenames)
        or any(value in ("mysql", "postgres") for value in parameters)
        or hasattr(test.module, "mysql_server")  # its file starts servers of its own
    )


@pytest.fixture(scope="session")
def server():
    """Without TLS, whose handshakes would take a sixth of the time. The second server has it."""
    with mysql_server(os.environ.get("AC15_TEST_SERVER"), ["--tls-version="]) as running:
        yield running


@pytest.fixture(scope="session")
def second_server():
    with mysql_server(os.environ.get("AC15_TEST_LEGACY_SERVER")) as running:
        yield running


@pytest.fixture(scope="session")
def postgres():
    with postgres_server(os.environ.get("AC15_TEST_POSTGRES")) as running:
        yield running


@pytest.fixture
def make_site(request, monkeypatch, capsys, tmp_path):
    """`make_site(target_server, legacy_server)` gives two empty databases, and sets AC15_*."""
    sites = []

    def make(target, legacy=None):
        rest = legacy or target, monkeypatch, capsys, tmp_path
        if isinstance(target, PostgresServer):
            sites.append(PostgresSite(target, *rest, translates=False))
        elif ON_POSTGRES:
            sites.append(PostgresSite(request.getfixturevalue("postgres"), *rest, translates=True))
        else:
            sites.append(Site(target, *rest))
        return sites[-1]

    yield make
    for site in sites:
        site.close()


@pytest.fixture
def blank(make_site, server):
    return make_site(server)


@pytest.fixture
def site(blank):
    """The generated AC-15 legacy database, and the empty AC-15 target tables."""
    return blank.with_sample()


@pytest.fixture
def pg(make_site, postgres, server):
    """A site whose target is PostgreSQL, and takes PostgreSQL's own SQL."""
    return make_site(postgres, server)


LAYOUTS = ["one server", pytest.param("two servers", marks=pytest.mark.long)]


@pytest.fixture(params=["postgresql"] if ON_POSTGRES else LAYOUTS)
def any_blank(request, make_site, server):
    apart = request.param == "two servers"
    return make_site(server, request.getfixturevalue("second_server") if apart else server)


@pytest.fixture
def any_site(any_blank):
    return any_blank.with_sample()


@pytest.fixture
def public_data():
    if "AC15_TEST_DATA" not in os.environ:
        pytest.skip("AC15_TEST_DATA does not name the folder of public databases")
    return Path(os.environ["AC15_TEST_DATA"]).resolve()
