"""What users can rely on, as {"parent > name": facts}, and what breaks it."""

import dataclasses
import inspect
import json
import types
import typing
from importlib import import_module

import click
from released_data import DATA, RELEASES, read

from fixture import Scope, Settings, backfill
from fixture.cases import Case, Severity
from fixture.cli.main import ac15
from fixture.dual.config.file import DualFile as DualDocument
from fixture.mapping.file import Document
from fixture.report import reports
from fixture.report.dual import DualCheckReport, DualReport
from fixture.report.follow import Round
from fixture.saved.model import Manifest, Schema

SETTINGS = [
    *(
        f"AC15_{side}_{part}"
        for side in ("DB", "LEGACY")
        for part in ("HOST", "PORT", "USER", "PASS", "SSL_CA")
    ),
    "AC15_TARGET_DB",
    "AC15_LEGACY_DB",
    "AC15_TIMEOUT",
]
REPORTS = ["Check", "Clean", "Count", "Ddl", "Explain", "Idem", "Map", "Mutate", "Plan", "Verify"]
# The report of `follow --final` is pinned by its documented fields alone, in released_runs.py.
LATER_REPORTS = {
    "SaveReport": reports.SaveReport,
    "Round": Round,
    "DualCheckReport": DualCheckReport,
    "DualReport": DualReport,
}
# Methods and properties that only serve the terminal and the pages.
UNDOCUMENTED = {"at", "by_row", "has_written", "left_out", "only_failed_checks", "subject"}
# Each has its upgrade step in CHANGELOG.md.
ANNOUNCED = {
    "no variable: target.tls was 'preferred', and is None",
    "no variable: legacy.tls was 'preferred', and is None",
    "fixture.Endpoint > tls: default was 'preferred', and is None",
}
# These keys are data, and not fields: the demo's procedures now write every column of that table.
DEMO_DATA = {
    "demo --json .steps[].columns_not_reached.t_expenditure_log: list: gone",
    "demo --json .steps[].columns_not_reached.t_expenditure_log[]: str: gone",
}
SCHEMA_FACTS = ("default", "minimum", "maximum", "minItems", "maxLength", "pattern")


def breaks(released, today):
    """Lists what has gone or changed. A new name passes, unless an old one now requires it."""
    found = []
    for name, facts in released.items():
        if name not in today:
            found.append(f"{name}: gone")
            continue
        for fact, then in facts.items():
            now = today[name].get(fact, "nothing")
            if repr(now) != repr(then) and (fact, then) != ("required", True):
                found.append(f"{name}: {fact} was {then!r}, and is {now!r}")
    for name, facts in today.items():
        if name not in released and facts.get("required") and name.rpartition(" > ")[0] in released:
            found.append(f"{name}: new, and required")
    return found


def released(name, release=RELEASES[-1]):
    """A release's file has only what is new or different since the releases before it."""
    surface = {}
    for commit in RELEASES[: RELEASES.index(release) + 1]:
        if (DATA / commit / name).exists():
            surface |= json.loads(read(name, commit))
    return surface


def breaks_of_any_release(name, today):
    assert released(name)
    allowed = ANNOUNCED | DEMO_DATA
    by_release = {r: set(breaks(released(name, r), today)) - allowed for r in RELEASES}
    return {release: sorted(broken) for release, broken in by_release.items() if broken}


def declared():
    """The part of the surface that can be read without a server."""
    surface = dict(commands("ac15", ac15))
    surface |= file_keys("mapping file", Document.model_json_schema())
    surface |= file_keys("backfill file", backfill.Backfill.model_json_schema())
    surface |= file_keys("dual-run file", DualDocument.model_json_schema())
    surface |= file_keys("sample.toml", Manifest.model_json_schema())
    surface |= file_keys("schema.toml", Schema.model_json_schema())
    surface |= {f"set_aside > {case.label}": {} for case in Case if case.severity is Severity.FATAL}
    surface |= settings()
    for name in ("fixture", "fixture.sink", "fixture.backfill", "fixture.dual"):
        module = import_module(name)
        for public in module.__all__:
            surface |= python_name(f"{name}.{public}", getattr(module, public))
    surface |= attributes("Report", reports.Report)
    for name in REPORTS:
        surface |= attributes(f"{name}Report", getattr(reports, f"{name}Report"))
    for name, report in LATER_REPORTS.items():
        surface |= attributes(name, report)
    return json.loads(json.dumps(surface))


def commands(path, command, parent=None):
    yield path, {}
    context = click.Context(command, parent, **command.context_settings)
    arguments = [param for param in command.params if isinstance(param, click.Argument)]
    for param in command.get_params(context):
        info = param.to_info_dict()
        facts = {key: info[key] for key in ("default", "required", "multiple", "nargs")}
        facts["type"] = info["type"]["param_type"]
        facts |= {key: info["type"][key] for key in ("min", "max") if key in info["type"]}
        if param.envvar:
            facts["envvar"] = param.envvar
        if param in arguments:
            yield f"{path} > argument {arguments.index(param)}", facts | {"name": param.name}
        elif "--help" in param.opts:
            yield from ((f"{path} > {flag}", {}) for flag in sorted(param.opts))
        else:
            yield from (
                (f"{path} > {flag}", facts | {"flag": param.is_flag}) for flag in param.opts
            )
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            yield from commands(f"{path} {name}", command.get_command(context, name), context)


