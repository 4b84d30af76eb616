"""Every target has a scratch database of its own, whose name the server takes."""

import pytest
from sites import HEADER, TARGET
from small_tables import section

from fixture import Ac15Error
from fixture.db.guards import require_writable, scratch_name


def test_only_a_name_that_does_not_fit_is_cut():
    assert scratch_name("n" * 51) == "n" * 51 + "_ac15_scratch"
    assert scratch_name("账" * 48) == "账" * 48 + "_ac15_scratch"
    assert scratch_name("n" * 52) == "n" * 34 + "_b32d904b81c4c6af_ac15_scratch"


def test_the_scratch_of_a_long_name_that_is_not_listed_may_not_be_written():
    listed, other = "n" * 63 + "a", "n" * 63 + "b"
    require_writable(scratch_name(listed), [listed], "m.toml")
    with pytest.raises(Ac15Error, match="may not be written"):
        require_writable(scratch_name(other), [listed], "m.toml")


@pytest.mark.parametrize("target", ["n" * 64, "账" * 49], ids=["latin", "chinese"])
def test_mutate_works_for_a_long_target_name(blank, target):
    blank.target(f"CREATE DATABASE {target}; USE {target}")
    table = section(blank, "id int PRIMARY KEY", rows="(1)")
    blank.use_mapping(HEADER.replace(TARGET, target) + table)
    blank.passes("mutate", "--all")
    assert blank.target(f"DROP DATABASE {target}; SHOW DATABASES LIKE '{target[:9]}%'") == []
