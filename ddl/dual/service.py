"""The new side of the dual run's example: the operations of README.md, over HTTP."""

import json
import os
import secrets
from calendar import monthrange
from datetime import date, datetime, timedelta, timezone
from decimal import ROUND_HALF_UP, Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from sqlalchemy import create_engine
from sqlalchemy.exc import DBAPIError

ZONE = timezone(timedelta(hours=8))  # the zone of the times that the mapping copied
ZERO = Decimal("0.00")
COMMISSION_RATES = [Decimal("0.10"), Decimal("0.05"), Decimal("0.025")]
LEAST_WITHDRAWAL = Decimal("10.00")
FEE_RATE = Decimal("0.006")
FLAT_PRICE = Decimal("88.88")
SUBSCRIPTIONS = 5  # a kind of expenditure

# The service runs on either engine.
LAST_ID = {"mysql": "SELECT LAST_INSERT_ID()", "postgresql": "SELECT lastval()"}
LOST_A_RACE = {1213, "40P01", "23505"}  # a deadlock on each, and PostgreSQL's duplicate key

RECHARGE, SPEND, REFUND, TRANSFER_OUT, TRANSFER_IN, WITHDRAWAL, REFUNDED = range(1, 8)
PENDING, APPROVED, REJECTED, ABANDONED = 0, 2, 3, 9

ACCOUNTS = "t_user_expense"
CAMPUS_ACCOUNTS = "t_user_expense_school"
LEDGER = "t_user_expense_log"
REQUESTS = "t_user_balance_request"
TREE = "t_user_divide_into"


class Refusal(Exception):
    """Its arguments are the HTTP status and the reason."""


def cents(amount):
    return Decimal(amount).quantize(ZERO, ROUND_HALF_UP)


def with_fee(amount):
    return amount + cents(amount * FEE_RATE)


def equalities(columns, separator):
    return separator.join(f"{column} = %s" for column in columns)


class Books:
    """The tables, for one request: it has one transaction, and one value of "now"."""

    def __init__(self, connection):
        self.run = connection.exec_driver_sql
        self.now = datetime.now(ZONE).replace(tzinfo=None)
        self.stamps = {"created_at": self.now, "updated_at": self.now}

    def find(self, table, **key):
        """Reads a row, and locks it until the commit.

        Without the lock, two requests could both read a balance, and the second to write it would
        undo the first one's change. With it, the second waits, and reads the new balance.
        """
        sql = f"SELECT * FROM {table} WHERE {equalities(key, ' AND ')} FOR UPDATE"
        return self.run(sql, (*key.values(),)).first()

    def insert(self, table, **row):
        sql = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join(['%s'] * len(row))})"
        self.run(sql, (*row.values(),))

    def update(self, table, key, **row):
        sql = f"UPDATE {table} SET {equalities(row, ', ')} WHERE {equalities(key, ' AND ')}"
        self.run(sql, (*row.values(), *key.values()))

    def balance(self, table, key):
        account = self.find(table, **key)
        return account.balance if account else ZERO

    def open(self, table, key):
        if not self.find(table, **key):
            amounts = dict.fromkeys(["balance", "spend", "total_income", "total_expenditure"], ZERO)
            self.insert(table, **key, **amounts, **self.stamps)

    def add(self, table, key, **amounts):
        """Adds to the amounts of an account or a campus account, if it exists."""
        if account := self.find(table, **key):
            sums = {name: getattr(account, name) + amount for name, amount in amounts.items()}
            self.update(table, key, **sums, updated_at=self.now)

    def log(self, user, school, kind, amount, remark, by):
        row = {"user_id": user, "institution_id": school, "type": kind, "amount": amount}
        row["balance_after"] = self.balance(ACCOUNTS, user_key(user))
        self.insert(LEDGER, **row, remark=remark, create_user_id=by, created_at=self.now)
        return self.run(LAST_ID[engine.name]).scalar()


def user_key(user):
    return {"user_id": user}


def campus_key(user, school, campus):
    return {"user_id": user, "institution_id": school, "campus_id": campus}


def require_positive(amount):
    if amount <= 0:
        raise Refusal(422, "invalid_amount")


