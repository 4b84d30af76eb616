"""`explore` finds a bug that needs three operations on one row, and that no branch leads to."""

import gc

import pytest
from club import write_files

from fixture.dual import DualRun

KINDS = '["HOLD", "FEE", "GIFT", "LOAN", "TAX", "TIP"]'
STATEMENTS = {
    "book": "INSERT INTO entry (wallet, cents, note) VALUES (:who, 500, :kind)",
    "void": "UPDATE entry SET cents = 0 WHERE id = :entry",
    "capture": "UPDATE entry SET day = '2025-01-01' WHERE id = :entry AND wallet = :who "
    "AND note = 'HOLD' AND cents",
}
INPUTS = {
    "book": f'{{ who.row = "wallet", kind.choice = {KINDS} }}',
    "void": '{ entry.row = "entry" }',
    "capture": '{ who.row = "wallet", entry = { row = "entry", optional = true } }',
}
# The new side also captures a hold that has been voided.
FILE = "outcomes.no_wallet = { old.code = 1452, new.code = 1452 }\n" + "".join(
    f"""[operations.{name}]
    old = {{ sql = "{sql}; SET @n = ROW_COUNT()", returns.n = "@n" }}
    new = {{ sql = "{sql.removesuffix(" AND cents")}; SET @n = ROW_COUNT()", returns.n = "@n" }}
    inputs = {INPUTS[name]}
    outcomes.refused = {{ old.returns.n = 0, new.returns.n = 0 }}
    """
    for name, sql in STATEMENTS.items()
)
# A race plays its two steps in both orders, and would find the bug in another way.
FILE += '[[accept]]\noperation = "capture"\ndifference = "race"\nwhy = "not tested here"'


@pytest.mark.long
def test_the_capture_of_a_voided_hold_is_found(copy_club, caplog):
    with DualRun(write_files(copy_club(), FILE)) as dual:
        for seed in (1, 2):
            (scenario,) = dual.explore(seed, steps=2000).scenarios
            assert [(s.operation, s.old_outcome, s.new_outcome) for s in scenario.steps] == [
                ("book", "ok", "ok"),
                ("void", "ok", "ok"),
                ("capture", "refused", "ok"),
            ]
    del dual
    gc.collect()  # a session that is left open would log a lost connection now
    assert caplog.records == []
