import os

import pytest
from follow.following import logging_server


@pytest.fixture
def logged(make_site):
    """A site on a new server, so that no stored position refers to its binary log."""
    with logging_server(os.environ.get("AC15_TEST_SERVER")) as running:
        yield make_site(running)