def recharge(books, user, school, campus, amount):
    require_positive(amount)
    books.open(ACCOUNTS, user_key(user))
    books.open(CAMPUS_ACCOUNTS, campus_key(user, school, campus))
    books.add(ACCOUNTS, user_key(user), balance=amount, total_income=amount)
    books.add(
        CAMPUS_ACCOUNTS, campus_key(user, school, campus), balance=amount, total_income=amount
    )
    books.log(user, school, RECHARGE, amount, "账户充值", by=user)
    return {}


def spend(books, user, school, amount):
    require_positive(amount)
    if books.balance(ACCOUNTS, user_key(user)) < amount:
        raise Refusal(409, "insufficient_funds")
    books.add(ACCOUNTS, user_key(user), balance=-amount, spend=amount)
    return {"id": books.log(user, school, SPEND, -amount, "消费", by=user)}


def refund(books, entry, operator):
    spent = books.find(LEDGER, id=entry)
    if spent and spent.type == REFUNDED:
        raise Refusal(409, "already_refunded")
    if not spent or spent.type != SPEND or spent.amount >= 0:
        raise Refusal(422, "not_a_spend")
    amount = -spent.amount
    books.update(LEDGER, {"id": entry}, type=REFUNDED)
    books.add(ACCOUNTS, user_key(spent.user_id), balance=amount, spend=-amount)
    books.log(spent.user_id, spent.institution_id, REFUND, amount, "退款", by=operator)
    return {}


def transfer(books, user, school, source, destination, amount):
    require_positive(amount)
    if source == destination:
        raise Refusal(422, "same_campus")
    if books.balance(CAMPUS_ACCOUNTS, campus_key(user, school, source)) < amount:
        raise Refusal(409, "insufficient_funds")
    books.open(CAMPUS_ACCOUNTS, campus_key(user, school, destination))
    books.add(CAMPUS_ACCOUNTS, campus_key(user, school, source), balance=-amount)
    books.add(CAMPUS_ACCOUNTS, campus_key(user, school, destination), balance=amount)
    books.log(user, school, TRANSFER_OUT, -amount, f"转出至校区{destination}", by=user)
    books.log(user, school, TRANSFER_IN, amount, f"转入自校区{source}", by=user)
    return {}


def commission(books, user, order, amount):
    require_positive(amount)
    member, shares = books.find(TREE, user_id=user), []
    if not member:
        raise Refusal(404, "not_a_member")
    for level, rate in enumerate(COMMISSION_RATES, 1):
        member = books.find(TREE, user_id=member.parent_user_id)
        if not member:
            break
        share = cents(amount * rate)
        if share == 0:
            continue
        books.update(TREE, user_key(member.user_id), balance=member.balance + share)
        row = {"user_id": member.user_id, "order_id": order, "type": 1, "amount": share}
        books.insert("t_user_divide_into_log", **row, remark=f"{level}级分成", created_at=books.now)
        shares.append(share)
    return {"paid": len(shares), "total": sum(shares, ZERO)}


def withdraw(books, user, amount):
    if amount < LEAST_WITHDRAWAL:
        raise Refusal(422, "below_minimum")
    if books.balance(ACCOUNTS, user_key(user)) < with_fee(amount):
        raise Refusal(409, "insufficient_funds")
    biz_no = secrets.token_hex(16)
    row = {"biz_no": biz_no, "user_id": user, "type": 1, "status": PENDING, "amount": amount}
    books.insert(REQUESTS, **row, remark="提现申请", request_time=books.now, **books.stamps)
    return {"id": biz_no}


def review(books, request, operator, decision):
    stored = books.find(REQUESTS, biz_no=request)
    if not stored or stored.amount <= 0 or stored.status == ABANDONED:
        raise Refusal(404, "no_such_request")
    if stored.status != PENDING:
        raise Refusal(409, "already_reviewed")
    if decision == "approve":
        due = with_fee(stored.amount)
        if books.balance(ACCOUNTS, user_key(stored.user_id)) < due:
            raise Refusal(409, "insufficient_funds")
        books.add(ACCOUNTS, user_key(stored.user_id), balance=-due, total_expenditure=due)
        books.log(stored.user_id, 0, WITHDRAWAL, -due, "提现", by=operator)
        decided = {"status": APPROVED, "response_msg": "同意", "transfer_accounts_time": books.now}
    elif decision == "reject":
        decided = {"status": REJECTED, "response_msg": "驳回", "transfer_accounts_time": None}
    else:
        raise Refusal(422, "invalid_decision")
    response = {"response_user_id": operator, "response_time": books.now, "updated_at": books.now}
    books.update(REQUESTS, {"biz_no": request}, **decided, **response)
    return {}


