"""Bugs for the example's service: a text in it, its replacement, and the finding that results."""

import shutil
from importlib.resources import files

EXAMPLE = files("fixture.ddl") / "dual"
SPENDING = "    books.add(ACCOUNTS, user_key(user), balance=-amount, spend=amount)\n"
RECHARGE_LOG = '    books.log(user, school, RECHARGE, amount, "账户充值", by=user)\n'
LEDGER, ACCOUNTS, REQUESTS = "t_user_expense_log", "t_user_expense", "t_user_balance_request"

BUGS = {
    "a cent": (
        "balance=-amount, spend=amount",
        'balance=-amount - Decimal("0.01"), spend=amount',
        (ACCOUNTS, "balance", "amount"),
    ),
    "a sign": ("SPEND, -amount", "SPEND, amount", (LEDGER, "amount", "amount")),
    "truncating for rounding": (
        "cents(amount * rate)",
        '(amount * rate).quantize(ZERO, "ROUND_DOWN")',
        ("t_user_divide_into_log", "amount", "amount"),
    ),
    "rounding half to even": (
        "quantize(ZERO, ROUND_HALF_UP)",
        "quantize(ZERO)",
        ("t_user_divide_into_log", "amount", "amount"),
    ),
    "< for <=": ("    if amount <= 0:", "    if amount < 0:", ("", None, "outcome")),
    "<= for <": ("user_key(user)) < amount", "user_key(user)) <= amount", ("", None, "outcome")),
    "a missing ledger row": (RECHARGE_LOG, "", (LEDGER, None, "only_old_inserted")),
    "a doubled ledger row": (RECHARGE_LOG, RECHARGE_LOG * 2, (LEDGER, None, "only_new_inserted")),
    "another user's row": (
        SPENDING,
        SPENDING + '    books.run("UPDATE t_user_expense SET total_income = 1 '
        'WHERE user_id <> %s LIMIT 1", (user,))\n',
        (ACCOUNTS, "total_income", "amount"),
    ),
    "a write left after a refusal": (
        "user_key(user)) < amount:\n",
        "user_key(user)) < amount:\n        books.add(ACCOUNTS, user_key(user), spend=amount)\n"
        '        books.run("COMMIT")\n',
        (ACCOUNTS, "spend", "amount"),
    ),
    "a second approval": (
        "stored.status != PENDING",
        "stored.status not in (PENDING, APPROVED)",
        ("", None, "outcome"),
    ),
    "a second refund": (
        '    books.update(LEDGER, {"id": entry}, type=REFUNDED)\n',
        "",
        (LEDGER, "type", "value"),
    ),
    "an unmapped table": (
        SPENDING,
        SPENDING + '    books.run("CREATE TABLE IF NOT EXISTS points (n int)")\n'
        '    books.insert("points", n=1)\n',
        ("points", None, "only_new_inserted"),
    ),
    "the wrong time zone": (
        "timedelta(hours=8)",
        "timedelta(hours=0)",
        (ACCOUNTS, "updated_at", "value"),
    ),
    "doing nothing": (
        "return operation(Books(connection), **inputs)",
        "return {}",
        (LEDGER, None, "only_old_inserted"),
    ),
    "the wrong author": (
        '"退款", by=operator',
        '"退款", by=spent.user_id',
        (LEDGER, "create_user_id", "value"),
    ),
    "no fee": (
        "due = with_fee(stored.amount)",
        "due = stored.amount",
        (LEDGER, "amount", "amount"),
    ),
    "a level too few": (
        ', Decimal("0.025")]',
        "]",
        ("t_user_divide_into_log", None, "only_old_inserted"),
    ),
    "the id of another row": (
        'return {"id": books.log(user, school, SPEND, -amount, "消费", by=user)}',
        'return {"id": books.log(user, school, SPEND, -amount, "消费", by=user) - 1}',
        ("", "id", "returned"),
    ),
    "a deleted row": (
        '    books.update(REQUESTS, {"biz_no": request}, **decided, **response)\n',
        '    books.run(f"DELETE FROM {REQUESTS} WHERE biz_no = %s", (request,))\n',
        (REQUESTS, None, "only_new_deleted"),
    ),
}


def copy_example(folder):
    shutil.copytree(EXAMPLE, folder, dirs_exist_ok=True)
    return folder / "dual.toml"


def restart_service(dual):
    """The next scenario starts it again. That is quicker than `restart`, and enough here."""
    dual._harness.new.caller.stop()


def plant(folder, bug):
    right, wrong, expected_finding = BUGS[bug]
    service = (EXAMPLE / "service.py").read_text(encoding="utf-8")
    assert service.count(right) == 1
    (folder / "service.py").write_text(service.replace(right, wrong), encoding="utf-8")
    return expected_finding
