"""Ways in which a MySQL write loses data without an error, and what `map` does about each."""

import pytest
from small_tables import SCOPES, cannot_run, fails, migrates, one_table, section, small_chunks

pytestmark = pytest.mark.servers

REFS = "id INT PRIMARY KEY, ref VARCHAR(9), amount INT"


def test_two_legacy_rows_that_meet_on_another_unique_index_are_refused_by_name(blank):
    one_table(blank, REFS, f"{REFS}, UNIQUE (ref)", "(1, 'r1', 10), (2, 'r1', 99)")
    outcome = blank.run("map", "--all")
    assert outcome.code == 1
    assert "id = 1 and 2" in outcome.out
    assert blank.target.contents() == {}


def test_a_row_never_replaces_a_stored_one_through_another_unique_index(blank):
    one_table(blank, REFS, f"{REFS}, UNIQUE (ref)", "(2, 'r1', 99)")
    blank.target("INSERT INTO t VALUES (1, 'r1', 10)")
    for flags in ((), ("--overwrite",), ("--all", "--overwrite")):
        outcome = blank.run("map", *flags)
        assert outcome.code == 1
        assert "('2') hits the stored row ('1')" in outcome.out
        assert blank.target("SELECT * FROM t") == [("1", "r1", "10")]


def test_rows_that_meet_only_in_a_computed_unique_column_are_refused(blank, monkeypatch):
    small_chunks(monkeypatch, 1)
    target = f"{REFS}, initial CHAR(1) AS (LEFT(ref, 1)) STORED, UNIQUE (initial)"
    one_table(blank, REFS, target, "(1, 'r1', 10), (2, 'r2', 99)", initial=None)
    assert fails(blank, "map") == fails(blank, "map", "--all") == [("initial", "clash", 2)]
    assert blank.target("SELECT * FROM t") == []


LOOSE_KEYS = [
    ("code VARCHAR(9) COLLATE utf8mb4_general_ci, UNIQUE (code)", "ab", "AB"),
    ("code VARCHAR(9) COLLATE utf8mb4_general_ci, UNIQUE (code)", "😀", "😁"),
    ("code VARCHAR(9) COLLATE utf8mb4_unicode_ci, UNIQUE (code)", "ß", "ss"),
    ("code VARCHAR(9) COLLATE utf8mb4_bin, UNIQUE (code)", "x", "x "),
    ("code VARCHAR(9) COLLATE latin1_swedish_ci, UNIQUE (code)", "e", "é"),
    ("code VARCHAR(9), UNIQUE (code(3))", "inv1", "inv2"),
]


@pytest.mark.parametrize(("definition", "first", "second"), LOOSE_KEYS)
def test_keys_that_the_target_takes_for_equal_are_never_merged(blank, definition, first, second):
    rows = f"(1, '{first}', 10), (2, '{second}', 99)"
    legacy = "id INT PRIMARY KEY, code VARCHAR(9), amount INT"
    one_table(blank, legacy, f"amount INT, {definition}", rows, key=["code"], more='ignore = "id"')
    assert fails(blank, "map", "--all") == [("code", "clash", 2)]
    assert blank.target("SELECT * FROM t") == []

    blank.legacy("DELETE FROM t WHERE id = 1")
    blank.target("INSERT INTO t VALUES (99, %s)", first)
    assert fails(blank, "map", "--overwrite") == [(None, "rejected", 0)]
    assert blank.target("SELECT * FROM t") == [("99", first)]
    assert fails(blank, "verify") == [(None, "extra", 1), (None, "missing", 1)]


def test_keys_that_only_legacy_takes_for_equal_stay_apart(any_blank):
    one_table(
        any_blank,
        "code VARCHAR(9) COLLATE utf8mb4_general_ci, amount INT",
        "code VARCHAR(9) COLLATE utf8mb4_bin PRIMARY KEY, amount INT",
        "('ab', 1), ('AB', 2), ('😀', 3), ('😁', 4)",
        key=["code"],
    )
    assert migrates(any_blank, "--all")["tables"][0]["target_rows"] == 4