def book(books, user, kind, year, amount, remark=None):
    biz_no = secrets.token_hex(16)
    row = {"biz_no": biz_no, "user_id": user, "expenditure_id": kind, "cost": amount, "year": year}
    books.insert("t_expenditure_log", **row, remark=remark, create_user_id=user, **books.stamps)
    return biz_no


def require_kind(books, kind):
    if not books.find("t_expenditure", id=kind):
        raise Refusal(422, "unknown_kind")


def expenditure(books, user, kind, year, amount):
    require_positive(amount)
    require_kind(books, kind)
    biz_no = book(books, user, kind, year, amount)
    books.add(ACCOUNTS, user_key(user), total_expenditure=amount)
    return {"id": biz_no}


def subscribe(books, user, amount):
    require_positive(amount)
    today, cost = books.now.date(), amount
    if amount != FLAT_PRICE:
        _, days = monthrange(today.year, today.month)
        cost = cents(amount * (days - today.day + 1) / days)
    if books.balance(ACCOUNTS, user_key(user)) < cost:
        raise Refusal(409, "insufficient_funds")
    is_closed = (today.month, today.day) == (12, 31)
    book(books, user, SUBSCRIPTIONS, today.year + is_closed, cost)
    books.add(ACCOUNTS, user_key(user), balance=-cost, total_expenditure=cost)
    return {"cost": cost}


def invoice(books, user, day, note, lines):
    costs = [(line["kind"], cents(line["amount"])) for line in lines]
    for kind, cost in costs:
        require_positive(cost)
        require_kind(books, kind)
        book(books, user, kind, date.fromisoformat(day).year, cost, note)
    books.add(ACCOUNTS, user_key(user), total_expenditure=sum(cost for _, cost in costs))
    return {}


def statement(books, user, since):
    sql = f"""SELECT id, type, amount, created_at FROM {LEDGER}
        WHERE user_id = %s AND created_at >= %s ORDER BY id DESC LIMIT 5"""
    return {"entries": [entry._asdict() for entry in books.run(sql, (user, since))]}


ROUTES = {
    "/recharges": recharge,
    "/spends": spend,
    "/refunds": refund,
    "/transfers": transfer,
    "/commissions": commission,
    "/withdrawals": withdraw,
    "/reviews": review,
    "/expenditures": expenditure,
    "/subscriptions": subscribe,
    "/invoices": invoice,
    "/statements": statement,
}

# A connection is opened again if the server has ended it.
engine = create_engine(os.environ["AC15_DUAL_URL"], pool_pre_ping=True)


def in_transaction(operation, inputs):
    """Two requests may each wait for the other's lock. The server then rolls one of them back.

    On PostgreSQL nothing locks a missing row, so both may also try to open one account.
    """
    while True:
        try:
            with engine.begin() as connection:
                return operation(Books(connection), **inputs)
        except DBAPIError as error:
            if LOST_A_RACE.isdisjoint([error.orig.args[0], getattr(error.orig, "sqlstate", None)]):
                raise


class Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_POST(self):
        try:
            status, answer = 200, self.perform()
        except Refusal as refusal:
            status, answer = refusal.args[0], {"reason": refusal.args[1]}
        except Exception as error:
            status, answer = 500, {"reason": repr(error)}
        body = json.dumps(answer, default=str).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def perform(self):
        inputs = json.loads(self.rfile.read(int(self.headers["Content-Length"])), parse_float=str)
        if self.path not in ROUTES:
            raise Refusal(404, "no_such_path")
        if "amount" in inputs:
            inputs["amount"] = cents(inputs["amount"])
        return in_transaction(ROUTES[self.path], inputs)

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(os.environ["AC15_DUAL_PORT"])), Handler).serve_forever()
