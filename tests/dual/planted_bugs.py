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

# No written scenario shows these. They need another date, another input, or two steps at once.
DAYS = "_, days = monthrange(today.year, today.month)"
LOCKING = "{equalities(key, ' AND ')} FOR UPDATE\""
BOOKINGS = "t_expenditure_log"
DEBIT = "campus_key(user, school, source), balance=-amount)\n"


def without_lock(table):
    return "{equalities(key, ' AND ')}\"" + f' + " FOR UPDATE" * (table != {table})'


HIDDEN_BUGS = {
    "February": (DAYS, DAYS + "; days = max(days, 30)", (BOOKINGS, "cost", "amount")),
    "a leap year": (DAYS, DAYS.replace("today.year", "2025"), (BOOKINGS, "cost", "amount")),
    "a year's end": ("today.year + is_closed", "today.year", (BOOKINGS, "year", "value")),
    "a leap year's end": (
        "(today.month, today.day) == (12, 31)",
        "today.timetuple().tm_yday == 365",
        (BOOKINGS, "year", "value"),
    ),
    "the 31st": ("days - today.day", "days - min(today.day, 30)", (BOOKINGS, "cost", "amount")),
    "a text cut short": ("cost, note)", "cost, note[:250])", (BOOKINGS, "remark", "value")),
    "a repeated list item": (
        "for kind, cost in costs:",
        "for kind, cost in dict.fromkeys(costs):",
        (BOOKINGS, None, "only_old_inserted"),
    ),
    "a wrong second row": (
        "entry._asdict() for entry in books.run(sql, (user, since))",
        'entry._asdict() | ({"amount": abs(entry.amount)} if number == 2 else {}) '
        "for number, entry in enumerate(books.run(sql, (user, since)), 1)",
        ("", "entries", "returned"),
    ),
    "a lost update": (LOCKING, without_lock("ACCOUNTS"), ("", None, "race")),
    "a double approval at once": (LOCKING, without_lock("REQUESTS"), ("", None, "race")),
    "two commits": (DEBIT, DEBIT + '    books.run("COMMIT")\n', ("", None, "interrupted")),
    "one exact amount": ("if amount != FLAT_PRICE:", "if True:", (BOOKINGS, "cost", "amount")),
}

# Other ways to be right. None of them locks the rows that it reads.
TRANSACTION = "with engine.begin() as connection:"
SERIALIZABLE = (
    'with engine.execution_options(isolation_level="SERIALIZABLE").begin() as connection:'
)
RIGHT_SERVICES = {
    "a mutex": {
        "import secrets": "import secrets, threading; MUTEX = threading.Lock()",
        TRANSACTION: "with MUTEX, engine.begin() as connection:",
    },
    "it retries": {TRANSACTION: SERIALIZABLE},
    "it asks its caller to retry": {
        TRANSACTION: SERIALIZABLE,
        "    raise\n": '    raise\n            raise Refusal(503, "busy")\n',
    },
}


def copy_example(folder, with_scenarios=True):
    shutil.copytree(EXAMPLE, folder, dirs_exist_ok=True)
    file = folder / "dual.toml"
    if not with_scenarios:
        file.write_text(file.read_text("utf-8").partition("[[scenarios]]")[0], "utf-8")
    return file


def restart_service(dual):
    """The next scenario starts it again. That is quicker than `restart`, and enough here."""
    dual._harness.new.caller.stop()


def rewrite_service(folder, replacements):
    service = (EXAMPLE / "service.py").read_text(encoding="utf-8")
    for old, new in replacements.items():
        assert service.count(old) == 1
        service = service.replace(old, new)
    (folder / "service.py").write_text(service, encoding="utf-8")


def plant(folder, bug):
    right, wrong, expected_finding = (BUGS | HIDDEN_BUGS)[bug]
    rewrite_service(folder, {right: wrong})
    return expected_finding
