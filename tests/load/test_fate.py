"""The manual's table of what `map` does with a row."""

import pytest

from fixture.load.fate import Fate, OnConflict, Stored, fate

OURS, THEIRS = Stored(is_identical=False, is_ours=True), Stored(is_identical=False, is_ours=False)


@pytest.mark.parametrize(
    ("stored", "plainly", "with_overwrite", "for_an_identity"),
    [
        (None, Fate.INSERT, Fate.INSERT, Fate.INSERT),
        (OURS, Fate.UPDATE, Fate.UPDATE, Fate.UPDATE),
        (OURS._replace(is_identical=True), Fate.LEAVE, Fate.LEAVE, Fate.LEAVE),
        (OURS._replace(is_untouched=False), Fate.REFUSE_CHANGED, Fate.UPDATE, Fate.LEAVE),
        (OURS._replace(has_same_origin=False, is_identical=True), *[Fate.REFUSE_TAKEN] * 3),
        (THEIRS._replace(is_identical=True), Fate.LEAVE, Fate.LEAVE, Fate.LEAVE),
        (THEIRS, Fate.REFUSE_NOT_OURS, Fate.SAVE_AND_UPDATE, Fate.LEAVE),
    ],
)
def test_each_kind_of_row_has_its_fate(stored, plainly, with_overwrite, for_an_identity):
    modes = OnConflict.REFUSE, OnConflict.OVERWRITE, OnConflict.KEEP
    assert [fate(stored, mode) for mode in modes] == [plainly, with_overwrite, for_an_identity]


def test_a_row_that_someone_has_deleted_is_not_put_back():
    assert {fate(None, mode, stays_deleted=True) for mode in OnConflict} == {Fate.REFUSE_DELETED}


def test_a_row_that_another_identity_may_have_minted_is_left():
    assert fate(OURS, OnConflict.KEEP_ANY) is Fate.LEAVE
