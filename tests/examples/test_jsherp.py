"""The example in examples/jsherp, on the public database."""

import re
import tomllib
from pathlib import Path

import pytest

pytestmark = pytest.mark.long

EXAMPLE = Path(__file__).parents[2] / "examples/jsherp"


@pytest.fixture
def erp(blank, public_data):
    blank.legacy("CREATE DATABASE jsherp; USE jsherp")
    blank.legacy((public_data / "jsherp.sql").read_text(encoding="utf-8"))
    blank.setenv(AC15_MAPPING=EXAMPLE / "mapping.toml")
    yield blank
    blank.legacy("DROP DATABASE jsherp")
    blank.target("DROP DATABASE IF EXISTS erp")


def test_the_readme_moves_one_supplier_then_every_bill_and_undoes_it(erp):
    commands = re.findall(r"^ac15 (.+)", (EXAMPLE / "README.md").read_text(), re.M)
    ddl, map_one, verify_one, map_all, verify_all, mutate, clean, init = (
        [*command.split(), "--json"] for command in commands
    )
    erp.passes(*ddl)
    erp.target("USE erp")
    erp.passes(*map_one)
    assert erp.passes(*verify_one).tables("rows") == {
        "account": (4,),
        "bill": (12,),
        "bill_line": (13,),
        "depot": (2,),
        "material": (7,),
        "material_category": (2,),
        "payment": (2,),
        "supplier": (1,),
    }
    assert erp.target("SELECT SUM(total_price_fen) FROM bill") == [("-147850",)]

    erp.passes(*map_all)
    verified = erp.passes(*verify_all)
    (bills,) = verified.tables("money")["bill"]
    assert (bills[0]["legacy"], bills[0]["target"]) == ("-3090.40", "-3090.40")
    assert [
        (w["table"], w["column"], w["rows"]) for w in verified.json["warnings"] if w["rows"]
    ] == [("bill", "change_amount_fen", 13)]
    assert erp.target("SELECT COUNT(*), SUM(total_price_fen) FROM bill") == [("86", "-309040")]
    assert erp.target(
        "SELECT type, is_approved, total_price_fen, all_price_fen, quantity "
        "FROM bill JOIN bill_line ON bill_id = bill.id WHERE legacy_id = 7"
    ) == [("inbound", "1", "-3600", "3600", "30.000")]
    erp.passes(*mutate)
    erp.passes(*clean)
    assert erp.target.contents() == {}

    assert erp.passes(*init).json["paired_columns"] == 45
    draft, edited = (
        tomllib.loads(path.read_text(encoding="utf-8"))["tables"]
        for path in (erp.folder / "draft.toml", EXAMPLE / "mapping.toml")
    )
    for table, section in draft.items():
        for column, rule in section["columns"].items():
            kept = edited[table]["columns"][column]
            assert rule == kept or (rule["rule"], rule["from"]) == (kept["rule"], kept["from"])
