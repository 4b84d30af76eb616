"""Nothing that a release offered goes, or changes its meaning."""

import click
import pytest
from released_surface import breaks, breaks_of_any_release, commands, declared, parameters, released

from fixture import Ac15Error, Settings
from fixture.sink import ErrorKind, SinkError


def test_commands_files_variables_and_python_names_are_as_released():
    assert breaks_of_any_release("surface.json", declared()) == {}


def test_a_sink_error_has_its_documented_attributes():
    error = SinkError(ErrorKind.TRANSIENT, "A deadlock.", 1213, True)
    assert isinstance(error, Ac15Error)
    assert (error.kind, error.code, error.transaction_lost) == ("transient", 1213, True)


def test_the_dev_config_stands_in_for_the_password(tmp_path, monkeypatch):
    (tmp_path / "config").mkdir()
    (tmp_path / "config/dev.json").write_text('{"db": {"dsn": "ann:pw@tcp(localhost:7)/x"}}')
    monkeypatch.chdir(tmp_path)
    target = Settings.from_env({}).target
    assert (target.user, target.password, target.host, target.port) == ("ann", "pw", "localhost", 7)


@pytest.mark.parametrize(
    "name",
    [
        "ac15 map2",
        "ac15 backfill undo > --keep",
        "AC15_TIMEOUT=7",
        "VerifyReport > tables > * > money > * > drift",
        "mapping file > tables > * > columns > * > datetime > unit > is seconds",
        "backfill file > marker",
        "fixture.sink.TableSink.send_tuples",
        "ac15 follow > --final",
        "dual-run file > accept > * > within",
        "sample.toml > saved_empty",
        "Round > whole_passes > * > reason",
        "fixture.dual.DualRun.explore > seed",
    ],
)
def test_a_removal_is_caught(name):
    today = released("surface.json")
    del today[name]
    assert breaks(released("surface.json"), today) == [f"{name}: gone"]


FILE, JOBS = click.Argument(["file"]), click.Option(["--jobs"], default=1)


@pytest.mark.parametrize(
    ("params", "found"),
    [
        ([FILE], ["c > --jobs: gone"]),
        ([FILE, click.Option(["--jobs"], default=2)], ["c > --jobs: default was 1, and is 2"]),
        (
            [FILE, click.Option(["--jobs"], default=1, type=float)],
            ["c > --jobs: type was 'Int', and is 'Float'"],
        ),
        ([FILE, JOBS, click.Argument(["more"])], ["c > argument 1: new, and required"]),
        ([FILE, JOBS, click.Argument(["more"], required=False)], []),
        ([FILE, click.Option(["--jobs", "-j"], default=1), click.Option(["--new"])], []),
    ],
)
def test_a_command_may_only_gain_what_is_optional(params, found):
    then, now = click.Command("c", params=[FILE, JOBS]), click.Command("c", params=params)
    assert breaks(dict(commands("c", then)), dict(commands("c", now))) == found


@pytest.mark.parametrize(
    ("function", "found"),
    [
        (lambda a, b=False: 0, ["f > b: default was 0, and is False"]),
        (lambda a, c=0, b=0: 0, ["f > b: position was 1, and is 2"]),
        (lambda a, *, b=0: 0, ["f > b: position was 1, and is 'nothing'"]),
        (lambda a, b=0, *, c: 0, ["f > c: new, and required"]),
        (lambda a=None, b=0, c=0, **more: 0, []),
    ],
)
def test_a_function_may_only_gain_what_is_optional(function, found):
    then, now = ({"f": {}, **dict(parameters("f", f))} for f in (lambda a, b=0: 0, function))
    assert breaks(then, now) == found


def test_a_new_command_may_require_an_argument():
    then, now = click.Group("c"), click.Group("c", [click.Command("new", params=[FILE])])
    assert breaks(dict(commands("c", then)), dict(commands("c", now))) == []
