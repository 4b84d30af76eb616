import os

import pytest
from following import logging_server, with_shop


@pytest.fixture(scope="session")
def logging():
    with logging_server(os.environ.get("AC15_TEST_SERVER")) as running:
        yield running


@pytest.fixture
def logged(make_site, logging, monkeypatch):
    """Both sides on one server, whose log so has our own writes too."""
    monkeypatch.setattr("fixture.commands.follow.run.ROUND_SECONDS", 0)
    # So that a round does only what the log asks for, however quick the machine is.
    monkeypatch.setattr("fixture.commands.follow.follower.BUSY_SECONDS", 0)
    return make_site(logging)


@pytest.fixture
def shop(logged):
    return with_shop(logged)