def merged_users(site):
    site.target("CREATE TABLE ids (old INT PRIMARY KEY, new INT NOT NULL)")
    site.target("INSERT INTO ids VALUES (1, 70), (2, 71), (3, 72), (4, 70)")
    site.use_mapping(
        "[params]\nuser = [1]\n"
        '[identities.user]\ntable = "ids"\nlegacy_id = "old"\ncanonical_id = "new"\n'
        + section(
            site,
            "user INT PRIMARY KEY, amount INT",
            rows="(1, 10), (2, 20), (3, 30), (4, 10)",
            key=["user"],
            more='sample = { column = "user", param = "user" }',
            user='rule = "identity", of = "user"',
        )
    )


def test_two_users_merged_into_one_key_are_refused_across_chunks(any_blank, monkeypatch):
    small_chunks(monkeypatch, 1)
    merged_users(any_blank)
    assert fails(any_blank, "map", "--all") == [("user", "clash", 2)]
    assert any_blank.target("SELECT * FROM t") == []

    any_blank.target("INSERT INTO t VALUES (70, 10), (71, 20), (72, 30)")
    assert ("user", "clash", 2) in fails(any_blank, "verify", "--all")


def test_two_users_merged_into_one_key_are_refused_across_runs(blank):
    merged_users(blank)
    blank.passes("map", "--user", 1)
    assert fails(blank, "map", "--user", 4, "--overwrite") == [(None, "taken", 1)]
    assert blank.target("SELECT * FROM t") == [("70", "10")]


def test_a_key_needs_a_unique_index_on_exactly_its_columns(blank):
    for index in ("KEY (ref)", "UNIQUE (ref, amount)"):
        one_table(blank, REFS, f"{REFS}, {index}", "(1, 'r1', 10)", key=["ref"])
        assert "no unique index of t is on exactly ref" in cannot_run(blank, "map")


def test_a_null_in_a_key_is_refused_though_the_column_allows_it(blank):
    one_table(blank, REFS, f"{REFS}, UNIQUE (ref)", "(1, NULL, 10), (2, 'a', 5)", key=["ref"])
    assert fails(blank, "map") == [("ref", "null_refused", 1)]
    assert blank.target("SELECT * FROM t") == []


def test_id_zero_is_kept_in_an_auto_increment_column(blank):
    one_table(blank, "id INT AUTO_INCREMENT PRIMARY KEY, amount INT", rows="(0, 5), (1, 6)")
    migrates(blank, "--all")
    blank.passes("idem")
    assert blank.target("SELECT * FROM t ORDER BY id") == [("0", "5"), ("1", "6")]


def numbered(site, id_type, rows):
    legacy = "ref VARCHAR(9) PRIMARY KEY, amount INT"
    target = f"id {id_type} AUTO_INCREMENT PRIMARY KEY, ref VARCHAR(9) UNIQUE, amount INT"
    one_table(site, legacy, target, rows, key=["ref"], more='generated = "id"', id=None)


@SCOPES
def test_a_rerun_fires_no_trigger_and_uses_up_no_id(blank, scope):
    numbered(blank, "INT", "('a', 1), ('b', 2)")
    blank.passes("map", *scope)
    blank.target("CREATE TABLE fired (what TEXT)")
    for what in ("INSERT", "UPDATE", "DELETE"):
        blank.target(
            f"CREATE TRIGGER on_{what} BEFORE {what} ON t FOR EACH ROW "
            f"INSERT INTO fired VALUES ('{what}')"
        )
    blank.passes("map", "--overwrite", *scope)
    blank.passes("idem", *scope)
    assert blank.target("SELECT * FROM fired") == []
    blank.target("INSERT INTO t (ref) VALUES ('c')")
    assert blank.target.value("SELECT id FROM t WHERE ref = 'c'") == "3"


def test_the_last_row_survives_when_the_ids_run_out(blank):
    numbered(blank, "TINYINT", "('new', 99)")
    blank.target("INSERT INTO t VALUES (127, 'last', 10)")
    assert fails(blank, "map") == [(None, "rejected", 0)]
    assert blank.target("SELECT * FROM t") == [("127", "last", "10")]


