"""What pasting from a web page leaves in a TOML file is named."""

from typing import Literal

import pytest

from fixture.errors import Ac15Error
from fixture.files import Model, parse_toml


class File(Model):
    rule: Literal["money"] = "money"
    note: str = ""


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('note = "a"\nrule =\u00a0"money"', "line 2.*U.00A0 NO-BREAK SPACE"),
        ('note = "\u00a0"\u200b', "U.200B ZERO WIDTH SPACE"),
        ('note = "a"\n\ufeffrule = "money"', "U.FEFF"),
        ('note = "a\x1bb"', "U.001B"),
        ("rule = “money”", "U.201C LEFT DOUBLE QUOTATION MARK"),
        ('rule = "money\u3164"', "rule: .*U.3164 HANGUL FILLER"),
        ('"rule\u00ad" = "money"', "no such key.*U.00AD SOFT HYPHEN"),
        ('note = "\u00a0" x # \u00a0', r"column 12\)\.$"),
    ],
)
def test_the_character_is_named(text, named):
    with pytest.raises(Ac15Error, match=named):
        parse_toml(text, File, "file.toml")
