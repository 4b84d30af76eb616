"""The manual's table of what `map` does with a row."""

import pytest

from fixture.load.write_action import OnConflict, RowState, write_action

OURS, THEIRS = RowState(is_stored=True, is_ours=True), RowState(is_stored=True, is_ours=False)
OUTDATED = OURS._replace(is_identical=True, has_current_entry=False)


@pytest.mark.parametrize(
    ("row", "plainly", "with_overwrite", "for_an_identity"),
    [
        (THEIRS._replace(is_stored=False), "INSERT", "INSERT", "INSERT"),
        (OURS, "UPDATE", "UPDATE", "UPDATE"),
        (OURS._replace(is_identical=True), "RETAG", "RETAG", "RETAG"),
        (OUTDATED, "ADOPT", "ADOPT", "ADOPT"),
        (OUTDATED._replace(is_unedited=False), "RETAG", "ADOPT", "RETAG"),
        (OURS._replace(is_unedited=False), "REFUSE_CHANGED", "UPDATE", "RETAG"),
        (OURS._replace(has_same_origin=False, is_identical=True), *["REFUSE_TAKEN"] * 3),
        (THEIRS._replace(is_identical=True), "LEAVE", "LEAVE", "LEAVE"),
        (THEIRS, "REFUSE_NOT_OURS", "SAVE_AND_UPDATE", "LEAVE"),
    ],
)
def test_each_kind_of_row_has_its_action(row, plainly, with_overwrite, for_an_identity):
    modes = OnConflict.REFUSE, OnConflict.OVERWRITE, OnConflict.KEEP
    actions = [write_action(row, mode).name for mode in modes]
    assert actions == [plainly, with_overwrite, for_an_identity]


def test_a_row_that_someone_has_deleted_is_put_back_only_on_request():
    deleted = OURS._replace(is_stored=False)
    assert {write_action(deleted, mode).name for mode in OnConflict} == {"REFUSE_DELETED"}
    assert write_action(deleted, OnConflict.OVERWRITE, restores_deleted=True).name == "REINSERT"


def test_a_row_that_another_identity_may_have_minted_is_left():
    assert write_action(OURS, OnConflict.KEEP_ANY).name == "RETAG"
