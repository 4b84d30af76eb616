import os

import pytest
from following import logging_server, with_shop


@pytest.fixture(scope="session")
def logging():
    """Without TLS, for speed. The tests that start a logging server of their own have it."""
    with logging_server(os.environ.get("AC15_TEST_SERVER"), ["--tls-version="]) as running:
        yield running


@pytest.fixture
def logged(make_site, logging, monkeypatch):
    """Both sides are on one server, so its log has our own writes too."""
    monkeypatch.setattr("fixture.commands.follow.ROUND_SECONDS", 0)
    # So that a round does only what the log asks for, however quick the machine is.
    monkeypatch.setattr("fixture.follow.follower.BUSY_SECONDS", 0)
    return make_site(logging)


@pytest.fixture
def shop(logged):
    return with_shop(logged)