def test_values_that_strict_mode_would_quietly_change_are_refused(blank):
    one_table(
        blank,
        "id INT PRIMARY KEY, cents DECIMAL(6,3), whole DECIMAL(2,1), padded VARCHAR(9), "
        "spaces VARCHAR(9), moment DATETIME(4), day DATETIME",
        "id INT PRIMARY KEY, cents DECIMAL(6,2), whole INT, padded CHAR(9), "
        "spaces VARCHAR(2), moment DATETIME(3), day DATE",
        "(1, 1.005, 2.5, 'a ', 'ab  ', '2020-12-31 23:59:59.9996', '2020-01-01 00:00:01')",
    )
    assert fails(blank, "map") == [
        ("cents", "too_precise", 1),
        ("day", "too_precise", 1),
        ("moment", "too_precise", 1),
        ("padded", "trailing_space", 1),
        ("spaces", "too_long", 1),
        ("whole", "too_precise", 1),
    ]
    assert blank.target("SELECT * FROM t") == []


def test_a_time_that_is_to_be_cut_is_cut_on_every_server(blank):
    one_table(
        blank,
        "id INT PRIMARY KEY, moment DATETIME(4)",
        "id INT PRIMARY KEY, moment DATETIME(3)",
        "(1, '2020-12-31 23:59:59.9996')",
        moment='rule = "datetime", overflow = "truncate"',
    )
    migrates(blank)
    assert blank.target.value("SELECT moment FROM t") == "2020-12-31 23:59:59.999"


def test_a_note_from_the_server_during_a_write_is_a_refusal(blank):
    target = f"{REFS}, n INT DEFAULT (0 + 1), third DECIMAL(6,2) AS (n * amount / 3) STORED"
    rows = "(1, 'a', 3), (2, 'b', 1)"
    one_table(blank, REFS, target, rows, more='generated = "n"', third=None, n=None)
    outcome = blank.run("map")
    assert outcome.code == 1
    assert "the server would change a value" in outcome.out
    assert blank.target("SELECT * FROM t") == []


def test_a_column_stamped_on_update_keeps_its_time_on_update_and_on_restore(blank):
    stamped = "TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP"
    one_table(
        blank,
        "id INT PRIMARY KEY, amount INT, mapped DATETIME",
        f"id INT PRIMARY KEY, amount INT, mapped {stamped}, own {stamped}",
        "(1, 10, '2020-01-01'), (2, 20, '2020-01-01')",
        more='generated = "own"',
        own=None,
    )
    blank.target("INSERT INTO t VALUES (1, 5, '2020-01-01', '2019-01-01')")
    blank.passes("map", "--overwrite")
    blank.legacy("UPDATE t SET amount = amount + 1")
    migrates(blank)
    assert blank.target("SELECT DISTINCT mapped FROM t") == [("2020-01-01 00:00:00",)]
    blank.passes("clean")
    assert blank.target("SELECT * FROM t") == [
        ("1", "5", "2020-01-01 00:00:00", "2019-01-01 00:00:00")
    ]


def test_myisam_is_refused_as_a_target_and_read_as_a_source(blank):
    one_table(blank, REFS, rows="(1, 'a', 10)")
    blank.legacy("ALTER TABLE t ENGINE = MyISAM")
    blank.target("ALTER TABLE t ENGINE = MyISAM, COMMENT = 'was\n) ENGINE=InnoDB '")
    assert "t cannot roll back" in cannot_run(blank, "map")
    assert blank.target.contents() == {}
    blank.target("ALTER TABLE t ENGINE = InnoDB PARTITION BY HASH (id) PARTITIONS 2")
    assert migrates(blank, "--all")["tables"][0]["rows"] == 1


def two_tables(site):
    texts = "id VARCHAR(9) PRIMARY KEY, amount INT"
    site.use_mapping(
        section(site, texts, rows="('a', 1), ('b', 2)", name="early")
        + section(site, texts, rows="('a', 1), ('b', 2)", name="late")
    )


