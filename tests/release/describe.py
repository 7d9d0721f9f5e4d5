"""Describe the names and flags of the netsm4 that Python finds.

The tests compare today's description with stored/interface.json. To write that file for a release,
whose source is in the folder RELEASE, run:

    PYTHONPATH=RELEASE/lib python describe.py RELEASE
"""

import importlib
import inspect
import io
import json
import pkgutil
import re
import shutil
import sys
from contextlib import chdir, redirect_stdout, suppress
from dataclasses import fields, is_dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

import netsm4
from netsm4 import (
    Cost,
    Key,
    Lab,
    SoftwareSwitch,
    Switch,
    figures,
    get_program,
    new_keys,
    read_testbed,
    run_message,
    throughput,
)
from netsm4.analysis import Evidence, Exhibit, Report
from netsm4.cli import commands
from netsm4.cli.main import main

STORED = Path(__file__).with_name("stored")
KEY = bytes(range(16)).hex()
JSON_COMMANDS = (
    f"run sipid --key {KEY[:16]} --hex {KEY}",
    f"pcap plain/sipid.pcap out.pcap --program sipid --key {KEY[:16]}",
    f"generate sipid --key {KEY[:16]} --out build",
    "emulate build/sipid.p4 --entries sipid.entries.json --pcap plain/sipid.pcap --out out2.pcap",
    "keys list hashing.toml",
    "doctor hashing.toml",
    "load hashing.toml",
    "measure loops --program sipid --payload 8 --out counted",
)


def parameters(function):
    """List each parameter's name and kind, and whether a caller must give it."""
    return [
        [p.name, p.kind.name, p.default is p.empty and not p.kind.name.startswith("VAR_")]
        for p in inspect.signature(function).parameters.values()
    ]


def members(thing):
    """Public attributes, each with its parameters if it is a method."""
    names = {*dir(thing), *(f.name for f in (fields(thing) if is_dataclass(thing) else ()))}
    found = {name: inspect.getattr_static(thing, name, None) for name in sorted(names)}
    return {
        name: parameters(getattr(thing, name)) if inspect.isfunction(member) else None
        for name, member in found.items()
        if not name.startswith("_")
    }


def public_name(path):
    module, _, name = path.rpartition(".")
    thing = getattr(importlib.import_module(module), name, None)
    if thing is None:
        thing = importlib.import_module(path)
    if inspect.isclass(thing):
        return {} if issubclass(thing, Exception) else {"()": parameters(thing), **members(thing)}
    return {"()": parameters(thing)} if callable(thing) else {}


def returned_objects():
    """Describe the attributes of what the public functions return."""
    program, testbed = get_program("sipid"), read_testbed(STORED / "hashing.toml")
    result = run_message(program, bytes(8), bytes(8), trace=True)
    with SoftwareSwitch(program, [Key(bytes(8))]) as running, Lab(testbed) as lab:
        outcome = running.send(0, [result.trace[0].frame_in])
        things = {
            "SoftwareSwitch": running,
            "Switch": Switch(program.p4()),
            "Client": running.client,
            "Lab": lab,
            "Lab.load": lab.load(new_keys(testbed))["sw"],
            "Lab.network": lab.network,
            "Lab.wire": lab.wire(),
            "Testbed": testbed,
            "Testbed.only": testbed.only(),
            "Testbed.ports": testbed.only().ports[0],
            "new_keys": new_keys(testbed)[1],
            "Result": result,
            "Pass": result.trace[0],
            "Step": result.trace[0].steps[0],
            "Outcome": outcome,
            "Departure": outcome.departures[0],
            "Rate": throughput(Cost(64, 8, 106, 110, 110)),
            "Evidence": Evidence,
            "Exhibit": Exhibit,
            "Report": Report,
        }
        described = {name: members(thing) for name, thing in things.items()}
    for name in ("Testbed.only", "Testbed.ports"):  # The rest is pydantic's, not ours.
        own = {*type(things[name]).model_fields, *vars(type(things[name]))}
        described[name] = {n: m for n, m in described[name].items() if n in own and "_" not in n}
    drawn = [name for name, _ in inspect.getmembers(figures, inspect.isfunction)]
    return described | {"figures": {name: parameters(getattr(figures, name)) for name in drawn}}


def flags():
    """For each command: its arguments by place and its options by name, with what they need."""
    described = {}

    def visit(name, command):
        for word, inner in getattr(command, "commands", {}).items():
            visit(f"{name} {word}", inner)
        described[name] = own = {}
        for p in (p for p in command.params if "completion" not in p.name):
            positional = p.param_type_name == "argument"
            place = sum(word.startswith("argument") for word in own)
            for word in [f"argument {place + 1}"] if positional else p.opts + p.secondary_opts:
                own[word] = {"required": p.required, "envvar": p.envvar}

    for module in pkgutil.iter_modules(commands.__path__):
        command = importlib.import_module(f"{commands.__name__}.{module.name}").command
        if not isinstance(command, typer.Typer):
            function, command = command, typer.Typer(add_completion=False)
            command.command()(function)
        visit(module.name.rstrip("_"), typer.main.get_command(command))
    return described


def json_keys(value, prefix=""):
    """The path to every key of a JSON value."""
    if isinstance(value, list):
        return sorted({key for item in value for key in json_keys(item, prefix)})
    items = value.items() if isinstance(value, dict) else ()
    return [key for k, item in items for key in (prefix + k, *json_keys(item, f"{prefix}{k}."))]


def _shown_names(manual):
    """List the names at the top of the package, and those that an example imports from a module."""
    imports = re.findall(r"from (netsm4\.[\w.]+) import (\w+(?:, \w+)*)", manual)
    inner = {f"{module}.{name}" for module, names in imports for name in names.split(", ")}
    top = {f"netsm4.{name}" for name in netsm4.__all__}
    return sorted(top | inner)


def _printed_keys(line):
    with redirect_stdout(io.StringIO()) as printed, suppress(SystemExit):
        main([*line.split(), "--json"])
    return json_keys(json.loads(printed.getvalue()))


def _record(release):
    pages = [release / "README.md", *release.glob("docs/*.md")]
    manual = "\n".join(page.read_text(encoding="utf-8") for page in pages)
    # An attribute counts as shown if it stands in backquotes, or after a dot.
    shown = {"()", *re.findall(r"[`.](\w+)", manual)}

    def only_shown(described):
        return {name: found for name, found in described.items() if name in shown}

    with TemporaryDirectory() as folder, chdir(folder):
        shutil.copytree(STORED, ".", dirs_exist_ok=True)
        Path("hashing.keys").chmod(0o600)
        printed = {line: _printed_keys(line) for line in JSON_COMMANDS}
    description = {
        "names": {path: only_shown(public_name(path)) for path in _shown_names(manual)},
        "returned": {name: only_shown(found) for name, found in returned_objects().items()},
        "flags": flags(),
        "json": printed,
    }
    parts = [
        f'"{part}": {{\n'
        + ",\n".join(f" {json.dumps(k)}: {json.dumps(v)}" for k, v in rows.items())
        for part, rows in description.items()
    ]
    (STORED / "interface.json").write_text("{" + "\n},\n".join(parts) + "\n}}\n")


if __name__ == "__main__":
    _record(Path(sys.argv[1]).resolve())
