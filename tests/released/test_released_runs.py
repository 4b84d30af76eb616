"""Each command ends with the status, JSON fields, findings and cases of the first release."""

import pytest
from released_runs import SCENES
from released_surface import breaks, released

pytestmark = pytest.mark.servers


@pytest.mark.parametrize("scene", SCENES)
@pytest.mark.long
def test_commands_answer_as_released(scene, blank):
    assert breaks(released(f"runs_{scene.__name__}.json"), scene(blank)) == []
