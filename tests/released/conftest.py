import os

import pytest
from follow.following import logging_server


@pytest.fixture
def logged(make_site):
    """A new server each time, so no position is of its log."""
    with logging_server(os.environ.get("AC15_TEST_SERVER")) as running:
        yield make_site(running)
