"""The old side may be a program too: here a Node service, a command and a function."""

import pytest
from club import do, kinds, write_files

from fixture.dual import DualRun

# Node has no MySQL driver of its own, so this application uses the command-line client.
APPLICATION = r"""
const { execFileSync } = require("node:child_process");
const url = new URL(process.env.AC15_DUAL_URL);

function sql(text) {
  const server = ["-h", url.hostname, "-P", url.port, "-u", url.username, "--skip-ssl"];
  const env = { ...process.env, MYSQL_PWD: decodeURIComponent(url.password) };
  return execFileSync("mariadb", [...server, "-Ne", text, url.pathname.slice(1)], { env });
}

function chargeMonth(who) {
  const now = new Date();
  const days = new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() + 1, 0)).getUTCDate();
  if (Number(sql(`SELECT cents FROM wallet WHERE id = ${Number(who)}`)) < days) return null;
  sql(`UPDATE wallet SET cents = cents - ${days} WHERE id = ${Number(who)}`);
  return JSON.stringify({ days });
}

if (process.argv[2]) console.log(chargeMonth(process.argv[2]));
else require("node:http").createServer((request, response) => {
  const answer = chargeMonth(request.url.slice(1));
  response.writeHead(answer ? 200 : 402).end(answer);
}).listen(process.env.AC15_DUAL_PORT, "127.0.0.1");
"""
# It forgets leap years.
NEW = (
    """new.sql = """
    + '"""'
    + """SET @days = DAY(LAST_DAY(DATE_FORMAT(NOW(), '2023-%m-01')));
  UPDATE wallet SET cents = cents - @days WHERE id = :who AND cents >= @days;
  SELECT ROW_COUNT() AS paid, IF(ROW_COUNT(), @days, NULL) AS days"""
    + '"""'
    + """
new.returns = { paid = "$.paid", days = "$.days" }
inputs.who = { row = "wallet" }
"""
)
SERVICE = f"""old_service = "node application.js"
[operations.service]
old = {{ http = "POST /:who", returns.days = "$.days" }}
outcomes.poor = {{ old.status = 402, new.returns.paid = 0 }}
{NEW}"""
OTHERS = f"""[operations.command]
old = {{ command = "node application.js :who", returns.days = "$.days" }}
outcomes.poor = {{ old.message = "null", new.returns.paid = 0 }}
{NEW}
[operations.function]
old.python = "new.py:run_all"
new.sql = "UPDATE seat SET price = 11 WHERE hall = 2"
inputs.new.choice = [""]
"""
LEAP_DAY = [("wallet", "cents", "value"), ("", "days", "returned")]


@pytest.mark.long
def test_each_kind_of_old_program_agrees_or_differs(copy_club):
    text = f"min_coverage = 1\n{SERVICE}{OTHERS}"
    with DualRun(write_files(copy_club(), text, application_js=APPLICATION)) as dual:
        unmeasured = dual.explore(seed=1, steps=1).findings[-1].message
        assert unmeasured.endswith("these were not measured: service, command, function.")
        for operation in ("service", "command"):
            steps = [do(operation, keys={"at": "2023-02-01"}, who=1)] * 3
            report = dual.play([*steps, do(operation, "poor", who=1)])
            assert (report.findings, report.real_clock) == ((), None)
            assert kinds(dual.play([do(operation, keys={"at": "2024-02-01"}, who=1)])) == LEAP_DAY
        assert report.branches.summary == "No branch was measured"
        assert [entry.name for entry in report.branches.not_measured] == [
            *("service", "command", "function")
        ]
        update = "UPDATE seat SET price = {} WHERE room = 2"
        assert dual.play([do("function", new=update.format(11))]).findings == ()
        assert not dual.play([do("function", new=update.format(12))]).passed


@pytest.mark.long
def test_explore_finds_the_leap_year_against_an_old_service(copy_club):
    file = write_files(copy_club(), SERVICE, application_js=APPLICATION)
    with DualRun(file) as dual:
        report = dual.explore(seed=1, steps=300)
    (step,) = report.scenarios[0].steps
    assert (kinds(report), step.at[5:7], int(step.at[:4]) % 4) == (LEAP_DAY, "02", 0)
