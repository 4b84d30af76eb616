"""A mistake in the file names its key and the remedy."""

import pytest

from fixture import Ac15Error
from fixture.cli.main import main
from fixture.dual import DualRun

FILE = """
[operations.pay]
old = { sql = "CALL pay(:who, :amount, @left)" }
new = { sql = "CALL pay(:who, :amount)" }
inputs = { who = { identity = "user" }, amount = { money = ["0.01", "9"], scale = 2 } }
outcomes.refused = { old = { message = "refused" }, new = { code = 1644 } }

[[scenarios]]
name = "pay"
steps = [{ do = "pay", with = { who = 1, amount = "1.50" }, expect = "ok" }]

[[accept]]
operation = "pay"
table = "wallet"
column = "debt"
difference = "amount"
within = "0.01"
why = "rounding"
"""


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        (
            "CALL pay(:who, :amount, ",
            "CALL pai(:who, :amount, ",
            "old.sql: 'pai' is not a procedure of the saved sample. Did you mean 'pay'?",
        ),
        (
            ":who, :amount)",
            ":who, :amont)",
            "operations.pay.new: 'amont' is not an input of this operation. Did you mean 'amount'?",
        ),
        (
            'sql = "CALL pay(:who, :amount)"',
            'http = "POST /pay"',
            "operations.pay.new: `http` needs `service`",
        ),
        (
            'sql = "CALL pay(:who, :amount)"',
            'http = "POST http://example.org/pay"',
            "It goes only to the service that the run starts.",
        ),
        (
            'sql = "CALL pay(:who, :amount)"',
            'python = "gone.py:pay"',
            "gone.py is not a file. Paths are relative to the dual-run file.",
        ),
        (
            '"user"',
            '"users"',
            "operations.pay.inputs.who: 'users' is not an identity of the mapping.",
        ),
        (
            "code = 1644",
            "status = 409",
            "refused.new.status: `status` is for http and command, not for sql.",
        ),
        (
            '@left)"',
            '@left)", returns.left = "@left"',
            "old.returns.left: the other side does not return it, and no outcome uses it.",
        ),
        (
            '"1.50"',
            '"1.505"',
            "steps.1.with.amount: 1.505 has more than the 2 places of its `scale`.",
        ),
        ('"1.50"', '"1,50"', "'1,50' is not an amount. Write one like"),
        ("who = 1, ", "", "scenarios.1.steps.1.with: give the input 'who'."),
        (
            "who = 1",
            'who = { from = "w.id" }',
            "with.who: 'w' is not the `as` name of an earlier step.",
        ),
        (', expect = "ok"', "", "scenarios.1.steps.1.expect: this key is required."),
        (
            'expect = "ok"',
            'expect = "refuse"',
            "'refuse' is not an outcome of pay. Did you mean 'refused'?",
        ),
        ('within = "0.01"\n', "", "accept.1: a difference of the kind 'amount' needs `within`."),
        ('"amount"\nwithin = "0.01"', '"value"', "accept.1: money takes difference = "),
        ('why = "rounding"', "", "accept.1.why: this key is required."),
        ("outcomes.", "outcome.", "operations.pay.outcome: no such key is known here."),
    ],
)
def test_a_mistake_is_named(bank_file, right, wrong, message):
    assert FILE.count(right) == 1
    with pytest.raises(Ac15Error) as raised:
        DualRun(bank_file(FILE.replace(right, wrong)))
    assert message in " ".join(raised.value.lines())


def test_check_lists_routines_that_nothing_calls_and_tables_that_were_saved_empty(
    bank_file, capsys
):
    file = bank_file(f'{FILE}[operations.fee]\nold.sql = "DO fee()"\nnew.sql = "DO 2"')
    assert main(["dual", "check", str(file)]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "No operation calls: answer_then_refuse, pay_then_refuse, run_all.",
        "warning: rate: the old side names it, and it was saved empty. If it needs those rows, "
        "list it under [save.tables] in the mapping, and save again. [saved_empty]",
        f"PASS  {file}: 2 operations, 1 scenario.",
    ]
