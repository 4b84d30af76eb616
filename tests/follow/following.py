"""A server with a binary log, a small shop on it, and `follow` a round at a time."""

from contextlib import closing, contextmanager

from fixture import Execution, Migration
from fixture.sandbox.mysql import mysql_server

LEGACY_SQL = """
CREATE TABLE account (uid int PRIMARY KEY, balance float(10,3) NOT NULL);
CREATE TABLE share (id int AUTO_INCREMENT PRIMARY KEY, uid int NOT NULL,
  campus tinyint unsigned NOT NULL, amount decimal(12,3), closed int NOT NULL DEFAULT 0,
  UNIQUE KEY (uid, campus));
CREATE TABLE orders (no varchar(32) CHARSET latin1 PRIMARY KEY, uid int NOT NULL,
  price varchar(20));
CREATE TABLE line (id int AUTO_INCREMENT PRIMARY KEY, no varchar(32) CHARSET latin1 NOT NULL,
  price double);
CREATE TABLE sessions (n int);
INSERT INTO account VALUES (1, 100), (2, 50.125);
INSERT INTO share VALUES (1, 1, 200, 5, 0), (2, 2, 7, 6, 0);
INSERT INTO orders VALUES (REPEAT('a', 32), 1, '10.00'), (REPEAT('b', 32), 2, '20.00');
INSERT INTO line VALUES (1, REPEAT('a', 32), 4), (2, REPEAT('a', 32), 6), (3, REPEAT('b', 32), 20)
"""
TARGET_SQL = """
CREATE TABLE ids (old int PRIMARY KEY, new char(26) NOT NULL);
CREATE TABLE wallet (owner char(26) PRIMARY KEY, cents bigint NOT NULL);
CREATE TABLE stake (owner char(26), campus int, amount decimal(12,2), PRIMARY KEY (owner, campus));
CREATE TABLE purchase (id bigint AUTO_INCREMENT PRIMARY KEY, no char(32) NOT NULL UNIQUE,
  owner char(26) NOT NULL, price decimal(12,2));
CREATE TABLE item (id bigint AUTO_INCREMENT PRIMARY KEY, purchase_id bigint, price decimal(12,2),
  FOREIGN KEY (purchase_id) REFERENCES purchase (id))
"""
MAPPING = """
[identities.user]
table = "ids"
legacy_id = "old"
canonical_id = "new"
mint = { namespace = "shop", at = 2026-01-01T00:00:00Z }

[tables.wallet]
from = "account"
key = ["owner"]
columns.owner = { rule = "identity", from = "uid", of = "user" }
columns.cents = { rule = "money", from = "balance", via_scale = 3, scale = 2 }

[tables.stake]
from = "share"
key = ["owner", "campus"]
where = "closed = 0"
ignore = ["id", "closed"]
columns.owner = { rule = "identity", from = "uid", of = "user" }
columns.campus = "campus"
columns.amount = { rule = "money", from = "amount" }

[tables.purchase]
from = "orders"
batch = 2
key = ["no"]
generated = ["id"]
columns.no = { rule = "biz_no", from = "no" }
columns.owner = { rule = "identity", from = "uid", of = "user" }
columns.price = { rule = "money", from = "price" }

[tables.item]
from = "line"
batch = 2
key = ["id"]
columns.id = "id"
columns.purchase_id = { rule = "reference", from = "no", of = "purchase" }
columns.price = { rule = "money", from = "price" }
"""
OPTIONS = ("--log-bin=binlog", "--server-id=1", "--binlog-format=ROW", "--sync-binlog=0")


def logging_server(version=None, options=()):
    return mysql_server(version, [*OPTIONS, *options])


def with_shop(site, mapping=MAPPING):
    site.legacy(LEGACY_SQL)
    site.target(TARGET_SQL)
    site.use_mapping(mapping)
    return site


def small_batches(set_attribute, rows):
    """Makes a round use its workers for any backlog of more than this many rows."""
    set_attribute("fixture.workers.PARALLEL_FROM_ROWS", 0)
    set_attribute("fixture.follow.applier.CHANGE_BATCH_ROWS", rows)


@contextmanager
def following(site, jobs=1, **options):
    """Gives a function that runs SQL on legacy, and then a round. `.first` is the first round."""
    migration = Migration(site.folder / "mapping.toml", execution=Execution(jobs))
    with closing(migration.follow(**options)) as rounds:

        def after(*statements):
            for sql in statements:
                site.legacy(sql)
            return next(rounds)

        after.first = next(rounds)
        yield after


def did(round_):
    """The rows inserted, updated, pruned and waiting."""
    assert round_.position, round_.warnings
    return round_.inserted, round_.updated, round_.pruned, round_.waiting


def resyncs(round_):
    return {resync.table: resync.reason for resync in round_.whole_passes}


def all_verifies(site, batches=(1, 2)):
    report = site.passes("follow", "--final", "--json").json
    for batch in batches:
        site.passes("verify", "--all", "--batch", batch)
    return report
