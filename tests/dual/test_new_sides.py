"""One payment, with each kind of new side."""

import pytest
from bank import TOP, save_bank

from fixture.dual import DualRun

PROGRAM = """
from __future__ import annotations  # with this, a dataclass looks its module up by name

import json, os, sys
from dataclasses import dataclass
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import unquote

from new import run_all

assert [name for name in os.environ if name.startswith("AC15_") and "DUAL" not in name] == []


def pay(who, amount, note):
    assert note == "it's $(here) :who %s", note
    mine = f"WHERE owner = '{who}'"
    if Decimal(amount) > run_all(f"SELECT debt FROM wallet {mine}")["value"]:
        raise ValueError("too much")
    run_all(f"UPDATE wallet SET debt = debt - LEAST({amount}, 4) {mine}")
    return run_all(f"SELECT debt FROM wallet {mine}")


@dataclass
class Paid:
    value: Decimal


async def pay_later(**inputs):
    return Paid(**pay(**inputs))


class Handler(BaseHTTPRequestHandler):
    def do_PUT(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        who, note = map(unquote, self.path.split("/")[1:])
        try:
            status, answer = 201, pay(who, body["amount"], note)
        except ValueError:
            status, answer = 409, {}
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(answer, default=str).encode())


if sys.argv[1:] == ["serve"]:
    HTTPServer(("127.0.0.1", int(os.environ["AC15_DUAL_PORT"])), Handler).serve_forever()
elif __name__ == "__main__":
    print(json.dumps(pay(*sys.argv[1:]), default=str))
"""
PROCEDURE = """DELIMITER //
CREATE PROCEDURE pay(who char(26), amount decimal(12,2), note text) BEGIN
  UPDATE wallet SET debt = debt - LEAST(amount, 4)
  WHERE owner = who AND note = 'it''s $(here) :who %s';
  IF amount > 99 THEN SIGNAL SQLSTATE '45000' SET MYSQL_ERRNO = 5001; END IF;
  SELECT debt AS value FROM wallet WHERE owner = who;
END //"""
# Each pays at most 4, which is its bug.
KINDS = {
    "sql": ('sql = "CALL pay(:who, :amount, :note)"', "code = 5001"),
    "python": ('python = "program.py:pay"', 'exception = "ValueError"'),
    "async": ('python = "program.py:pay_later"', 'message = "too much"'),
    "command": (
        'command = "python program.py :who :amount :note"',
        'status = 1, message = "too much"',
    ),
    "http": ('http = "PUT /:who/:note", json.amount = ":amount"', "status = 409"),
}
FILE = TOP + 'setup = "pay.sql"\nservice = "python program.py serve"\n'
FILE += 'transactions.new = "rollback_on_error"\n' + "".join(
    f"""[operations.{kind}]
old = {{ sql = "CALL pay(:who, :amount, @left)", returns.left = "@left" }}
new = {{ {call}, returns.left = "$.value" }}
inputs = {{ who.identity = "user", amount.money = ["0.01", "9"], note.choice = [""] }}
outcomes.refused = {{ old.message = "refused", new = {{ {matcher} }} }}
"""
    for kind, (call, matcher) in KINDS.items()
)
FILE += """[operations.outright]
old.sql = "CALL run_all('DELETE FROM finance_bk.line')"
new.sql = "DELETE FROM item"
"""


def paying(kind, amount, expect="ok"):
    inputs = {"who": 2, "amount": amount, "note": "it's $(here) :who %s"}
    return {"do": kind, "with": inputs, "expect": expect}


@pytest.mark.servers
@pytest.mark.long
def test_each_kind_agrees_or_differs_and_the_source_of_the_sample_is_unchanged(blank, subtests):
    source = save_bank(blank.server, blank.folder)
    before = source.contents()
    for file, text in {"dual.toml": FILE, "program.py": PROGRAM, "pay.sql": PROCEDURE}.items():
        (blank.folder / file).write_text(text, encoding="utf-8")
    with source.connection, DualRun("dual.toml") as dual:
        for kind in KINDS:
            with subtests.test(kind):
                steps = [paying(kind, "0.25"), paying(kind, "100", "refused"), paying(kind, "4.01")]
                report = dual.play(steps)
                played = report.scenarios[0].steps
                assert [step.verdict for step in played] == ["same", "same", "different"]
                assert [finding.examples[0].values for finding in report.findings] == [
                    {"old": "2.74", "new": "2.75"}
                ] * 2
        assert dual.play([{"do": "outright", "expect": "ok"}]).passed
        assert source.contents() == before
    assert blank.target.contents() == {}
