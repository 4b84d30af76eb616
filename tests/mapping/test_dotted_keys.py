"""A key's length is bounded before the parser sees it."""

from typing import Any

import pytest

from fixture import Ac15Error
from fixture.files import Model, parse_toml

DOTS = "a." * 20_000


class Anything(Model):
    a: Any


@pytest.mark.parametrize(
    "line",
    [f"{DOTS}a = 1", f"[{DOTS}a]", f"[[{DOTS}a]]", f"a = {{ {DOTS}a = 1 }}", "'#' . \"=\"." * 16],
    ids=["key", "table", "array", "inline", "quoted"],
)
def test_a_key_of_too_many_parts_is_refused_with_its_line(line):
    with pytest.raises(Ac15Error, match=r"m.toml, line 3: a key has more than the limit of 32 "):
        parse_toml(f'b = """\n\\""""" # it\'s\n{line}', Anything, "m.toml")


def test_dots_in_texts_comments_and_numbers_are_not_counted():
    texts = f"""'{DOTS}', "\\"{DOTS}", '''\n'{DOTS}''', \"""\n"{DOTS}\""", """
    document = f"# {DOTS}\n{'a.' * 31}a = [{texts}{'1.5, ' * 99}]"
    value = parse_toml(document, Anything, "m.toml").a
    for _ in range(31):
        value = value["a"]
    assert value[:5] == [DOTS, f'"{DOTS}', f"'{DOTS}", f'"{DOTS}', 1.5]
