"""The new side of dual.toml: a function, a command and a service."""

import json
import os
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

from sqlalchemy import NullPool, create_engine, text

PAY = """INSERT INTO entry (id, owner, wallet_id, kind, currency, minor)
    SELECT :id, owner, id, :kind, 'EUR', :minor FROM wallet WHERE owner = :member"""


def execute(sql, **values):
    with create_engine(os.environ["AC15_DUAL_URL"], poolclass=NullPool).begin() as connection:
        result = connection.execute(text(sql), values)
        return result.scalar() if result.returns_rows else None


def rename(member, name):
    execute("UPDATE wallet SET name = :name WHERE owner = :member", member=member, name=name)
    if name is None:
        raise ValueError


class Payments(BaseHTTPRequestHandler):
    def do_POST(self):
        given = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        made = execute("SELECT COALESCE(MAX(id), 0) + 1000 FROM entry")
        is_taken = self.headers["X-Till"].isdigit() and given["minor"] <= 10_000
        if is_taken:
            execute(PAY, id=made, member=self.path.removeprefix("/members/"), **given)
        self.send_response(201 if is_taken else 409)
        self.end_headers()
        self.wfile.write(json.dumps({"id": made} if is_taken else {}).encode())


if __name__ == "__main__":
    if sys.argv[1] == "serve":
        HTTPServer(("127.0.0.1", int(os.environ["AC15_DUAL_PORT"])), Payments).serve_forever()
    else:
        execute("DELETE FROM entry WHERE id = :id", id=sys.argv[2])