def test_a_sample_refused_at_its_last_row_leaves_nothing_behind(blank):
    two_tables(blank)
    blank.target(
        "CREATE TRIGGER picky BEFORE INSERT ON late FOR EACH ROW "
        "IF NEW.id = 'b' THEN SIGNAL SQLSTATE '45000'; END IF"
    )
    assert fails(blank, "map") == [(None, "rejected", 0)]
    assert blank.target.contents() == {}


def test_after_a_lock_timeout_the_earlier_statements_are_rolled_back_and_sent_again(blank):
    two_tables(blank)
    blank.target(
        "CREATE TRIGGER once BEFORE INSERT ON late FOR EACH ROW IF @timed_out IS NULL THEN "
        "SET @timed_out = 1; SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 1205; END IF"
    )
    written = blank.passes("map", "--json").json["tables"]
    assert [(table["table"], table["inserted"]) for table in written] == [("early", 2), ("late", 2)]
    blank.passes("clean")
    assert blank.target.contents() == {}


def test_computed_columns_are_left_to_the_server_and_default_expressions_are_written(blank):
    legacy = "id INT PRIMARY KEY, amount INT, made DATETIME, twice INT AS (amount * 2)"
    target = (
        "id INT PRIMARY KEY, amount INT DEFAULT (1 + 1), made DATETIME DEFAULT CURRENT_TIMESTAMP, "
        "twice INT, a INT AS (amount + 1) VIRTUAL, b INT AS (amount + 2) STORED"
    )
    row = "(1, 10, '2020-01-01', DEFAULT)"
    one_table(blank, legacy, target, row, a='rule = "copy"', b=None)
    assert "columns.a: the database fills this column" in cannot_run(blank, "map")

    one_table(blank, legacy, target, row, a=None, b=None)
    blank.target("INSERT INTO t (id, made) VALUES (1, NULL)")
    for command in (["map", "--overwrite"], ["verify"], ["idem"]):
        blank.passes(*command)
    assert blank.target("SELECT * FROM t") == [("1", "10", "2020-01-01 00:00:00", "20", "11", "12")]
    blank.passes("clean")
    assert blank.target("SELECT * FROM t") == [("1", "2", None, None, "3", "4")]


def test_an_update_or_restore_is_no_insert_to_triggers_and_constraints(blank):
    target = f"{REFS}, cap INT NOT NULL, CHECK (amount <= cap)"
    one_table(blank, REFS, target, "(1, 'a', 10)", more='generated = "cap"', cap=None)
    blank.target("INSERT INTO t VALUES (1, NULL, 5, 99)")
    blank.target("CREATE TRIGGER fills BEFORE INSERT ON t FOR EACH ROW SET NEW.ref = 'new'")
    blank.passes("map", "--overwrite")
    assert blank.target("SELECT * FROM t") == [("1", "a", "10", "99")]
    blank.passes("clean")
    assert blank.target("SELECT * FROM t") == [("1", None, "5", "99")]


def test_a_unique_value_may_pass_from_row_to_row_in_any_order(blank):
    one_table(blank, f"{REFS}, UNIQUE (ref)", rows="(1, 'a', 0), (2, 'b', 0), (3, 'c', 0)")
    blank.passes("map")
    blank.legacy("UPDATE t SET ref = CHAR(ORD(ref) + 1 USING ascii) ORDER BY id DESC")
    migrates(blank)
    assert blank.target("SELECT ref FROM t ORDER BY id") == [("b",), ("c",), ("d",)]


def test_a_trigger_that_changes_the_key_is_refused(blank):
    one_table(blank, REFS, rows="(1, 'a', 0)")
    blank.target("CREATE TRIGGER moves BEFORE INSERT ON t FOR EACH ROW SET NEW.id = NEW.id + 9")
    assert "not stored under the key that was written" in blank.run("map", "--all").out
    assert blank.target("SELECT * FROM t") == []