def file_keys(path, node, models=None, outer=()):
    """The keys in a JSON schema. Each type or word that a key accepts is a name of its own."""
    models = models or node.get("$defs")
    if "$ref" in node:
        if node["$ref"] in outer:  # a model that holds itself, as the type of a list does
            yield path, {}
            return
        outer = *outer, node["$ref"]
        node = models[node["$ref"].rpartition("/")[2]] | node
    yield path, {fact: node[fact] for fact in SCHEMA_FACTS if fact in node}
    if "type" in node:
        yield f"{path} > as {node['type']}", {}
    for word in node.get("enum", [node["const"]] if "const" in node else []):
        yield f"{path} > is {word}", {}
    for choice in node.get("anyOf", ()):
        for name, facts in file_keys(path, choice, models, outer):
            if name != path or facts:
                yield (f"{path} > limits" if name == path else name), facts
    for rule, model in node.get("discriminator", {}).get("mapping", {}).items():
        yield from file_keys(f"{path} > {rule}", {"$ref": model}, models, outer)
    for number, form in enumerate(() if "discriminator" in node else node.get("oneOf", ())):
        yield from file_keys(f"{path} > form {number + 1}" if number else path, form, models, outer)
    for inner in (node.get("items"), node.get("additionalProperties")):
        if isinstance(inner, dict):
            yield from file_keys(f"{path} > *", inner, models, outer)
    for key, inner in node.get("properties", {}).items():
        found = dict(file_keys(f"{path} > {key}", inner, models, outer))
        found[f"{path} > {key}"]["required"] = key in node.get("required", ())
        yield from found.items()


def settings():
    """The fields of Settings that each variable sets, and their values without it."""

    def fields(env):
        found = dataclasses.asdict(Settings.from_env({"AC15_DB_PASS": ""} | env))
        sides = {side: found.pop(side) for side in ("target", "legacy")}
        return found | {f"{side}.{k}": v for side in sides for k, v in sides[side].items()}

    defaults = fields({})
    yield "no variable", defaults
    for name in SETTINGS:
        yield f"{name}=7", dict(sorted(fields({name: "7"}).items() - defaults.items()))


def python_name(path, value):
    yield path, {}
    if not inspect.isclass(value):
        yield from parameters(path, value)
        return
    if issubclass(value, reports.Report) or value.__name__ == "Receipt":
        yield from attributes(path, value)  # read by users, and never built
    elif hasattr(value, "__members__"):
        yield from ((f"{path}.{member.name}", {"value": member.value}) for member in value)
    elif value is not backfill.Backfill:  # its fields are the file's keys
        if inspect.isfunction(value.__init__):
            yield from parameters(path, value)
        for name, method in inspect.getmembers(value, inspect.isroutine):
            if not name.startswith("_") and not issubclass(value, Exception):
                yield from python_name(f"{path}.{name}", method)


def parameters(path, function):
    given = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for position, parameter in enumerate(given):
        facts = {
            "required": parameter.default is parameter.empty and not str(parameter).startswith("*")
        }
        if parameter.kind is not parameter.POSITIONAL_ONLY:
            facts["by name"] = True
        if parameter.kind is not parameter.KEYWORD_ONLY:
            facts["position"] = position
        if isinstance(parameter.default, str | int | tuple | None):
            facts["default"] = parameter.default
        if isinstance(parameter.default, Scope):
            facts["default"] = (
                parameter.default.batch,
                dict(parameter.default.params),
                parameter.default.all,
            )
        yield f"{path} > {parameter.name}", facts


def attributes(path, hint):
    """A report's attributes, to any depth. They are named by path, as classes may be renamed."""
    origin, inner = typing.get_origin(hint), typing.get_args(hint)
    if origin in (types.UnionType, typing.Union):
        (only,) = set(inner) - {types.NoneType}
        found = dict(attributes(path, only))
        found[path]["null"] = True
        yield from found.items()
    elif origin is typing.Literal:
        yield path, {"type": "str", "null": False}
        yield from ((f"{path} > is {word}", {}) for word in inner)
    elif origin:
        yield path, {"type": origin.__name__, "null": False}
        yield from attributes(f"{path} > *", inner[-1] if origin is dict else inner[0])
    elif dataclasses.is_dataclass(hint):
        yield path, {"type": "object", "null": False, "frozen": hint.__dataclass_params__.frozen}
        public = (name for name in dir(hint) if name[0] != "_" and name not in UNDOCUMENTED)
        yield from ((f"{path} > {name}", {}) for name in public)
        for name, field in typing.get_type_hints(hint).items():
            if hint is reports.Report or name not in ("findings", "warnings"):
                yield from attributes(f"{path} > {name}", field)
    else:
        yield path, {"type": "str" if issubclass(hint, str) else hint.__name__, "null": False}
