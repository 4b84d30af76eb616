"""What insert, upsert and update write."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sink_engines import on, refused

from fixture.sink import Receipt, SinkError, TableSink

pytestmark = pytest.mark.servers

TABLE = "CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT, c INT DEFAULT 7)"


def test_rows_are_one_dict_or_a_list_or_tuple_of_them(db):
    db(TABLE)
    sink = TableSink(db.engine, "t")
    assert sink.send({"id": 1}) == Receipt(rows=1, statements=1, affected=1)
    assert sink.send([{"id": 2}, {"id": 3}]) == Receipt(2, 1, 2)
    assert sink.send(({"id": 4},)) == Receipt(1, 1, 1)
    assert sink.send([]) == Receipt(0, 0, 0)
    for rows in (None, "id", [(5,)], [{"id": 5}, None], iter([{"id": 5}])):
        assert "one dict, or a list or tuple" in str(refused(sink, rows))
    assert db.rows("id") == [(1,), (2,), (3,), (4,)]


def test_a_wrong_setting_is_named_before_anything_is_written(db):
    db(TABLE)
    upsert = {"mode": "upsert", "keys": ["id"]}
    for settings_, cause in [
        ({"bind": "sqlite://"}, "Engine or Connection"),
        ({"table": None}, "table must be a name"),
        ({"table": "absent"}, "absent"),
        ({"mode": "merge"}, "not 'merge'"),
        ({"mode": "update"}, "update needs keys"),
        ({"batch_size": 0}, "batch_size"),
        ({"update_columns": {"a": "backfill"}}, "takes no update_columns"),
        (upsert | {"update_columns": ["a"]}, "must map each column"),
        (upsert | {"update_columns": {"a": "keep"}}, "'keep' is not"),
        (upsert | {"update_columns": {"id": "backfill"}}, "id is a key"),
        (upsert | {"update_columns": {"z": "backfill"}}, "no column 'z'"),
        (upsert | {"keys": ["a"]}, "no unique index on exactly a"),
        (upsert | {"keys": ["id", "a"]}, "no unique index on exactly id, a"),
    ]:
        with pytest.raises(SinkError, match=cause) as caught:
            TableSink(**{"bind": db.engine, "table": "t"} | settings_).send({"id": 1, "a": 1})
        assert caught.value.kind == "misconfigured"
    rows = [{"id": 1}, {"a": 1}]
    assert "lacks the key id" in str(refused(TableSink(db.engine, "t", **upsert), rows))
    assert db.rows() == []


def test_a_sink_reads_the_table_again_after_a_failure(db):
    db("CREATE TABLE t (id INT)")
    sink = TableSink(db.engine, "t", "upsert", ["id"])
    refused(sink, {"id": 1, "a": 2}, "misconfigured")
    db("ALTER TABLE t ADD a INT")
    refused(sink, {"id": 1, "a": 2}, "misconfigured")
    db("CREATE UNIQUE INDEX by_id ON t (id)")
    sink.send({"id": 1, "a": 2})
    assert db.rows() == [(1, 2)]


def test_rows_with_different_columns_lose_none_of_them(db):
    db(TABLE)
    rows = [{"id": 1, "a": 1, "b": 2}, {"b": 4, "a": 3, "id": 2}, {"id": 3, "c": None}, {"id": 4}]
    assert TableSink(db.engine, "t").send(rows).statements == 3
    assert db.rows() == [(1, 1, 2, 7), (2, 3, 4, 7), (3, None, None, None), (4, None, None, 7)]


def test_empty_rows_insert_defaults(db):
    db(f"CREATE TABLE t (id {db.serial}, c INT DEFAULT 7)")
    assert TableSink(db.engine, "t").send([{}, {}, {}]).affected == 3
    assert db.rows() == [(1, 7), (2, 7), (3, 7)]


@pytest.mark.parametrize("mode", ["upsert", "update"])
def test_each_column_follows_its_policy(db, mode):
    db(TABLE, "INSERT INTO t VALUES (1, 1, 1, 1), (2, 2, 2, NULL), (3, 3, 3, 3)")
    TableSink(db.engine, "t", mode, ["id"], {"b": "skip_null", "c": "backfill"}).send(
        [{"id": 1, "a": None, "b": None, "c": 9}, {"id": 2, "a": 9, "b": 0, "c": 9}, {"id": 3}]
    )
    assert db.rows() == [(1, None, 1, 1), (2, 9, 0, 9), (3, 3, 3, 3)]


def test_a_new_key_is_inserted_when_nothing_is_left_to_update(db):
    db(TABLE, "INSERT INTO t VALUES (1, 1, 1, 1)")
    sink = TableSink(db.engine, "t", "upsert", ["id"], {"c": "skip_null"})
    sink.send([{"id": 1, "c": None}, {"id": 2, "c": None}, {"id": 3}])
    assert db.rows() == [(1, 1, 1, 1), (2, None, None, None), (3, None, None, 7)]


@on("sqlite", "postgres")
@pytest.mark.parametrize("mode", ["upsert", "update"])
def test_an_update_of_trigger_does_not_fire_for_a_skipped_column(db, mode):
    db(TABLE, "CREATE TABLE log (id INT)", "INSERT INTO t (id) VALUES (1), (2), (3)")
    db.trigger("AFTER UPDATE OF b", "INSERT INTO log VALUES (NEW.id)")
    TableSink(db.engine, "t", mode, ["id"], {"b": "skip_null"}).send(
        [{"id": 1, "a": 1, "b": None}, {"id": 2, "a": 2, "b": 2}, {"id": 3, "a": 3, "b": None}]
    )
    assert db("SELECT id FROM log") == [(2,)]
    assert db.rows("a") == [(1,), (2,), (3,)]


def test_repeated_update_keys_apply_in_order(db):
    db(TABLE, "CREATE TABLE log (a INT)", "INSERT INTO t (id) VALUES (1)")
    db.trigger("AFTER UPDATE", "INSERT INTO log VALUES (NEW.a)")
    TableSink(db.engine, "t", "update", ["id"]).send(
        [{"id": 1, "a": 3}, {"id": 1, "a": 1, "b": 1}, {"id": 1, "a": 4}, {"id": 1, "a": 2}]
    )
    assert db("SELECT a FROM log") == [(3,), (1,), (4,), (2,)]
    assert db.rows() == [(1, 2, 1, 7)]


def test_update_keys_that_only_the_server_finds_equal_apply_in_order(db):
    db(f"CREATE TABLE t (k {db.folded}, a INT, b INT)", "INSERT INTO t (k) VALUES ('ab')")
    TableSink(db.engine, "t", "update", ["k"], {"b": "backfill"}).send(
        [{"k": "AB", "a": 1, "b": None}, {"k": "Ab", "a": 2, "b": 2}, {"k": "aB", "a": 3, "b": 3}]
    )
    assert db.rows() == [("ab", 3, 2)]


def test_an_update_can_hand_a_unique_value_from_row_to_row(db):
    db("CREATE TABLE t (id INT PRIMARY KEY, a INT UNIQUE)", "INSERT INTO t VALUES (1, 1), (2, 2)")
    TableSink(db.engine, "t", "update", ["id"]).send([{"id": 2, "a": 3}, {"id": 1, "a": 2}])
    assert db.rows() == [(1, 2), (2, 3)]


def test_an_update_matches_a_null_key_and_counts_what_it_matched(db):
    db(TABLE, "INSERT INTO t (id, a, b) VALUES (1, 1, NULL), (2, 1, 2), (3, NULL, NULL)")
    receipt = TableSink(db.engine, "t", "update", ["a", "b"]).send(
        [{"a": 1, "b": None, "c": 1}, {"a": None, "b": None, "c": 3}, {"a": 5, "b": 5, "c": 5}]
    )
    assert (receipt.rows, receipt.affected) == (3, 2)
    assert db.rows("id, c") == [(1, 1), (2, 7), (3, 3)]


def test_odd_names_stay_names(db):
    quote = db.admin.dialect.identifier_preparer.initial_quote
    table, key, column = "账 100%s \"t`'", "键%(x)s :k ?", "a\"b`c{}%\\ 'd"
    t, k, c = (quote + name.replace(quote, quote * 2) + quote for name in (table, key, column))
    db(f"CREATE TABLE {t} ({k} VARCHAR(9) PRIMARY KEY, {c} VARCHAR(9))")
    TableSink(db.engine, table).send({key: "%s", column: None})
    TableSink(db.engine, table, "upsert", [key], {column: "backfill"}).send(
        [{key: "%s", column: "?:a"}, {key: "'", column: None}]
    )
    TableSink(db.engine, table, "update", [key]).send({key: "'", column: "\\%%"})
    assert sorted(db(f"SELECT * FROM {t}")) == [("%s", "?:a"), ("'", "\\%%")]


def test_ten_thousand_uniform_rows_take_tens_of_statements(db):
    db("CREATE TABLE t (k VARCHAR(9) PRIMARY KEY, a INT)")
    engine, sent = db.watched()
    for mode, amount, writes in [("insert", 1, 10), ("upsert", 2, 12), ("update", 3, 40)]:
        sent.clear()
        rows = [{"k": f"k{n}", "a": amount} for n in range(10_000)]
        TableSink(engine, "t", mode, ["k"]).send(rows)
        assert sum(b"INSERT " in sql[:20] or b"UPDATE " in sql[:20] for sql in sent) == writes
        assert len(sent) < 80
        assert db("SELECT COUNT(*), SUM(a) FROM t") == [(10_000, 10_000 * amount)]


values = st.none() | st.integers(-2, 2)
batches = st.lists(
    st.fixed_dictionaries(
        {"k": st.sampled_from(["p", "q", "r", "s", "t", "u", "账", "'"])},
        optional={"a": values, "b": values},
    ),
    max_size=6,
)
sends = st.tuples(
    st.sampled_from(["insert", "upsert", "upsert", "update"]),
    st.dictionaries(st.sampled_from("ab"), st.sampled_from(["overwrite", "skip_null", "backfill"])),
    st.integers(1, 7),
    batches,
)


def modelled(table, mode, policies, rows):
    """The table after a send, or None if the send must be refused."""
    table = {key: dict(row) for key, row in table.items()}
    if mode != "update" and len({row["k"] for row in rows}) < len(rows):
        return None
    for row in rows:
        if (stored := table.get(row["k"])) is None:
            if mode != "update":
                table[row["k"]] = {"k": None, "a": None, "b": 7} | row
            continue
        if mode == "insert":
            return None
        for column, value in row.items():
            keeps = {"skip_null": value is None, "backfill": stored[column] is not None}
            if not keeps.get(policies.get(column)):
                stored[column] = value
    return table


def test_random_sends_leave_what_a_simple_model_predicts(db):
    db("CREATE TABLE t (k VARCHAR(9) PRIMARY KEY, a INT, b INT DEFAULT 7)")

    @settings(max_examples=40)
    @given(st.lists(sends, min_size=2, max_size=5))
    def check(steps):
        db("DELETE FROM t", "INSERT INTO t VALUES ('p', 5, NULL), ('q', NULL, 5)")
        table = {"p": {"k": "p", "a": 5, "b": None}, "q": {"k": "q", "a": None, "b": 5}}
        for mode, policies, batch_size, rows in steps:
            policies = None if mode == "insert" else policies
            sink = TableSink(db.engine, "t", mode, ["k"], policies, batch_size)
            if (after := modelled(table, mode, policies, rows)) is None:
                refused(sink, rows)
            else:
                sink.send(rows)
                table = after
            assert sorted(db.rows()) == sorted(tuple(row.values()) for row in table.values())

    check()
