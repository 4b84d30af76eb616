"""An empty database on each engine, and a proxy that shows and cuts what reaches a server."""

import os
import socket
import threading
from contextlib import contextmanager, suppress

import pytest
from sqlalchemy import NullPool, create_engine, event

from fixture.sink import SinkError

ENGINES = ["mysql"] if os.environ.get("AC15_TEST_SERVER") else ["sqlite", "mysql", "postgres"]
RAW = {"no_parameters": True}


def on(*names):
    """Runs a test on these engines alone. With none left, conftest.py does not collect it."""

    def limited(test):
        test.engines = [name for name in ENGINES if name in names]
        return test

    return limited


def refused(sink, rows, kind="permanent"):
    with pytest.raises(SinkError) as caught:
        sink.send(rows)
        pytest.fail(f"{rows!r:.200} was accepted")
    assert caught.value.kind == kind, caught.value
    return caught.value


def run(connection, sql):
    result = connection.exec_driver_sql(sql, execution_options=RAW)
    return [tuple(row) for row in result] if result.returns_rows else None


def before_statement(engine, start, action, nth=1):
    """Calls `action(connection)` once, just before the nth statement that starts so."""
    seen = []

    @event.listens_for(engine, "before_cursor_execute")
    def _(connection, cursor, sql, *rest):
        if sql.startswith(start):
            seen.append(sql)
            if len(seen) == nth:
                action(connection)

    return seen


class Db:
    """Calling it runs statements on a connection of its own, so it sees only what is committed."""

    def __init__(self, name, url):
        self.name, self.url, self._engines, self._proxies = name, url, [], []
        self.admin = self.new_engine(isolation_level="AUTOCOMMIT", poolclass=NullPool).connect()
        self.engine = self.new_engine()
        self.mariadb = getattr(self.admin.dialect, "is_mariadb", False)
        self.folded = self.pick(  # a text type on which 'ab' equals 'AB'
            sqlite="TEXT COLLATE NOCASE",
            mysql="VARCHAR(40) COLLATE utf8mb4_general_ci",
            postgres="TEXT COLLATE folded",
        )
        self.serial = self.pick(
            sqlite="INTEGER PRIMARY KEY",
            mysql="INT AUTO_INCREMENT PRIMARY KEY",
            postgres="SERIAL PRIMARY KEY",
        )

    def __call__(self, *statements):
        return [run(self.admin, sql) for sql in statements][-1]

    def pick(self, other=None, **choices):
        return choices.get(self.name, other)

    def rows(self, columns="*"):
        return self(f"SELECT {columns} FROM t ORDER BY 1")

    def new_engine(self, url=None, connect_args=(), **options):
        plain = self.pick(mysql={"ssl_disabled": True}, postgres={"sslmode": "disable"}, sqlite={})
        arguments = plain | dict(connect_args)
        self._engines.append(create_engine(url or self.url, connect_args=arguments, **options))
        return self._engines[-1]

    def proxied(self, **options):
        self._proxies.append(proxy := Proxy(self.url.host, self.url.port))
        return proxy, self.new_engine(self.url.set(port=proxy.port), **options)

    def watched(self):
        """An engine, and the statements that the database itself receives from it."""
        if self.name != "sqlite":
            prepare_nothing = self.pick(postgres={"prepare_threshold": None}, other={})
            proxy, engine = self.proxied(connect_args=prepare_nothing)
            return engine, proxy.sent
        engine, sent = self.new_engine(), []

        def trace(sql):
            sent.append(sql.encode()[:200])

        event.listen(engine, "connect", lambda driver, _: driver.set_trace_callback(trace))
        return engine, sent

    def trigger(self, when, statement):
        if self.name == "postgres":
            self(
                "CREATE FUNCTION fire() RETURNS trigger LANGUAGE plpgsql AS "
                f"$$ BEGIN {statement}; RETURN NEW; END $$"
            )
        body = self.pick(
            sqlite=f"BEGIN {statement}; END", mysql=statement, postgres="EXECUTE FUNCTION fire()"
        )
        self(f"CREATE TRIGGER fire {when} ON t FOR EACH ROW {body}")

    def kill(self, connection):
        driver = connection.connection.driver_connection
        if self.name == "postgres":
            self(f"SELECT pg_terminate_backend({driver.info.backend_pid}, 5000)")
        else:
            self(f"KILL {driver.thread_id()}")

    @contextmanager
    def account(self, temporary_tables):
        """An engine that may read, insert into and update t, and nothing else."""
        if self.name == "mysql":
            user, grant = "clerk@'%'", "GRANT CREATE TEMPORARY TABLES ON sink.* TO clerk@'%'"
            self(f"CREATE USER {user} IDENTIFIED BY 'clerk-secret'")
        else:
            user, grant = "clerk", "GRANT TEMPORARY ON DATABASE postgres TO clerk"
            self("CREATE USER clerk PASSWORD 'clerk-secret'", "GRANT USAGE ON SCHEMA sink TO clerk")
            self("REVOKE TEMPORARY ON DATABASE postgres FROM PUBLIC")
        self(f"GRANT SELECT, INSERT, UPDATE ON t TO {user}")
        if temporary_tables:
            self(grant)
        try:
            url = self.url.set(username="clerk", password="clerk-secret")
            yield self.new_engine(url, poolclass=NullPool)
        finally:
            if self.name == "postgres":
                self("DROP OWNED BY clerk", "GRANT TEMPORARY ON DATABASE postgres TO PUBLIC")
            self(f"DROP USER {user}")

    def close(self):
        self.admin.close()
        for engine in self._engines:
            engine.dispose()
        for proxy in self._proxies:
            proxy.close()


class Proxy:
    """Forwards loopback TCP. `sent` holds each message of the clients."""

    def __init__(self, host, port):
        self.sent, self.connections = [], 0
        self.cut = lambda message: False  # such a message reaches the server, but no reply returns
        self._server = (host, port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                client = self._listener.accept()[0]
                self.connections += 1
                threading.Thread(target=self._serve, args=[client], daemon=True).start()

    def _serve(self, client):
        cutting, replied = threading.Event(), threading.Event()

        def replies():
            with suppress(OSError):
                while (data := server.recv(1 << 20)) and not cutting.is_set():
                    replied.set()
                    client.sendall(data)
            with suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)

        with client, socket.create_connection(self._server) as server, suppress(OSError):
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            replied.set()
            threading.Thread(target=replies, daemon=True).start()
            while data := client.recv(1 << 20):
                # A client waits for a reply between messages, however TCP divides them.
                if replied.is_set():
                    replied.clear()
                    self.sent.append(message := bytearray())
                message += data
                if self.cut(data):
                    cutting.set()
                server.sendall(data)
            server.shutdown(socket.SHUT_RDWR)
