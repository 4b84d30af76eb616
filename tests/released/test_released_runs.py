"""Each command ends with the status, JSON fields, findings and cases of each release."""

import pytest
from released_runs import SCENES
from released_surface import breaks_of_any_release

pytestmark = pytest.mark.servers


@pytest.mark.parametrize("scene", SCENES)
@pytest.mark.long
def test_commands_answer_as_released(scene, request):
    today = scene(request.getfixturevalue(SCENES[scene]))
    assert breaks_of_any_release(f"runs_{scene.__name__}.json", today) == {}
