"""`plan` counts what `map` would meet, and writes nothing."""


def cases(outcome, table):
    (planned,) = (section for section in outcome.json["tables"] if section["table"] == table)
    return {(c["column"], c["case"]): (c["rows"], c["legacy_rows"]) for c in planned["cases"]}


def test_plan_finds_the_rows_where_the_rounding_routes_disagree(any_site):
    outcome = any_site.passes("plan", "--batch", 2, "--all", "--json")
    assert outcome.json["tables"][-1]["rows"] == 734
    assert cases(outcome, "t_expenditure_log")["cost", "routes_disagree"] == (12, 12)
    sampled = any_site.passes("plan", "--batch", 2, "--json")
    assert cases(sampled, "t_expenditure_log")["cost", "routes_disagree"] == (3, 12)
    assert any_site.target("SHOW TABLES LIKE 'ac15%%'") == []


def test_plan_counts_what_map_then_writes(site):
    planned = site.passes("plan", "--json").json["tables"]
    assert [(section["rows"], section["legacy_rows"]) for section in planned] == [
        (1, 233),
        (2, 203),
        (40, 300),
    ]
    assert planned[2]["largest_owners"][:2] == [
        {"owner": "53691", "rows": 40},
        {"owner": "53692", "rows": 12},
    ]
    assert [section["inserted"] for section in site.passes("map", "--json").json["tables"][:3]] == [
        1,
        2,
        40,
    ]


def test_plan_says_what_the_sample_misses_and_the_data_never_has(site):
    missed, never = site.passes("plan", "--user", 53692).out.split(
        "Cases that no legacy row meets:"
    )
    assert "cut (remark)" in missed.partition("The sample misses:")[2]
    assert "t_user_expense_log: out_of_range (type); bad_date (created_at)" in never


def test_fatal_cases_fail_the_plan_with_example_keys(site):
    site.legacy(
        "UPDATE t_user_expense_log SET create_time = '0000-00-00' WHERE id = 104;"
        "INSERT INTO t_user_expense_school (id, userid, schoolid, campusid, create_time) "
        "VALUES (9001, 5, 1, 1, NOW()), (9002, 5, 1, 1, NOW())"
    )
    outcome = site.run("plan", "--json")
    assert outcome.code == 1
    assert outcome.findings == [
        ("t_user_expense_school", "user_id, institution_id, campus_id", "clash", 2),
        ("t_user_expense_log", "created_at", "bad_date", 1),
    ]
    clash, date = outcome.json["findings"]
    assert clash["message"].startswith("outside the sample")
    assert clash["examples"][0]["values"] == {"legacy": "id = 9001 and 9002"}
    assert date["examples"] == [{"key": {"id": "104"}, "values": {"legacy": "0000-00-00 00:00:00"}}]


def test_cover_gives_flags_for_a_sample_with_every_case(site):
    # Only the tree of root 400, which is sampled by SQL, gets a case of its own.
    site.legacy(
        "UPDATE t_user_divide_into_log SET orderid = '订单' WHERE userid = 400 ORDER BY id LIMIT 1"
    )
    for batch in (1, 2):
        flags = site.passes("plan", "--cover", "--batch", batch, "--json").json["cover_flags"]
        assert len(flags) <= 7
        planned = site.passes("plan", *flags, "--json").json["tables"]
        assert [c for t in planned for c in t["cases"] if c["legacy_rows"] and not c["rows"]] == []
        site.passes("map", *flags)
        site.passes("verify", *flags)
    assert "--param=root=400" in flags


def test_an_unexpected_count_fails_before_anything_is_written(site):
    for command in ("plan", "map"):
        outcome = site.run(command, "--expect", "t_user_expense_log=1", "--json")
        assert (outcome.code, outcome.findings) == (
            1,
            [("t_user_expense_log", None, "unexpected_count", 40)],
        )
        assert (
            "Did you mean 't_user_expense'" in site.run(command, "--expect", "t_user_expens=1").err
        )
        assert site.target.contents() == {}
    site.passes("map", "--expect", "t_user_expense_log=40", "--expect", "t_user_expense=1")
